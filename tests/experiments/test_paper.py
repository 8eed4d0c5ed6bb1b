"""Ranks, tests of significance, and the files for a paper."""

import io
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

from tlcore.cli.experiment import experiment as command
from tlcore.errors import InputError
from tlcore.experiments.sweeps import Case, Experiment, Sweep, formats, summaries
from tlcore.experiments.sweeps.report import make_reports
from tlcore.plots.ranks import RankPanel

REGRESSION, PSF, NMTF = "Pooled logistic regression", "PSF-MSTL", "Plain NMTF"
SWEEP = Sweep(["psf", "nmtf"], [Case("synthetic-text")])


def cells(tasks=8, seeds=1):
    """PSF-MSTL always beats the baseline, and NMTF loses to it on the first task only."""
    return pd.DataFrame(
        {
            **{"data": "synthetic-text", "task": f"t{task}", "method": method, "seed": seed},
            **{
                "accuracy": 0.7 + lead,
                "baseline_accuracy": 0.7,
                "fingerprint": f"{task}/{seed}",
                "error": None,
            },
        }
        for seed in range(seeds)
        for task in range(tasks)
        for method, lead in (("psf", 0.1 + task / 100), ("nmtf", (task - 0.4) / 100))
    )


def compared(table, measure="accuracy", **report):
    work = SimpleNamespace(table=lambda: table, total=len(table))
    return make_reports(Experiment("Title", "", SWEEP, SWEEP, measures=[measure], **report), work, measure)


def test_ranks_and_tests_have_their_textbook_values():
    [report] = compared(cells())
    rows = report.numbers().set_index("entry")
    assert rows["mean_rank"].to_dict() == {REGRESSION: 23 / 8, PSF: 1, NMTF: 17 / 8}
    # Of the 2^8 signs, 1 is as extreme on each side for PSF-MSTL, and 2 for NMTF. Holm doubles the smaller.
    assert rows["p"].dropna().tolist() == pytest.approx([2 * 2 / 256, 4 / 256])
    assert rows.loc[NMTF, ["won", "tied", "lost", "negative"]].tolist() == [7, 0, 1, 1]
    assert report.friedman_p < 0.001


def test_friedmans_test_is_exact_on_few_tasks():
    # Four tasks that all rank three entries alike: 6 of the 6^4 rankings are as extreme.
    assert summaries.friedman(pd.DataFrame([[3, 2, 1]] * 4)) == pytest.approx(6 / 6**4)
    many = pd.DataFrame(np.random.default_rng(0).random((300, 8)))
    assert summaries.friedman(many) == pytest.approx(stats.friedmanchisquare(*many.T.values)[1], abs=0.02)


def test_wilcoxons_test_splits_ties_as_demsar_does():
    assert summaries.wilcoxon(pd.Series([-1, *range(2, 9), *[0] * 40])) == pytest.approx(0.13, abs=0.005)
    # His table has 21 as the critical sum for 14 tasks. Two ties give each side 1.5; a third is left out.
    for ties in (2, 3):
        for lost, rejects in (((3, 4, 12), True), ((3, 4, 13), False)):
            leads = [-rank if rank in lost else rank for rank in range(3, 15)]
            assert (summaries.wilcoxon(pd.Series([0] * ties + leads)) <= 0.05) == rejects


def test_the_diagram_separates_nothing_unless_friedmans_test_rejects():
    [clear], [unclear], [lone] = (compared(cells(tasks)) for tasks in (8, 2, 1))
    assert clear.rank_note()[0] == clear.critical_difference < np.inf
    assert unclear.rank_note()[0] == lone.rank_note()[0] == np.inf


def test_the_table_by_task_marks_the_best_with_its_ties_but_not_the_upper_reference():
    table = cells(tasks=2, seeds=2).assign(upper_accuracy=0.99)
    table.loc[table["task"] == "t1", "accuracy"] = [0.8, 0.9, 0.9, 0.8]
    [report] = compared(table)
    _, by_task = report.tables()
    assert by_task.cells.iloc[:, :5].to_numpy().tolist() == [
        [REGRESSION, "70.0%", "70.0%", "70.0%", "2.50"],
        [PSF, "80.0%", "85.0% ± 7.1%", "82.5%", "1.25"],
        [NMTF, "69.6%", "85.0% ± 7.1%", "77.3%", "2.25"],
        ["Trained on the target's labels", "99.0%", "99.0%", "99.0%", ""],
    ]
    assert np.argwhere(by_task.is_best).tolist() == [[1, 1], [1, 2], [1, 3], [2, 2]]
    assert r"\bfseries 80.0\%" in formats.latex("Title", [report]).decode()
    assert "| **80.0%** |" in formats.markdown("Title", [report]).decode()


def test_the_critical_difference_is_that_of_demsars_example():
    assert summaries.critical_difference(pd.DataFrame(np.zeros((14, 4)))) == pytest.approx(1.25, abs=0.005)


def test_holms_correction_keeps_the_order_and_stops_at_one():
    assert summaries.holm(pd.Series([0.04, 0.01, 0.03, 0.9])).tolist() == pytest.approx(
        [0.09, 0.04, 0.09, 0.9]
    )
    assert summaries.holm(pd.Series([0.6, 0.7])).tolist() == [1, 1]


def test_seeds_add_no_evidence():
    [once], [often] = (compared(cells(seeds=seeds)) for seeds in (1, 10))
    assert often.tests["p"].equals(once.tests["p"])
    [lone] = compared(cells(tasks=1, seeds=30))
    assert lone.tests["p"].isna().all() and "p" not in lone.tables()[1].cells


