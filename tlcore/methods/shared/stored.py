"""The parts that a saved model is made of.

A model file names each part by its tag, and holds its fields. Both are a stored format: a part whose
fields change their meaning needs a new tag, and a new field needs a default.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar, dataclass_transform

import numpy as np

from tlcore.methods.shared.problem import Matrix

PARTS: dict[str, Any] = {}
Part = TypeVar("Part")


@dataclass_transform(frozen_default=True)
def stored(tag: str) -> Callable[[type[Part]], type[Part]]:
    """Make a class a frozen dataclass, unless it is a dataclass already, and give it a tag.

    Its fields hold numbers, text, arrays, sparse matrices, other parts, and tuples or dicts of them.
    """

    def register(part: type[Part]) -> type[Part]:
        PARTS[tag] = part if "__dataclass_fields__" in vars(part) else dataclass(frozen=True)(part)
        return part

    return register


class Scorer(Protocol):
    """A stored part with all that a fitted classifier needs to label new rows."""

    def scores(self, X: Matrix) -> np.ndarray:
        """Rows x classes; the highest wins. A row's scores do not depend on the other rows."""
