"""What each method page offers. A method that is not named here is on the Method page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tlcore.experiments.labels import every_setting
from tlcore.experiments.settings import RunSettings
from tlcore.methods.lookup import FROM_FILES, find_method
from tlcore.ui.navigation import go_to


@dataclass(frozen=True)
class Page:
    tagline: str
    default: str
    methods: Sequence[str] = ()  # empty: all
    data: Sequence[str] = ()  # it opens on the first that is at hand
    for_upload: Callable[[Any], str] = lambda data: ""  # the default on a visitor's own data, if another
    labels_per_class: int | None = None  # with a default, that is a main control
    overlay: Sequence[str] = ()
    real_data: str = ""  # whose download it offers beside data that needs none

    def offered(self) -> list[str]:
        """List its methods, and the files' subclasses of its default. Empty means all."""
        base = find_method(self.default).estimator
        own = [key for key, method in FROM_FILES.items() if issubclass(method.estimator, base)]
        return [*self.methods, *own] if self.methods else []


METHOD_PAGES = {
    "power_set": Page(
        "PSF-MSTL learns from every subset of the sources at once.",
        "psf",
        ("psf", "psf-guarded", "auto", "rcd-plsa", "mst3l", "mcpc", "sda", "tsm-dnn"),
        ("newsgroups", "demo-text"),
        for_upload=lambda data: "auto",
        real_data="newsgroups",
    ),
    "adaptation_machine": Page(
        "DAM weighs the sources' classifiers, and learns from their vote.",
        "dam",
        ("dam",),
        ("office-surf", "toy"),
        labels_per_class=3,
        overlay=("svm-s", "a-svm"),
        real_data="newsgroups",
    ),
    "self_transfer": Page(
        "sTL finds the likely positives among unrated items, and learns from them.",
        "stl",
        ("stl", "recommender", "bayesian-stl", "ease", "item-knn", "popularity"),
        for_upload=lambda data: "recommender" if data.ratings.empty else "",
        real_data="ml-latest-small",
    ),
    "method": Page(
        "Watch any method, ours or yours, beside what no transfer gives.", "transport", data=("digits",)
    ),
}


def open_settings(settings: RunSettings, **more: Any) -> None:
    """Go to the page of these settings' method. `more` are further values of the link."""
    page = next(
        name for name, page in METHOD_PAGES.items() if settings.method in page.offered() or not page.methods
    )
    go_to(page, {"labels_per_class": 0, **every_setting(settings), **more})