def test_tasks_with_the_same_data_are_one():
    table = cells()
    table["task"] += " for " + table["method"]
    assert compared(table)[0].means.shape == (3, 8)


def test_a_summary_by_task_still_compares_the_methods():
    [report] = compared(cells(), by=("task", "method"))
    assert (len(report.summary), len(report.tests), len(report.numbers())) == (16, 3, 19)


def test_scores_that_differ_by_rounding_tie():
    [report] = compared(cells().assign(accuracy=0.1 + 0.2, baseline_accuracy=0.3))
    assert set(report.tests["mean_rank"]) == {2}
    assert set(report.tests["p"].dropna()) == {report.friedman_p} == {1}


def test_a_failed_cell_takes_its_partners_out_of_the_comparison():
    table = cells(tasks=2, seeds=2)
    table.loc[:1, "accuracy"] = [np.nan, 0.1]
    assert compared(table)[0].means.loc[NMTF, "t0"] == pytest.approx(0.696)
    [unpaired] = compared(table.loc[[0, 1, 2]])
    assert unpaired.tests.empty and len(unpaired.tables()) == 1
    assert all(write("", [unpaired]) for _, write in formats.FORMATS.values())
    assert compared(table.assign(accuracy=np.nan)) == compared(table.head(0)) == []


def test_the_named_partner_is_the_reference_and_data_sets_stay_apart():
    table = pd.concat([cells(), cells(tasks=4).assign(data="digits")], ignore_index=True)
    text, digits = compared(table, by=("data", "method"), against={"method": "psf"})
    assert (text.reference, len(text.means.columns), len(digits.means.columns)) == (PSF, 8, 4)


def test_less_time_ranks_higher():
    table = cells().rename(columns={"accuracy": "seconds", "baseline_accuracy": "baseline_seconds"})
    assert compared(table, "seconds")[0].tests.loc[PSF, "mean_rank"] == 3


def test_entries_with_different_data_have_no_common_baseline():
    table = cells()
    table.loc[table["method"] == "psf", "baseline_accuracy"] = 0.5
    assert list(compared(table)[0].means.index) == [PSF, NMTF]


def test_bars_join_the_largest_groups_within_the_critical_difference():
    assert RankPanel("", {"a": 1, "b": 1.5, "c": 2, "d": 2.8, "e": 4.5}, 1).cliques() == [(1, 2), (2, 2.8)]


def test_users_text_stays_text():
    name = "=[a]|<b>\n50% & $x_1$ \\input{z} λ\x01"
    table = cells().assign(kind=lambda each: each["method"].replace({"psf": name}))
    table["task"] = table["task"].replace({"t0": "[a]_&"})
    comparisons = compared(table, by=["kind"])
    latex, markdown = (write("# 100%", comparisons).decode() for write in (formats.latex, formats.markdown))
    assert r"\caption{\# 100\% Accuracy" in latex
    assert r"50\% \& \$x\_1\$ {\textbackslash}input\{z\} \ensuremath{\lambda}" in latex
    assert r"& {}[a]\_\& &" in latex and r"| \[a\]\_\& |" in markdown
    assert r"=\[a\]\|\<b\> 50% \& \$x\_1\$ \\input{z}" in markdown
    assert f"Kind: {name}" in pd.read_csv(io.BytesIO(formats.csv("", comparisons)))["entry"].tolist()
    drawn = list(ElementTree.fromstring(formats.diagram("<i>", comparisons)).itertext())
    assert " Kind: =[a]|<b> 50% & $x_1$ \\input{z} λ : 1.00 " in drawn


def test_the_command_prints_the_tests_and_writes_each_format(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tasks = ", ".join(
        f'{{ data = "synthetic-text", settings = {{ per_domain = {n} }} }}' for n in (20, 22, 24)
    )
    (tmp_path / "s.toml").write_text(
        f'methods = ["sda", "rcd-plsa"]\ntasks = [{tasks}]\nsettings.max_iter = 2'
    )

    def run(*options):
        return CliRunner().invoke(command, ["s.toml", *options], catch_exceptions=False)

    for options, message in [
        (["--summary=t.pdf"], "ends in one of"),
        (["--out=t.csv", "--summary=t.csv"], "already"),
    ]:
        with pytest.raises(InputError, match=message):
            run(*options)
    curves = ["--sensitivity=by.csv", "--objectives=steps.csv"]
    result = run("--out=cells.csv", *curves, *(f"--summary=t{suffix}" for suffix in formats.FORMATS))
    mean = pd.read_csv("cells.csv").groupby("method")["accuracy"].mean()["rcd-plsa"]
    assert f"{mean:.1%}" in result.stdout and "Mean rank" in result.stdout
    assert pd.read_csv("t.csv", index_col="entry").loc["RCD-PLSA", "accuracy"] == pytest.approx(mean)
    assert f"RCD-PLSA & 3 & {100 * mean:.1f}" in (tmp_path / "t.tex").read_text()
    assert f"| RCD-PLSA | 3 | {mean:.1%}" in (tmp_path / "t.md").read_text()
    assert set(pd.read_csv("steps.csv")["method"]) == {"sda", "rcd-plsa"}
    assert "Trained on the target's labels" in (tmp_path / "t.md").read_text()
    assert "RCD-PLSA" in (tmp_path / "t.svg").read_text()
