"""Each notebook runs as it is handed out, and passes once its exercise cell is the solution."""

import json
from pathlib import Path

import numpy as np
import pytest

import tlcore
from tlcore.course.homework import HOMEWORK, example, score
from tlcore.errors import InputError

FOLDER = Path(__file__).parents[2] / "docs" / "homework"
PAPERS = {  # the lab's key and class, and a chart that only that paper has
    "psf-mstl": ("psf", tlcore.PlainPSFMSTL, "subsets"),
    "dam": ("dam", tlcore.DomainAdaptationMachine, "weights"),
    "stl": ("stl", tlcore.SelfTransferLearning, "likely_positive"),
}


def cells_of(name):
    return json.loads((FOLDER / f"{name}.ipynb").read_text(encoding="utf-8"))["cells"]


def solution_of(name):
    return (FOLDER / "solutions" / f"{name}.py").read_text(encoding="utf-8")


def run_notebook(name, solution=None, play=True):
    """Give the notebook's names. What its last cell plays is `played`."""
    names = {}
    for cell in cells_of(name):
        tags = cell["metadata"].get("tags", ())
        code = solution if solution and "exercise" in tags else "".join(cell["source"])
        if "play" in tags:
            names["played"] = eval(code, names) if play else None
        elif cell["cell_type"] == "code":
            exec(code, names)
    return names


def merit(run, method):
    scores = run.scores[method]
    return scores["accuracy"] if "accuracy" in scores else -scores["rmse"]


def test_every_notebook_is_tested_and_stored_without_outputs():
    assert {path.stem for path in FOLDER.glob("*.ipynb")} == {*HOMEWORK, *PAPERS}
    for name in (*HOMEWORK, *PAPERS):
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells_of(name))


@pytest.mark.slow
@pytest.mark.parametrize("name", HOMEWORK)
def test_the_starter_fails_and_the_solution_passes(name, capsys):
    starter = run_notebook(name)["result"]
    assert starter.no_transfer <= starter.yours < starter.pass_mark <= starter.labs
    solution = run_notebook(name, solution_of(name))
    assert solution["result"].passed
    assert solution["result"].yours > solution["result"].no_transfer + 0.05
    assert "Passed: yours gets" in capsys.readouterr().out
    if name in ("coral", "transport"):  # their last question
        misapplied = score("label-shift", solution["remedy"])
        assert misapplied.yours < misapplied.no_transfer


def test_matching_the_means_alone_is_not_yet_coral():
    means = "def align(source, target): return source - source.mean(axis=0) + target.mean(axis=0)"
    assert not run_notebook("coral", means)["result"].passed


@pytest.mark.slow
@pytest.mark.parametrize("name", PAPERS)
def test_a_papers_starter_fails_and_its_solution_plays_as_the_original(name):
    key, original, chart = PAPERS[name]
    baseline = "mf" if key == "stl" else "pooled-lr"
    yours = f"My{key.upper()}"
    assert cells_of(name)[-1]["metadata"]["tags"] == ["play"]

    starter = run_notebook(name)
    assert starter["result"].startswith("Not yet")
    assert starter["mark"](original).startswith("Passed")
    run = starter["played"]
    assert merit(run, baseline) <= merit(run, yours) < merit(run, key) - 0.05

    solution = run_notebook(name, solution_of(name))
    assert solution["result"].startswith("Passed")
    run = solution["played"]
    assert merit(run, yours) == pytest.approx(merit(run, key))
    assert chart in run.figures()
    assert "<iframe" in run._repr_html_()


@pytest.mark.parametrize(
    ("name", "right", "wrong", "hint"),
    [
        ("psf-mstl", " ** 0.5", "", "square root"),
        ("psf-mstl", "shown / modelled", "modelled / shown", "upside down"),
        ("psf-mstl", "weight * ", "", "weights"),
        ("psf-mstl", "return ", "", "shape"),
        ("dam", " - exponents.max()", "", "largest exponent"),
        ("dam", " / weights.sum()", "", "sum to 1"),
        ("dam", "-self.beta", "self.beta", "nearest"),
        ("dam", "self.rho", "2", "self.rho"),
        ("dam", "votes @ weights", "votes.mean(axis=1)", "weights"),
        ("dam", "votes @ weights", "np.sign(votes @ weights)", "round"),
        ("stl", " > ", " >= ", "equal"),
        ("stl", " & ~picked", "", "twice"),
        ("stl", "> r0", "> 3.5", "r0 = 2"),
        ("stl", "return ", "", "True or False"),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_usual_slip_gets_its_own_hint(name, right, wrong, hint):
    result = run_notebook(name, solution_of(name).replace(right, wrong), play=False)["result"]
    assert result.startswith("Not yet")
    assert hint in result


def test_a_run_uses_a_subclasss_virtual_labels():
    class Contrary(tlcore.DomainAdaptationMachine):
        def combine_votes(self, votes, weights):
            return -votes @ weights

    run = tlcore.run(Contrary, "toy", against=["dam"])
    assert merit(run, "Contrary") == pytest.approx(1 - merit(run, "dam"), abs=0.02)


def test_picks_by_place_are_refused():
    class ByPlace(tlcore.SelfTransferLearning):
        def pick_items(self, predicted, picked, r0):
            return np.flatnonzero(predicted > r0)

    with pytest.raises(InputError, match="pick_items"):
        tlcore.run(ByPlace, n_epochs=1)


@pytest.mark.parametrize("returned", [None, np.zeros((160, 2)), np.full(160, 0.5)])
def test_what_is_no_labelling_is_refused(returned):
    with pytest.raises(InputError, match="one of the source's labels for each of the 160 target rows"):
        score("reweighting", lambda *_: returned)


def test_neither_the_example_nor_the_order_of_rows_gives_the_labels_away():
    seen = []

    def by_place(source_X, source_y, target_X):
        seen.append(target_X)
        source_y[:] = 0  # its own copy
        return np.arange(len(target_X)) >= len(target_X) / 2

    assert score("reweighting", by_place).yours < 0.6
    assert not any(np.array_equal(example("reweighting")[2], each) for each in seen)
    assert example("reweighting")[1].any()
