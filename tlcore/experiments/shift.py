"""The shift within a task: its report, and how far a fitted method has brought the domains together."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from tlcore.data.domains import DomainTask
from tlcore.experiments.classification import Classification
from tlcore.experiments.settings import Budget, Data, RunSettings
from tlcore.experiments.trial import Kind
from tlcore.methods.shared.divergence import TESTED_ROWS, domain_test, mmd
from tlcore.methods.shared.problem import Matrix
from tlcore.pipeline.shift.findings import ShiftReport
from tlcore.pipeline.shift.report import report_on_set


@dataclass
class ShiftStudy:
    """The work of a shift report, which leaves `task` and `report`. The settings' method plays no part."""

    settings: RunSettings
    user_data: Data | None
    kind: Kind
    budget: Budget
    report: ShiftReport | None = None

    def execute(self) -> None:
        task = self.task = cast(DomainTask, self.kind.build_task(self.settings, self.user_data))
        self.report = report_on_set(
            task.data, task.target, task.sources, self.settings.seed, self.budget.memory_megabytes
        )


def shift_scores(trial: Classification) -> dict[str, float]:
    """Measure the shift. A measure after adaptation has the same measure before it as its baseline."""
    task = trial.task
    seed = trial.settings.seed
    sources = np.flatnonzero(pd.Index(task.data.domains).isin(task.sources) & pd.notna(task.data.labels))
    rows = np.concatenate([trial.sample(side, TESTED_ROWS) for side in (sources, task.target_rows)])
    is_target = np.isin(rows, task.target_rows)

    def measured(X: Matrix) -> dict[str, float]:
        source = X[~is_target]
        target = X[is_target]
        return {
            "domain_auc": domain_test(source, target, random_state=seed).auc,
            "mmd": mmd(source, target, seed),
        }

    scores = measured(task.data.X[rows])
    if hasattr(trial.model, "adapted_rows"):
        adapted = trial.model.adapted_rows(trial.pipeline.inputs_.join([task.data.X[rows]]), is_target)
        for name, score in measured(adapted).items():
            scores |= {f"{name}_after": score, f"baseline_{name}_after": scores[name]}
    return scores
