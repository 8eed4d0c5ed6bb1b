import io
import re
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from tlcore.cli import main
from tlcore.cli.experiment import experiment
from tlcore.data.builtin.synthetic_ratings import make_ratings
from tlcore.data.builtin.synthetic_text import make_text
from tlcore.errors import InputError
from tlcore.experiments.settings import build_model
from tlcore.experiments.sweeps import PROTOCOLS, read_experiment
from tlcore.experiments.sweeps.sweep import count_cells, expand

TASK = 'tasks = [{ data = "synthetic-text", settings = { per_domain = 20 } }]\n'
PSF = f'methods = ["psf"]\n{TASK}'


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*arguments):
    return CliRunner().invoke(experiment, arguments, catch_exceptions=False)


def written(text):
    Path("sweep.toml").write_text(text)
    return "sweep.toml"


@pytest.mark.slow
def test_a_sweep_file_runs_and_resumes():
    example = """
        methods = ["psf", "psf-merged", "svm-s"]
        repeats = 2
        settings = { max_iter = 10, per_domain = 60 }
        grid = { k1 = [2, 10], k2 = [0, 10] }
        tasks = [{ data = "synthetic-text", target = "sailing / geology" }]
    """
    result = command(written(example), "--out", "results.csv")
    table = pd.read_csv("results.csv")
    assert result.exit_code == 0
    assert (
        len(table) == table["baseline_accuracy"].count() == count_cells(read_experiment("sweep.toml").sweep)
    )
    assert f"{len(table)}/{len(table)}" in result.stderr
    for _, group in table.groupby(["method", "k1", "k2"], dropna=False):
        assert f"{group['accuracy'].mean():.1%}" in result.stdout
    assert command("sweep.toml").stdout == result.stdout
    assert re.search(r"(\d+) of \1 cells were stored", command("sweep.toml", "--quick").stderr)
    assert "were stored" not in command("sweep.toml", "--quick", "--fresh").stderr


def test_the_list_names_every_protocol():
    assert re.findall(r"(?m)^([\w-]+):", command("--list").stdout) == list(PROTOCOLS)


def test_the_protocols_run_eq_20():
    cells = [cell for protocol in PROTOCOLS.values() for cell in expand(protocol.quick)]
    assert {getattr(build_model(cell.settings), "normalization", "rows") for cell in cells} == {"rows"}


def test_a_target_without_labels_is_summed_up_by_what_can_be_measured():
    text = make_text(per_domain=20)
    labels = pd.Series(text.labels).mask(text.domains == text.domain_names[-1])
    text.rows.assign(domain=text.domains, label=labels).to_csv("texts.csv", index=False)
    sweep = 'methods = ["svm-s"]\ntasks = [{ data = "own" }]\n'
    assert command(written(sweep), "--data", "texts.csv", "--out", "cells.csv").exit_code == 0
    sweep += 'measures = ["accuracy", "agreement"]'
    shown = command(written(sweep), "--data", "texts.csv").stdout
    assert f"{pd.read_csv('cells.csv')['agreement'].item():.1%}" in shown


def test_a_file_can_spell_none_borrow_tasks_and_have_a_quick_form():
    text = 'methods = ["psf"]\ntasks = "psf-sentiment"\nseeds = [5, 6]\n'
    read = read_experiment(written(text + 'grid.class_prior = ["none", "sources"]\n[quick]\nsettings.k1 = 2'))
    assert (count_cells(read.sweep), count_cells(read.quick), read.by) == (16, 8, ["method", "class_prior"])
    cell = expand(read.quick)[0]
    assert cell.settings.parameters == {"k1": 2, "class_prior": None}
    assert (cell.labels["class_prior"], cell.labels["seed"], cell.labels["data"]) == ("none", 5, "sentiment")


def test_a_file_can_pick_from_a_family_and_its_quick_form_can_drop_an_axis():
    tasks = 'tasks = [{ family = "sentiment", places = [1], each_subset = true, settings = { k2 = 3 } }]'
    text = f'methods = ["psf"]\n{tasks}\ngrid.k1 = [2, 5]\nquick.grid.k1 = "none"'
    read = read_experiment(written(text))
    target = PROTOCOLS["psf-sentiment"].sweep.tasks[1].target
    assert {(task.target, task.settings["k2"]) for task in read.sweep.tasks} == {(target, 3)}
    assert (count_cells(read.sweep), count_cells(read.quick)) == (16, 8)  # the whole, and 7 subsets


def test_a_users_own_tables():
    text = make_text(per_domain=20)
    text.rows.assign(domain=text.domains, label=text.labels).to_csv("texts.csv", index=False)
    make_ratings(n_users=20).ratings.to_csv("ratings.csv", index=False)
    own = 'tasks = [{ data = "own" }]\n'
    command(written(f'methods = ["svm-s"]\n{own}'), "--data", "texts.csv", "--repeats", "2", "--out", "a.csv")
    command(
        written(f'methods = ["stl"]\nsettings.n_epochs = 2\n{own}'), "--data", "ratings.csv", "--out", "b.csv"
    )
    assert pd.read_csv("a.csv")["accuracy"].count() == 2
    assert pd.read_csv("b.csv")[["rmse", "baseline_rmse"]].notna().all(axis=None)


