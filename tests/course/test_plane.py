import numpy as np
import pytest

from tlcore.course.mechanisms import MECHANISMS
from tlcore.course.plane import Added, Relabelled, fit_plane, make_plane
from tlcore.data.builtin.moons import TARGET
from tlcore.experiments.runner import run_trial
from tlcore.experiments.settings import RunSettings
from tlcore.plots.plane import GRID


def test_a_domain_turns_and_moves_as_one_piece_and_the_others_stay():
    still, shifted = make_plane(), make_plane(turn=90, move=1, lift=0.5, b_turn=180, b_move=-1)
    x, y = still.target.xy.T
    assert shifted.target.xy == pytest.approx(np.column_stack([1 - y, x + 0.5]))
    assert shifted.domains["Source B"].xy == pytest.approx((-1, 0) - still.domains["Source B"].xy)
    assert np.array_equal(shifted.domains["Source A"].xy, still.domains["Source A"].xy)


def test_a_flip_changes_the_labels_of_one_source_only():
    plain, flipped = make_plane().domains, make_plane(flipped="Source B").domains
    changed = {name: np.mean(plain[name].codes != flipped[name].codes) for name in plain}
    assert changed == {"Source A": 0, "Source B": 1, "Source C": 0, TARGET: 0}


def test_an_edit_stays_with_its_point_as_the_target_moves():
    plain = make_plane().target
    edits = (Relabelled(TARGET, plain.nearest(*plain.xy[3])), Added(TARGET, 2.0, 1.0, "orange"))
    edited = make_plane(edits, turn=60).target
    assert np.flatnonzero(edited.given).tolist() == [3, len(plain.xy)]
    assert np.flatnonzero(edited.codes[:-1] != plain.codes).tolist() == [3]
    assert (edited.xy[-1].tolist(), edited.codes[-1]) == ([2, 1], 1)
    assert make_plane((*edits, Relabelled(TARGET, edited.nearest(2, 1)))).target.codes[-1] == 0


@pytest.mark.parametrize("method", ["pooled-lr", "transport"])
def test_the_data_set_gives_a_sweep_the_playgrounds_accuracy(method):
    shift = {"lift": 0.5, "a_turn": 40}
    run = run_trial(RunSettings("playground", method, {}, shift, seed=2)).run
    in_plane = fit_plane(method, make_plane(seed=2, **shift), False).at().accuracy
    assert run.scores[method]["accuracy"] == pytest.approx(in_plane, abs=0.02)


@pytest.mark.parametrize("method", MECHANISMS)
def test_a_method_bends_its_drawn_regions_are_its_predictions_and_it_sees_no_hidden_label(method):
    plane, stage_at = make_plane(), MECHANISMS[method].stage
    curved, swapped = (stage_at(each, True).boundary for each in (plane, make_plane(swap=1)))
    assert curved.accuracy > (0.75 if method == "subspace" else 0.95)  # one direction cannot part moons
    cells = np.square(plane.target.xy[:, None] - GRID).sum(axis=2).argmin(axis=1)
    assert np.mean((curved.margins[cells] > 0) == curved.step.predictions) > 0.95
    assert np.array_equal(curved.margins, swapped.margins)


@pytest.mark.parametrize("method", MECHANISMS)
def test_a_mechanism_draws_at_every_stage_also_with_added_points(method):
    edits = (Added("Source B", 2.0, 1.0, "blue"), Added(TARGET, -2.0, 1.0, "orange"))
    plane = make_plane(edits, labels_per_class=20, skew=0.95, flipped="Source C")
    for progress in (0.0, 0.5, 1.0):
        stage = MECHANISMS[method].stage(plane, False, progress)
        blue, orange = stage.chart().data[-2:]
        assert len(blue.x) + len(orange.x) == 241
        assert np.isfinite([*blue.x, *blue.marker.size, stage.boundary.accuracy]).all()


@pytest.mark.parametrize("method", ["coral", "subspace", "transport"])
def test_aligned_points_go_from_their_places_to_the_targets_centre(method):
    plane = make_plane(move=1, lift=-0.5)
    first, last = (MECHANISMS[method].stage(plane, False, end).looks["sources"] for end in (0.0, 1.0))
    assert np.array_equal(first, plane.sources.xy)
    assert last.mean(axis=0) == pytest.approx(plane.target.xy.mean(axis=0), abs=0.01)
