"""Transfer Lab's estimators. They load on first use, so that the dashboard paints first."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_MODULES = {
    "run": "tlcore.lab",
    "explore": "tlcore.lab",
    "TransferPipeline": "tlcore.pipeline.estimator",
    "TransferRegressor": "tlcore.pipeline.estimator",
    "PretrainedText": "tlcore.features.pretrained.embedding",
    "PretrainedPictures": "tlcore.features.pretrained.embedding",
    "shift_report": "tlcore.pipeline.shift.report",
    "load": "tlcore.pipeline.loading",
    "LeaveOneSourceOut": "tlcore.methods.estimator",
    "PSFMSTL": "tlcore.methods.psf.estimator",
    "PlainPSFMSTL": "tlcore.methods.psf.plain",
    "DomainAdaptationMachine": "tlcore.methods.dam.estimator",
    "AutoTransfer": "tlcore.methods.auto",
    "SelfTransferLearning": "tlcore.methods.stl.estimator",
    "Recommender": "tlcore.pipeline.recommender",
    "inspect_convergence": "tlcore.experiments.convergence",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'tlcore' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