def test_a_failed_cell_is_reported_and_the_rest_written():
    result = command(written(PSF + "settings.k2 = 0\ngrid.k1 = [0, 2]"), "--out", "results.csv")
    assert result.exit_code == 1
    assert re.search(r"1 of 2 cells failed.*both 0", result.stderr, re.DOTALL)
    assert pd.read_csv("results.csv")["accuracy"].notna().tolist() == [False, True]
    with pytest.raises(InputError, match=r"Every cell failed.*both 0"):
        command(written(PSF + "settings = { k1 = 0, k2 = 0 }"))


def test_an_unwritable_home_costs_a_warning(tmp_path):
    (tmp_path / "home").touch()
    result = command(written(PSF))
    assert (result.exit_code, result.stderr.count("Warning")) == (0, 1)
    assert "Accuracy" in result.stdout


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("methods = [", [], "not TOML"),
        ("", [], "no methods"),
        ('method = ["psf"]', [], "`method`"),
        ('methods = "psf"', [], "methods`"),
        ('methods = ["psf"]\ntasks = [{}]', [], "`data`"),
        ('methods = ["psf"]\ntasks = [{ family = "all" }]', [], "one of: newsgroups"),
        ('methods = ["psf"]\ntasks = [{ family = "digits", target = "a" }]', [], "its own targets"),
        ('methods = ["psf"]\ntasks = [{ family = "sentiment", places = [4] }]', [], "0 to 3"),
        ('methods = ["psf"]\ntasks = "all"', [], "no protocol 'all'"),
        (PSF + "repeats = 0", [], "repeats must be"),
        (PSF + "repeats = 2\nseeds = [1]", [], "not both"),
        (PSF + "settings.subsets = [2020-01-01]", [], "only finite numbers"),
        (PSF + "method_settings.psf = 1", [], "method_settings"),
        (PSF + "quick.title = 'x'", [], "`title`"),
        (PSF + 'by = ["k1"]', [], "no column 'k1'"),
        (PSF + 'measures = ["luck"]', [], "no measure"),
        (PSF + 'against.method = "dam"', [], "No cell has"),
        (PSF + "against.method = [1, 2]", [], "No cell has"),
        (PSF, ["--jobs", "0"], "jobs must be"),
        (PSF, ["--repeats", "0"], "repeats must be"),
        (PSF, ["--out", "missing/results.csv"], "no folder"),
        (PSF, ["--out", "r.tex"], "written as CSV"),
        (PSF, ["--out", "r.XLSX"], "written as CSV"),
        (PSF, ["--data", "sweep.toml"], "go together"),
        ('methods = ["psf"]\ntasks = [{ data = "own" }]', [], "go together"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_a_mistake_is_named_before_any_work(text, arguments, message, tmp_path):
    with pytest.raises(InputError, match=message):
        command(written(text), *arguments)
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("arguments", "message"), [([], "--list"), (["psf"], "psf-newsgroups"), (["gone.toml"], "Cannot read")]
)
def test_an_unknown_name(arguments, message):
    with pytest.raises(InputError, match=message):
        command(*arguments)


@pytest.mark.parametrize("out", ["mine.csv", "sweep.toml", "./mine.csv", "~/mine.csv", "link.csv"])
def test_an_input_is_never_overwritten(out, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    text = make_text(per_domain=20)
    text.rows.assign(domain=text.domains, label=text.labels).to_csv("mine.csv", index=False)
    Path("link.csv").symlink_to("mine.csv")
    inputs = [Path("mine.csv"), Path(written('methods = ["pooled-lr"]\ntasks = [{ data = "own" }]'))]
    before = [path.read_bytes() for path in inputs]
    with pytest.raises(InputError, match="already an input"):
        command("sweep.toml", "--data", "mine.csv", "--out", out)
    assert [path.read_bytes() for path in inputs] == before


def test_the_table_holds_the_settings_that_were_fixed():
    command(written(PSF + "settings.max_iter = 2\ngrid.k1 = [1, 2]"), "--out", "results.csv")
    table = pd.read_csv("results.csv")[["k1", "k2", "max_iter", "per_domain"]]
    assert table.to_numpy().tolist() == [[1, 20, 2, 20], [2, 20, 2, 20]]


@pytest.mark.parametrize(
    "arguments",
    [["experiment", "--list"], ["recommend", "--help"], ["experiment", "sweep.toml", "--out", "results.csv"]],
)
def test_output_in_a_windows_code_page(arguments, monkeypatch):
    Path("sweep.toml").write_text(f'title = "λ"\nmethods = ["pooled-lr"]\n{TASK}', encoding="utf-8")
    monkeypatch.setattr("sys.stdout", stdout := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    with pytest.raises(SystemExit, match="0"):
        main(arguments)
    assert rb"\u03" in stdout.buffer.getvalue()
    assert Path("results.csv").exists() == ("--out" in arguments)


def test_a_missing_data_file_is_named():
    result = command(written('methods = ["psf"]\ntasks = [{ data = "own" }]'), "--data", "texts.csv")
    assert result.exit_code == 2
    assert "texts.csv" in result.output
