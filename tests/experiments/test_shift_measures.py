from tlcore.experiments.sweeps import CellStore, SweepWork, summary
from tlcore.experiments.sweeps.files import read_experiment

SWEEP = """
methods = ["pooled-lr", "coral"]
measures = ["{}"]
[[tasks]]
data = "toy"
sources = ["far"]
settings = {{rotation = 0.0, shift = 2.0}}
"""


def test_a_sweep_measures_the_shift_only_when_asked_and_also_after_a_mapping(tmp_path):
    def table(measure):
        (tmp_path / "sweep.toml").write_text(SWEEP.format(measure))
        work = SweepWork(read_experiment(tmp_path / "sweep.toml").sweep, store=CellStore(tmp_path / "cells"))
        work.execute()
        return work.table()

    assert "mmd" not in table("accuracy")
    measured = table("mmd")  # the cells stored without it do not stand in
    baseline, coral = (row for _, row in measured.iterrows())
    assert baseline["domain_auc"] == coral["domain_auc"] > 0.9 > 0.6 > coral["domain_auc_after"]
    assert baseline[["domain_auc_after", "mmd_after"]].isna().all()
    assert summary(measured, measure="mmd_after")["difference"][1] == coral["mmd_after"] - coral["mmd"] < -0.3
