"""The plain learner for a table: an even blend of regression and trees. It does not adapt to the target."""

from collections.abc import Iterator, Sequence

from tlcore.methods.auto.blend import Blend, LogOdds
from tlcore.methods.baselines.logistic import PooledLogisticRegression
from tlcore.methods.baselines.trees import fit_tree_scorer
from tlcore.methods.shared.problem import CATEGORY, TEXT, Block, Matrix, Problem
from tlcore.methods.shared.scaling import are_directions
from tlcore.methods.shared.stored import Scorer
from tlcore.methods.shared.trees import LEARNING_RATE, MOST_NUMBERS, ROUNDS
from tlcore.methods.steps import TRAIN, Step, with_settings

QUICK_ROUNDS = 30  # in a fold. At a higher rate they score about as the full trees do


def is_table(X: Matrix, blocks: Sequence[Block]) -> bool:
    """Categories, or measurements in their own units. Text, pixels and embeddings are none."""
    kinds = {block.kind for block in blocks}
    if TEXT in kinds or (len(blocks) or X.shape[1]) > MOST_NUMBERS:
        return False
    return CATEGORY in kinds or not are_directions(X)


@with_settings
class TreeBlend(PooledLogisticRegression):
    """The mean log-odds of the pooled regression and of boosted trees. Fewer rounds learn faster."""

    rounds: int = ROUNDS

    def _steps(self, problem: Problem) -> Iterator[Step]:
        yield Step(phase="growing the trees")
        rate = LEARNING_RATE * ROUNDS / self.rounds
        trees = fit_tree_scorer(
            problem, rounds=self.rounds, learning_rate=rate, random_state=self.random_state
        )
        self._fit_regression(problem)
        columns = (0, problem.X.shape[1])
        self._blend = Blend(
            LogOdds(super()._scorer(), True, columns), LogOdds(trees, True, columns), 0.5, 1.0
        )
        yield Step(phase=TRAIN, progress=1.0, scores=self._scores(problem.X[problem.target_rows]))

    def _scorer(self) -> Scorer:
        return self._blend
