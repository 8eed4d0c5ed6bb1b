"""Entropic optimal transport of the sources onto the target."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from scipy.special import softmax
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils import gen_batches

from tlcore.methods.remedies.base import APART, CURVED, Adaptation, MappingRemedy, Rows
from tlcore.methods.shared.problem import Size
from tlcore.methods.shared.scaling import sample_rows
from tlcore.methods.steps import with_settings
from tlcore.parameters import Parameter

PLAN_ROWS = 2000  # of a source, and of the target, that a plan joins
STEPS = [2**power for power in range(9)]  # the iterations after which the rows are moved
TOLERANCE = 1e-3  # of the mass, by which a plan may miss the target's rows
LARGEST_EXPONENT = 200  # keeps the kernel and its scalings finite


class Sinkhorn:
    """The plan between two sets of evenly weighted rows, as scalings of a kernel (Cuturi, 2013)."""

    def __init__(self, source: np.ndarray, target: np.ndarray, entropy: float) -> None:
        # Moving a whole set changes no plan, so it must not change the unit of the cost either.
        self.source_mean = source.mean(axis=0)
        self.target = target
        self.centred_target = target - target.mean(axis=0)
        costs = euclidean_distances(source - self.source_mean, self.centred_target, squared=True)
        self.blur = entropy * costs.mean() or 1.0
        # Nor does a constant off a row or a column of the costs. These put a 1 in each of the kernel's.
        row_least = costs.min(axis=1)
        costs -= row_least[:, None]
        self.column_least = costs.min(axis=0)
        costs -= self.column_least
        self.least_cost = row_least.mean() + self.column_least.mean()
        self.kernel = np.exp(np.maximum(costs / -self.blur, -LARGEST_EXPONENT, out=costs), out=costs)
        self.column_scales = np.ones(len(target))
        self._scale_rows()

    def iterate(self) -> None:
        self.column_scales = self.column_scales / (len(self.target) * self.received)
        self._scale_rows()

    def _scale_rows(self) -> None:
        self.row_scales = 1 / (len(self.kernel) * (self.kernel @ self.column_scales))
        self.received = self.column_scales * (self.row_scales @ self.kernel)

    @property
    def misplaced_mass(self) -> float:
        return np.abs(self.received - 1 / len(self.target)).sum() / 2

    @property
    def dual(self) -> float:
        """The dual objective. Each iteration raises it, up to the plan's cost and its entropy penalty."""
        logs = np.log(self.row_scales).mean() + np.log(self.column_scales).mean() + np.log(self.kernel.size)
        return self.least_cost + self.blur * logs

    @property
    def plan(self) -> np.ndarray:
        return self.row_scales[:, None] * self.kernel * self.column_scales

    def move(self, source: np.ndarray) -> np.ndarray:
        """Move each row to the mean of where its mass goes, also if the plan was made without it."""
        if len(source) == len(self.kernel):
            sums = self.kernel @ (self.column_scales[:, None] * self.target)
            return len(source) * self.row_scales[:, None] * sums
        potentials = self.column_least / self.blur + np.log(self.column_scales)
        moved = []
        for batch in gen_batches(len(source), PLAN_ROWS):
            costs = euclidean_distances(source[batch] - self.source_mean, self.centred_target, squared=True)
            moved.append(softmax(potentials - costs / self.blur, axis=1) @ self.target)
        return np.vstack(moved)


@with_settings
class OptimalTransport(MappingRemedy):
    """Moves each source row to where the cheapest plan sends it (Courty and others, 2017).

    The objective is the negative of the dual, averaged over the sources. Fitted, it has `plan_`.
    """

    PARAMETERS: ClassVar = {
        "entropy": Parameter(
            "ε · entropy",
            "How widely a row's mass is spread, as a share of the mean squared distance between rows.",
            float,
            0.005,
            1,
            0.005,
        ),
        "apart": APART,
        "curved": CURVED,
    }
    entropy: float = 0.05
    apart: bool = True
    curved: bool = False

    def _adapt(self, rows: Rows, random: np.random.RandomState) -> Iterator[Adaptation]:
        sources = rows.each_source(self.apart)
        target = sample_rows(rows.target, PLAN_ROWS, random)
        self._solvers = [
            Sinkhorn(sample_rows(source, PLAN_ROWS, random), target, self.entropy) for source in sources
        ]
        for iteration in range(1, STEPS[-1] + 1):
            for solver in self._solvers:
                solver.iterate()
            misplaced = max(solver.misplaced_mass for solver in self._solvers)
            has_converged = misplaced < TOLERANCE
            if has_converged or iteration in STEPS:
                yield Adaptation(
                    mapped_sources=np.vstack(list(map(Sinkhorn.move, self._solvers, sources))),
                    iteration=iteration,
                    progress=1.0 if has_converged else (STEPS.index(iteration) + 1) / len(STEPS),
                    objective=-float(np.mean([solver.dual for solver in self._solvers])),
                    metrics={"misplaced_mass": misplaced},
                )
            if has_converged:
                return

    @property
    def plan_(self) -> np.ndarray:
        """Source rows x target rows, summing to 1. Of a domain with over 2,000 rows it holds a sample."""
        plan = np.vstack([solver.plan * len(solver.kernel) for solver in self._solvers])
        return plan / len(plan)

    def memory_bytes(self, size: Size) -> float:
        planned = sum(min(rows, PLAN_ROWS) for rows in size.sources.values()) + 3 * PLAN_ROWS
        return super().memory_bytes(size) + 8.0 * planned * min(size.target_rows, PLAN_ROWS)
