"""The one place where the pages know methods: what each page offers, and how each method is shown.

A method that is not named here gets the Method page, and the charts and tabs of its kind of task.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from tlcore.experiments.labels import every_setting
from tlcore.experiments.runner import KINDS
from tlcore.experiments.settings import RunSettings
from tlcore.methods.auto import AutoTransfer
from tlcore.methods.classifier import DomainClassifier
from tlcore.methods.dam.estimator import DomainAdaptationMachine
from tlcore.methods.lookup import find_method, is_method
from tlcore.methods.psf.estimator import PSFMSTL
from tlcore.methods.ranking.base import RecommenderBase
from tlcore.methods.ranking.estimator import Recommender
from tlcore.methods.registry import REGRESSORS
from tlcore.methods.regression.base import DomainRegressor
from tlcore.methods.regression.blend import BlendedRegressor
from tlcore.methods.remedies.alignment import CORAL, SubspaceAlignment
from tlcore.methods.remedies.dann import DANN
from tlcore.methods.remedies.importance import ImportanceWeighting
from tlcore.methods.remedies.label_shift import LabelShift
from tlcore.methods.remedies.transport import OptimalTransport
from tlcore.methods.rivals.mcpc import MCPC
from tlcore.methods.rivals.mst3l import MST3L
from tlcore.methods.rivals.rcd_plsa import RCDPLSA
from tlcore.methods.rivals.sda import SDA
from tlcore.methods.rivals.tsm_dnn import TSMDNN
from tlcore.methods.stl.estimator import SelfTransferLearning
from tlcore.ui import theory
from tlcore.ui.controls.task import TaskChoice, choose_ratings, choose_task, choose_values
from tlcore.ui.live import classifier, epochs, machine, power_set, ratings, regressor, sweeps
from tlcore.ui.live.frame import Frame
from tlcore.ui.navigation import script_of
from tlcore.ui.results import machine as machine_tabs
from tlcore.ui.results.choice import show_choice, show_source_lessons
from tlcore.ui.results.classifier import classifier_views
from tlcore.ui.results.lists import recommender_views
from tlcore.ui.results.power_set import show_concepts, show_sources
from tlcore.ui.results.ratings import show_threshold
from tlcore.ui.results.refits import compare_exponents, compare_seeds
from tlcore.ui.results.regressor import regressor_views, show_blend
from tlcore.ui.results.tabs import View
from tlcore.ui.theory import Theory
from tlcore.ui.urls import query_for


@dataclass(frozen=True)
class Page:
    tagline: str
    default: str
    methods: Sequence[str] = ()  # empty: all
    data: Sequence[str] = ()  # it opens on the first that is at hand
    for_upload: Callable[[Any], str] = lambda data: ""  # the default on a visitor's own data, if another
    labels_per_class: int | None = None  # with a default, that is a main control
    overlay: Sequence[str] = ()


METHOD_PAGES = {
    "power_set": Page(
        "PSF-MSTL learns from every subset of the sources at once.",
        "psf",
        ("psf", "psf-guarded", "auto", "rcd-plsa", "mst3l", "mcpc", "sda", "tsm-dnn"),
        ("newsgroups",),
        for_upload=lambda data: "auto",
    ),
    "adaptation_machine": Page(
        "DAM weighs the sources' classifiers, and learns from their vote.",
        "dam",
        ("dam",),
        ("office-surf", "toy"),
        labels_per_class=3,
        overlay=("svm-s", "a-svm"),
    ),
    "self_transfer": Page(
        "sTL finds the likely positives among unrated items, and learns from them.",
        "stl",
        ("stl", "recommender", "bayesian-stl", "ease", "item-knn", "popularity"),
        for_upload=lambda data: "recommender" if data.ratings.empty else "",
    ),
    "method": Page(
        "Watch any method, ours or yours, beside what no transfer gives.", "transport", data=("digits",)
    ),
}
# On the Experiments page: what it opens with, and what an old link that names no methods compares.
COMPARED = ("psf", "dam", "coral", "transport", "self-training", *REGRESSORS)
FIRST_COMPARED = ("psf", "psf-guarded", "dam", "svm-s", "pooled-lr")
SWEPT_FIRST = ("psf", "stl")
WARMED_UP = {"psf": "synthetic-text", "stl": "synthetic-ratings", "recommender": "synthetic-ratings"}


@dataclass(frozen=True)
class Presentation:
    choose_task: Callable[..., TaskChoice]
    draw: Callable[[Frame], None]
    common_views: Callable[..., dict[str, View]]  # its kind's tabs, around the `views` of the method
    views: Mapping[str, View] = field(default_factory=dict)
    studies: Sequence[View] = ()  # under the verdict of the Convergence tab
    theory: Theory = ()
    origin: str = ""
    main: Sequence[str] = ()  # the parameters in sight; without any, its first few
    defaults: Mapping[str, Any] = field(default_factory=dict)  # where a page departs from the method's
    steps_a_second: float = 20


CLASSIFIER = Presentation(choose_task, classifier.draw, classifier_views)
REGRESSOR = Presentation(choose_values, regressor.draw, regressor_views, steps_a_second=10)
RECOMMENDER = Presentation(choose_ratings, ratings.draw, recommender_views, steps_a_second=25)
FACTORS = ("k", "k1", "k2", "max_iter", "refine_iter")
ROUNDS = ("r0", "reg", "n_factors", "n_rounds", "n_epochs", "n_sweeps")
RIVAL = replace(CLASSIFIER, main=FACTORS, origin=theory.FROM_A_DESCRIPTION)

# A method takes the row of its nearest base class.
PRESENTATIONS: dict[type, Presentation] = {
    DomainClassifier: CLASSIFIER,
    DomainRegressor: REGRESSOR,
    RecommenderBase: RECOMMENDER,
    BlendedRegressor: replace(REGRESSOR, views={"The choice": show_blend}),
    PSFMSTL: replace(
        CLASSIFIER,
        draw=power_set.draw,
        views={"Concepts": show_concepts, "Sources": show_sources},
        studies=[compare_exponents],
        theory=theory.POWER_SET,
        main=FACTORS,
    ),
    AutoTransfer: replace(
        CLASSIFIER,
        views={"The choice": show_choice, "Sources": show_source_lessons, "Concepts": show_concepts},
    ),
    RCDPLSA: replace(RIVAL, theory=theory.RCD_PLSA, origin=theory.FROM_ITS_PAPER),
    MST3L: replace(RIVAL, theory=theory.MST3L),
    MCPC: replace(RIVAL, theory=theory.MCPC),
    SDA: replace(RIVAL, theory=theory.SDA),
    TSMDNN: replace(RIVAL, theory=theory.TSM_DNN),
    ImportanceWeighting: replace(CLASSIFIER, theory=theory.IMPORTANCE_WEIGHTING),
    LabelShift: replace(CLASSIFIER, theory=theory.LABEL_SHIFT),
    CORAL: replace(CLASSIFIER, theory=theory.CORAL),
    SubspaceAlignment: replace(CLASSIFIER, theory=theory.SUBSPACE),
    OptimalTransport: replace(CLASSIFIER, theory=theory.TRANSPORT, steps_a_second=3),
    DANN: replace(CLASSIFIER, theory=theory.DANN, steps_a_second=10),
    DomainAdaptationMachine: replace(
        CLASSIFIER,
        draw=machine.draw,
        views=machine_tabs.VIEWS,
        theory=theory.ADAPTATION_MACHINE,
        main=("kernel", "C", "theta", "epsilon", "beta"),
        defaults={"trace": True},
        steps_a_second=4,
    ),
    SelfTransferLearning: replace(
        RECOMMENDER,
        draw=partial(ratings.draw, steps=epochs),
        views={"Threshold": show_threshold},
        studies=[compare_seeds],
        theory=theory.SELF_TRANSFER,
        main=ROUNDS,
    ),
    Recommender: replace(
        RECOMMENDER,
        draw=partial(ratings.draw, steps=sweeps),
        theory=theory.SELF_TRANSFER,
        origin=theory.RECOMMENDERS,
        main=ROUNDS,
    ),
}


def presentation_of(estimator: type) -> Presentation:
    return next(PRESENTATIONS[base] for base in estimator.__mro__ if base in PRESENTATIONS)


def page_of(method: str) -> str:
    return next(name for name, page in METHOD_PAGES.items() if method in page.methods or not page.methods)


def draw_run(frame: Frame) -> None:
    """A saved run may be of a method that is no longer installed."""
    method = frame.run.settings.method
    estimator = find_method(method).estimator if is_method(method) else KINDS[frame.run.facts.kind].estimator
    presentation_of(estimator).draw(frame)


def open_settings(settings: RunSettings, **more: Any) -> None:
    """`more` are further values of the link."""
    values = {"labels_per_class": 0, **every_setting(settings), **more}
    st.switch_page(script_of(page_of(settings.method)), query_params=query_for(values))
