"""Every method that pages, commands and sweeps can name. A new method is one line here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import clone

from tlcore.methods.auto import AutoTransfer
from tlcore.methods.dam.estimator import DomainAdaptationMachine
from tlcore.methods.dam.rivals import (
    AdaptiveSVM,
    ConvexCombinationSVM,
    FeatureReplication,
    MultiKMM,
    PooledSourcesSVM,
    PooledSVM,
    SourceSVM,
    TargetSVM,
    TransductiveSourceSVM,
    TransductiveSVM,
)
from tlcore.methods.pooled import BoostedTrees, PooledLogisticRegression
from tlcore.methods.psf.branches import MCPC, MST3L, SDA
from tlcore.methods.psf.estimator import GUARDED, PSFMSTL
from tlcore.methods.psf.nmtf import NMTF
from tlcore.methods.psf.rcd_plsa import RCDPLSA
from tlcore.methods.psf.tsm_dnn import TSMDNN
from tlcore.methods.ranking.estimator import Recommender
from tlcore.methods.regression.learners import BlendedRegressor, PooledRidge, RegressionTrees, WeightedRidge
from tlcore.methods.remedies.alignment import CORAL, SubspaceAlignment
from tlcore.methods.remedies.dann import DANN
from tlcore.methods.remedies.reweighting import ImportanceWeighting, LabelShift
from tlcore.methods.remedies.self_training import SelfTraining
from tlcore.methods.remedies.transport import OptimalTransport
from tlcore.methods.stl.estimator import MatrixFactorisation, SelfTransferLearning
from tlcore.parameters import Parameter, defaults_of, inferred_parameters


@dataclass(frozen=True)
class Method:
    title: str
    estimator: type[Any]  # its base class decides its kind of task
    presets: Mapping[str, Any] = field(default_factory=dict)  # a given value wins over them
    ignored: tuple[str, ...] = ()  # parameters that would change nothing, or make it another method
    rivals: tuple[str, ...] = ()  # what its page also fits
    learns_target_labels: bool = True

    @property
    def wrapped(self) -> Any:
        """The scikit-learn estimator that it adapts, if any."""
        return self.presets.get("estimator")

    @property
    def defaults(self) -> dict[str, Any]:
        values = self._values()
        return {name: values[name] for name in self.parameters}

    @property
    def parameters(self) -> dict[str, Parameter]:
        """Those that the estimator describes, and any settings that a subclass has added since."""
        describer = next(base for base in self.estimator.__mro__ if "PARAMETERS" in vars(base))
        covered = defaults_of(describer)
        added = {name: value for name, value in self._values().items() if name not in covered}
        rules = getattr(self.wrapped, "_parameter_constraints", {})
        return self.estimator.PARAMETERS | inferred_parameters(added, rules)

    @property
    def free_parameters(self) -> dict[str, Parameter]:
        """The parameters that can vary while it stays the same method."""
        return {n: each for n, each in self.parameters.items() if n not in (*self.presets, *self.ignored)}

    def build(self, **parameters: Any) -> Any:
        given = {name: value for name, value in parameters.items() if name not in self.ignored}
        if self.wrapped is not None:
            inner = {name: given.pop(name) for name in self.parameters if name in given}
            given.setdefault("estimator", clone(self.wrapped).set_params(**inner))
        return self.estimator(**{**self.presets, **given})

    def _values(self) -> dict[str, Any]:
        return (
            {**defaults_of(self.estimator), **self.presets}
            if self.wrapped is None
            else self.wrapped.get_params()
        )


# What runs, pages and commands fall back on.
DEFAULT = "auto"
BASELINE = "pooled-lr"
TABLE_BASELINE = "trees"
DEFAULT_RECOMMENDER = "recommender"
RATING_BASELINE = "mf"
LIST_BASELINE = "popularity"

METHODS = {
    "auto": Method("AutoTransfer", AutoTransfer),
    "self-training": Method("Self-training", SelfTraining),
    "psf": Method("PSF-MSTL", PSFMSTL),
    "psf-guarded": Method("PSF-MSTL, guarded", PSFMSTL, GUARDED),
    "psf-merged": Method("PSF-MSTL, sources merged", PSFMSTL, {"subsets": "merged"}),
    "psf-singles": Method("PSF-MSTL, sources apart", PSFMSTL, {"subsets": "singles"}),
    "psf-singles-merged": Method("PSF-MSTL, apart and merged", PSFMSTL, {"subsets": "singles and merged"}),
    "dam": Method("Domain Adaptation Machine", DomainAdaptationMachine, rivals=("svm-s", "a-svm")),
    "dam-50": Method("DAM with a bank of Gaussian kernels", DomainAdaptationMachine, {"bank": "gaussian"}),
    "dam-200": Method("DAM with a bank of all four kernels", DomainAdaptationMachine, {"bank": "all"}),
    "pooled-lr": Method("Pooled logistic regression", PooledLogisticRegression),
    "importance-weighting": Method("Importance weighting", ImportanceWeighting),
    "label-shift": Method("Label shift correction", LabelShift),
    "coral": Method("CORAL", CORAL),
    "subspace": Method("Subspace alignment", SubspaceAlignment),
    "transport": Method("Optimal transport", OptimalTransport),
    "dann": Method("DANN", DANN),
    "trees": Method("Boosted trees", BoostedTrees),
    "nmtf": Method("Plain NMTF", NMTF),
    "rcd-plsa": Method("RCD-PLSA", RCDPLSA),
    "mst3l": Method("MST3L, from a description", MST3L),
    "mcpc": Method("MCPC, from a description", MCPC),
    "sda": Method("SDA, from a description", SDA),
    "tsm-dnn": Method("TSM-DNN, from a description", TSMDNN),
    "svm-t": Method("SVM on the target's labels alone", TargetSVM),
    "svm-s": Method("Mean of the sources' SVMs", SourceSVM, learns_target_labels=False),
    "svm-pooled-sources": Method("Pooled SVM, sources only", PooledSourcesSVM, learns_target_labels=False),
    "svm-pooled": Method("Pooled SVM, with the target's labels", PooledSVM),
    "mcc-svm": Method("MCC-SVM", ConvexCombinationSVM),
    "feature-replication": Method("Feature Replication", FeatureReplication),
    "a-svm": Method("Adaptive SVM", AdaptiveSVM),
    "multi-kmm": Method("Multi-KMM", MultiKMM),
    "t-svm-t": Method("Transductive SVM on the target", TransductiveSVM),
    "t-svm-st": Method("Transductive SVM with the sources", TransductiveSourceSVM),
}

DEFAULT_REGRESSOR = "blend"
VALUE_BASELINE = "ridge"
REGRESSORS = {
    "blend": Method("Blend of ridge and trees", BlendedRegressor, rivals=("regression-trees",)),
    "ridge": Method("Pooled ridge regression", PooledRidge),
    "regression-trees": Method("Regression trees", RegressionTrees),
    "weighted-ridge": Method("Importance-weighted ridge", WeightedRidge),
}
# Each classifier's counterpart among them.
AS_REGRESSORS = {
    DEFAULT: DEFAULT_REGRESSOR,
    BASELINE: VALUE_BASELINE,
    TABLE_BASELINE: "regression-trees",
    "importance-weighting": "weighted-ridge",
}

LISTERS = ("item-knn", "ease")
ALL_RIVALS = (*LISTERS, "svd++", "stl")
NO_ROUNDS = {"n_rounds": 0}
ROUNDS = ("n_rounds", "r0")


def _take_up_alone(title: str, kind: str, *ignored: str) -> Method:
    unused = ("take_up", "n_sweeps", "n_factors", "liking_weight", *ROUNDS, *ignored)
    return Method(title, Recommender, {"take_up": kind, "n_sweeps": 0}, unused, LISTERS)


RECOMMENDERS = {
    "stl": Method("sTL", SelfTransferLearning, rivals=("svd++", *LISTERS)),
    "svd++": Method("SVD++", SelfTransferLearning, NO_ROUNDS, ROUNDS, LISTERS),
    "mf": Method("MF", MatrixFactorisation, NO_ROUNDS, ROUNDS, LISTERS),
    "recommender": Method("Recommender", Recommender, rivals=ALL_RIVALS),
    "bayesian-stl": Method(
        "Bayesian sTL", Recommender, {"take_up": "none"}, ("take_up", "ease_reg", "liking_weight"), ALL_RIVALS
    ),
    "ease": _take_up_alone("EASE", "ease"),
    "item-knn": _take_up_alone("Item-kNN", "item-knn", "ease_reg"),
    "popularity": _take_up_alone("Popularity", "popularity", "ease_reg"),
}
# "psf/columns" is that method under that reading of the paper, where a key must say it all.
READINGS = {"rows": "Eq. 20", "columns": "constraint 6"}
