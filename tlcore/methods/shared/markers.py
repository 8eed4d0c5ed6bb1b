"""What people write where a cell or a label is missing."""

import re
from typing import Any

import numpy as np
import pandas as pd

# Both in any letter case.
BLANKS = ("", "?", "na", "n/a", "#n/a", "nan", "null", "none")
NO_LABEL = {
    *BLANKS,
    "-",
    "\\n",
    "unknown",
    "unlabeled",
    "unlabelled",
    "missing",
    "todo",
    "tbd",
    "unk",
    "nolabel",
}


def no_label_markers(labels: np.ndarray, in_target: np.ndarray) -> list[Any]:
    """Find the target's labels that stand for none, such as "?", unless they are a class of the sources."""
    own = pd.Series(labels[in_target], dtype=object).value_counts() / in_target.sum()
    known = pd.Series(labels[~in_target], dtype=object).value_counts(normalize=True).to_dict()
    return [
        label
        for label, share in own.items()
        if (is_marker(label) or label in (-1, "-1")) and known.get(label, 0) < share / 5
    ]


def is_marker(label: Any) -> bool:
    text = str(label).lower()
    return text in NO_LABEL or re.sub(r"[-\s?.*_/<>()\[\]]", "", text) in NO_LABEL
