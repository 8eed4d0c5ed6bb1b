"""What classifiers and regressors share: one fit on the rows of the sources and of a target."""

from collections import deque
from collections.abc import Generator
from dataclasses import field
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from tlcore.methods.shared.problem import Block, Matrix, Size
from tlcore.methods.steps import Step, SteppedEstimator, with_settings


@with_settings
class DomainEstimator(SteppedEstimator):
    COMPARES_FEATURES: ClassVar[bool] = False  # whether it has `views`, and chooses among kinds of features
    MEMORY_REMEDY: ClassVar[str] = "Take fewer rows or words"
    target: Any = None
    _blocks: tuple[Block, ...] = field(default=(), init=False)
    _target_rows: np.ndarray = field(init=False)

    def fit(self, X: Any, y: Any = None, domains: Any = None) -> Self:
        """Fit on sources and target together. `y` is None or NaN on the rows to predict."""
        deque(self.iter_fit(X, y, domains), maxlen=0)
        self.warn_of_doubts()
        return self

    def iter_fit(self, X: Any, y: Any = None, domains: Any = None) -> Generator[Step, None, None]:
        """Fit a step at a time."""
        raise NotImplementedError

    def iter_fit_blocks(
        self, X: Any, y: Any, domains: Any, blocks: tuple[Block, ...]
    ) -> Generator[Step, None, None]:
        """`iter_fit`, whose problem also says which features come from which column of a table."""
        self._blocks = blocks  # not an argument, as subclasses override `iter_fit`
        try:
            yield from self.iter_fit(X, y, domains)
        finally:
            self._blocks = ()

    def warn_of_doubts(self) -> None:
        """After a whole fit."""

    def memory_bytes(self, size: Size) -> float:
        """About the most that a fit holds at once. This much is five copies of X, and the scores."""
        value = 8.0 if size.is_dense else 12.0  # a sparse one has an index
        return 5 * value * size.values + 64 * size.classes * (size.rows + size.features)

    @property
    def target_rows_(self) -> np.ndarray:
        """The positions in X of the target's rows."""
        return self._target_rows

    def _validate(self, X: Any, reset: bool) -> Matrix:
        return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
