"""Many runs at once: methods x a grid of settings x tasks x seeds."""

from tlcore.experiments.sweeps.files import PROTOCOLS, read_experiment
from tlcore.experiments.sweeps.stored import CellStore
from tlcore.experiments.sweeps.summaries import summary
from tlcore.experiments.sweeps.sweep import Case, Experiment, Sweep
from tlcore.experiments.sweeps.work import SweepWork

__all__ = ["PROTOCOLS", "Case", "CellStore", "Experiment", "Sweep", "SweepWork", "read_experiment", "summary"]
