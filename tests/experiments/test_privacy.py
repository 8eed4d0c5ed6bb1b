"""What the lab leaves on disk, and who can read it."""

import os
from dataclasses import replace

import pytest

from tlcore.data.catalog import load_dataset
from tlcore.experiments.run import STOPPED, ClassFacts, Run
from tlcore.experiments.settings import OWN, RunSettings
from tlcore.experiments.store import RunStore, export_run, import_run, without_rows
from tlcore.home import home_folder
from tlcore.notes import Note
from tlcore.player.film import film_of
from tlcore.views import frame_of, record, view_of

EMPTY = Run(RunSettings("toy", "dam"), ClassFacts("Classification"), STOPPED)
has_modes = pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")


def modes(*paths):
    return [path.stat().st_mode & 0o777 for path in paths]


@has_modes
def test_new_stores_are_private(tmp_path):
    RunStore().save(EMPTY)
    assert modes(tmp_path / "home", tmp_path / "home/runs.sqlite") == [0o700, 0o600]


@has_modes
@pytest.mark.parametrize(("beside", "folder_mode"), [("data", 0o700), ("thesis", 0o755)])
def test_existing_stores_become_private_and_so_does_a_folder_that_is_ours(beside, folder_mode):
    home = home_folder()
    for name in ("encoded", beside):
        (home / name).mkdir(parents=True)
    (home / "sweeps.sqlite").touch()
    paths = [home, home / beside, home / "encoded", home / "sweeps.sqlite"]
    for path in paths:
        path.chmod(0o755 if path.is_dir() else 0o644)
    RunStore().list()
    assert modes(*paths) == [folder_mode, 0o755, 0o700, 0o600]


def longest_list(value):
    if isinstance(value, dict):
        return max(map(longest_list, value.values()), default=0)
    return max([len(value), *map(longest_list, value)]) if isinstance(value, list | tuple) else 0


@pytest.mark.parametrize(
    ("settings", "data", "options"),
    [
        (
            RunSettings(OWN, "psf", {"k1": 2, "k2": 2, "max_iter": 2}, given_labels=((0, "sport"),)),
            "synthetic-text",
            {"per_domain": 60},
        ),
        (RunSettings(OWN, "coral"), "toy", {}),
        (RunSettings(OWN, "ridge", against=("weighted-ridge",)), "homes", {}),
        (
            RunSettings(OWN, "stl", {"n_epochs": 1}, split={"unlabeled_share": 0.5}),
            "synthetic-ratings",
            {"n_users": 20},
        ),
    ],
    ids=["labels", "maps", "values", "titles"],
)
def test_a_run_on_an_upload_is_saved_without_its_rows_and_still_draws(settings, data, options):
    run = record(settings, load_dataset(data, **options)).run
    run.facts.notes.append(Note.warning("wild-value", "Row 3 holds 987654."))
    run.history[0]["recorded later"] = [987654.0]
    content = export_run(without_rows(run), "")
    saved, _ = import_run(content)
    assert b"987654" not in content and not saved.settings.given_labels and saved.facts.warnings()
    assert not any("shown" in row for row in saved.history) and "shown" in run.history[-1]
    assert not getattr(saved.facts, "shown", None)
    assert longest_list(saved.to_json()) < 50
    assert saved.scores == import_run(export_run(run, ""))[0].scores
    assert saved.history_table().equals(run.history_table())
    view, frame = view_of(saved), frame_of(saved)
    assert view.headline(frame) == view.headline(frame_of(run)) and view.verdict(frame) is not None
    assert film_of(saved)["figures"]
    built_in = replace(run, settings=replace(settings, data=data))
    assert without_rows(built_in) is built_in
