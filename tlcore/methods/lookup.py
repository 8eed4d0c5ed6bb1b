"""From a key, an object, `package.module:name` or a file to a method.

`find_method` imports nothing that its argument names, so pages may call it with what a visitor typed.
"""

import sys
import warnings
from dataclasses import replace
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

from sklearn.base import is_regressor

from tlcore.errors import InputError
from tlcore.methods.outside import OutsideClassifier, OutsideRegressor
from tlcore.methods.registry import AS_REGRESSORS, METHODS, READINGS, RECOMMENDERS, REGRESSORS, Method
from tlcore.methods.steps import SteppedEstimator

ENTRY_POINTS = "tlcore.methods"
FROM_FILES: dict[str, Method] = {}  # by `module:name`, under which a script beside the file finds them too


class MethodKey(str):
    """A key that carries its method. It is text in tables and files, and means the same in any process."""

    method: Method

    @classmethod
    def of(cls, key: str, method: Method) -> Self:
        carrier = cls(key)
        carrier.method = method
        return carrier

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def known_methods(base: type) -> dict[str, Method]:
    """List the methods of that base class: ours, a script's, and those of installed packages."""
    return {key: method for key, method in _registered().items() if issubclass(method.estimator, base)}


def is_method(key: str) -> bool:
    return isinstance(key, MethodKey) or key in _registered() or _under_a_reading(key) is not None


def find_method(key: str) -> Method:
    if isinstance(key, MethodKey):
        return key.method
    if method := _registered().get(key) or _under_a_reading(key):
        return method
    raise InputError(f"There is no method {key!r}. The methods are: {', '.join(_registered())}.", "method")


def _under_a_reading(key: str) -> Method | None:
    base, _, reading = key.partition("/")
    method = METHODS.get(base)
    if method is None or reading not in READINGS or "normalization" not in method.parameters:
        return None
    presets = {**method.presets, "normalization": reading}
    return replace(method, title=f"{method.title}, {READINGS[reading]}", presets=presets)


def _registered() -> dict[str, Method]:
    ours = METHODS | REGRESSORS | RECOMMENDERS
    return ours | _installed() | FROM_FILES | ours  # ours come first, and no package replaces one


def add_methods_of(path: Path) -> None:
    """Run a Python file, and register its own estimators. No visitor may name the file."""
    sys.path.append(str(path.resolve().parent))  # last, so that no file there hides a library
    module = path.stem
    spec = find_spec(module) if module.isidentifier() else None
    if not (spec and spec.has_location and path.samefile(str(spec.origin))):
        raise InputError(f"Rename {path}: it needs a name like my_method.py, which no other module has.")
    found = {
        f"{module}:{name}": _as_method(each, name)
        for name, each in vars(_imported(module)).items()
        if name[0] != "_" and _is_method_of(module, each)
    }
    if not found:
        raise InputError(
            f"{path} defines no method: no subclass of one of the lab's estimators, such as PlainPSFMSTL, "
            "and no scikit-learn classifier or regressor."
        )
    FROM_FILES.update(found)


def _is_method_of(module: str, given: Any) -> bool:
    """Tell an estimator, or a class of them, from a class that the module only imports."""
    is_imported = isinstance(given, type) and given.__module__ != module
    return not is_imported and hasattr(given, "predict") and hasattr(given, "get_params")


def _imported(name: str) -> Any:
    try:
        return resolve_name(name)
    except (Exception, SystemExit) as error:  # importing runs the module's code
        raise InputError(f"Cannot import {name}: {type(error).__name__}: {error}.", "method") from error


def as_method_key(given: Any) -> str:
    """Give the key of what a script or command names. It imports `package.module:name`: no visitor's text."""
    if not isinstance(given, str):
        title = getattr(given, "title", None) or getattr(given, "__name__", type(given).__name__)
        return MethodKey.of(title, _as_method(given, title))
    if is_method(given) or ":" not in given:
        return given  # whoever looks it up says what is wrong
    return MethodKey.of(given, _as_method(_imported(given), given))


def as_regressor_key(given: Any) -> str:
    """Where only a regressor can be meant, the key of a classifier stands for its counterpart."""
    return as_method_key(AS_REGRESSORS.get(given, given) if isinstance(given, str) else given)


def _as_method(given: Any, title: str) -> Method:
    """Make a method of a class, a function that makes an estimator, or an estimator."""
    if isinstance(given, Method):
        return given
    if isinstance(given, type) and issubclass(given, SteppedEstimator):
        return Method(title, given)
    if isinstance(given, type) or (callable(given) and not hasattr(given, "fit")):
        try:
            given = given()
        except TypeError as error:
            raise InputError(f"{title} cannot be made without arguments: {error}.", "method") from error
    if isinstance(given, SteppedEstimator):
        settings = given.get_params(deep=False)
        return Method(
            title, type(given), {n: v for n, v in settings.items() if n not in ("target", "random_state")}
        )
    if not all(hasattr(given, name) for name in ("fit", "predict", "get_params")):
        raise InputError(
            f"{title} is no scikit-learn classifier or regressor, and does not make one.", "method"
        )
    predicts_numbers = hasattr(given, "__sklearn_tags__") and is_regressor(given)
    return Method(title, OutsideRegressor if predicts_numbers else OutsideClassifier, {"estimator": given})


@cache
def _installed() -> dict[str, Method]:
    methods = {}
    for point in entry_points(group=ENTRY_POINTS):
        try:
            methods[point.name] = _as_method(point.load(), point.name)
        except Exception as error:  # one broken package must not end the lab
            warnings.warn(f"The installed method {point.name!r} is left out: {error}", stacklevel=2)
    return methods
