"""Office-Caltech10: ten kinds of office object in four domains, as SURF histograms or as pictures."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.io import loadmat
from sklearn.preprocessing import normalize

from tlcore.data.builtin.downloads import DataFile, reading
from tlcore.data.domains import DomainSet
from tlcore.data.images import read_images
from tlcore.features.base import AsGiven

_TERMS = "Gong, Shi, Sha and Grauman, 2012. No terms are published."
SURF_FILE = DataFile("office-caltech10-surf", _TERMS)
PICTURES_FILE = DataFile("office-caltech10-images.zip", _TERMS)
OFFICE_CLASSES = (
    "backpack", "bike", "calculator", "headphones", "keyboard",
    "laptop", "monitor", "mouse", "mug", "projector",
)  # fmt: skip
PUBLIC_NAMES = {"back_pack": "backpack", "laptop_computer": "laptop", "caltech": "caltech10"}  # of folders
_SURF_NAMES = {"amazon": "amazon", "caltech10": "Caltech10", "dslr": "dslr", "webcam": "webcam"}


def load_surf(*, seed: int = 0) -> DomainSet:
    """Load the square roots of the counts, in rows of length 1. The seed changes nothing."""
    folder = SURF_FILE.path()
    counts = []
    labels = {}
    for domain, name in _SURF_NAMES.items():
        with reading(path := folder / f"{name}_SURF_L10.mat"):
            content = loadmat(path)
            counts.append(content["fts"].astype(float))
            labels[domain] = pd.Series(np.take(OFFICE_CLASSES, content["labels"].ravel().astype(int) - 1))
    with reading(folder):
        X = normalize(np.sqrt(np.vstack(counts)))
    rows = pd.concat(labels, names=["domain", "image"]).reset_index(name="label")
    return DomainSet(
        "Office-Caltech10, SURF",
        X,
        rows.pop("label").to_numpy(object),
        rows.pop("domain").to_numpy(object),
        rows,
        AsGiven(names=[f"visual word {number + 1}" for number in range(X.shape[1])]),
    )


def load_pictures(
    *, features: str = "colour and texture", classes: Sequence[str] | None = None, seed: int = 0
) -> DomainSet:
    """Load the pictures. Nothing is drawn, so the seed changes nothing."""
    return read_images(
        PICTURES_FILE.path(),
        name="Office-Caltech10",
        features=features,
        classes=classes,
        renamed=PUBLIC_NAMES,
    )
