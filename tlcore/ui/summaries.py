"""A sweep's settings in words."""

from tlcore.data.catalog import DATASETS
from tlcore.experiments.labels import labelled_values
from tlcore.experiments.settings import OWN
from tlcore.experiments.sweeps import Experiment
from tlcore.experiments.sweeps.sweep import sweep_labels
from tlcore.wording import counted


def describe_sweep(experiment: Experiment) -> str:
    sweep = experiment.sweep
    case = sweep.tasks[0]
    data = "your data" if case.data == OWN else DATASETS[case.data].title
    if experiment.description:
        parts = [experiment.title, counted(len(sweep.tasks), "task")]
    else:
        route = [f"from {', '.join(case.sources)} to {case.target}"] if case.sources else []
        if case.target and not route:
            route = [f"{counted(len(sweep.tasks), 'target')} in turn"]
        fixed = labelled_values({**sweep.settings, **case.settings}, sweep_labels(sweep))
        parts = [f"{experiment.title} on {data}", *route, *fixed]
    return "; ".join([*parts, f"Seeds: {', '.join(map(str, sweep.seeds))}"])
