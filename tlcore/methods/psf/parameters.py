"""The settings of PSF-MSTL, and those of its guarded preset."""

from collections.abc import Mapping

import numpy as np

from tlcore.methods.psf.subsets import FAMILIES
from tlcore.methods.shared.shares import CLASS_PRIOR
from tlcore.parameters import Parameter

PSF_PARAMETERS = {
    "k1": Parameter(
        "k1 · identical concepts", "Topics with the same words in source and target.", int, 0, 500
    ),
    "k2": Parameter("k2 · alike concepts", "Topics with the same meaning but their own words.", int, 0, 500),
    "max_iter": Parameter("Iterations", "How many times every factor is updated.", int, 0, 10_000, 10),
    "tol": Parameter(
        "Tolerance",
        "Stop once the objective changes by less than this share of itself.",
        float,
        0,
        1,
        1e-6,
    ),
    "n_init": Parameter(
        "Starts", "Random starts fitted side by side. The one with the lowest objective is kept.", int, 1, 32
    ),
    "exponent": Parameter(
        "Update exponent",
        "How bold each update is. The paper's square root is 0.5; 1 is faster, and more can overshoot.",
        float,
        0.1,
        4,
        0.25,
    ),
    "subsets": Parameter(
        "Subsets", "Which subsets of the sources take part.", choices=FAMILIES, also=(list, tuple)
    ),
    "max_subset_size": Parameter(
        "Largest subset", "Leave out subsets of more sources than this.", int, 1, 255, choices=(None,)
    ),
    "normalization": Parameter(
        "Factor normalisation",
        "Rows is the paper's algorithm (Eq. 20): each word sums to 1 over the concepts. Columns "
        "is its constraint 6: each concept sums to 1 over the words.",
        choices=("rows", "columns"),
    ),
    "row_norm": Parameter(
        "Document scaling",
        "L1, as published, makes a document sum to 1; L2 gives it length 1.",
        choices=("l1", "l2"),
    ),
    "class_prior": CLASS_PRIOR,
    "start": Parameter(
        "Starting classes",
        "The sources' regressions, as published, or their scores smoothed over the target's neighbours.",
        choices=("regression", "neighbours"),
    ),
    "stopping": Parameter(
        "Stopping",
        "Let each source play the target of the others, and stop at the iteration that served them best.",
        choices=(None, "leave one source out"),
    ),
    "subset_weights": Parameter(
        "Subset weights",
        "How much say each subset has. Learned weights mute a source whose labels the rest do not bear out.",
        choices=(None, "learned"),
        also=(Mapping, list, tuple, np.ndarray),
    ),
    "shared_start": Parameter("One shared start", "Run PLSA once for all subsets, which is faster.", bool),
    "n_jobs": Parameter(
        "Threads", "Subsets updated side by side; -1 uses every core.", int, -1, 256, choices=(None,)
    ),
}
GUARDED = {
    "row_norm": "l2",
    "class_prior": "estimate",
    "stopping": "leave one source out",
    "subset_weights": "learned",
}
