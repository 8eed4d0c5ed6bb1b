"""What each method shows of a run: plain functions from the run to figures, numbers and sentences.

A method's recorder, figures and equations live in one module, whose `View` names them. Nothing here knows
Streamlit, so a page, a notebook and a file can show the same things:

    run = record(settings).run
    view_of(run).figures(frame_of(run))["accuracy"]

Figures are drawn for the whole run, and say how the player moves them from step to step. A view needs only
 the run, so saved runs replay too. What needs the fitted model is a function of
`(run, model, task)`, where `model` is the trial's fitted pipeline or recommender.
"""

from typing import Any

from tlcore.experiments.run import Run
from tlcore.experiments.runner import KINDS, run_trial
from tlcore.experiments.settings import Data, RunSettings
from tlcore.experiments.trial import Trial
from tlcore.methods.lookup import find_method, is_method
from tlcore.views import classifier, dam, gibbs, psf, recommender, regression, rivals, stl
from tlcore.views.base import Frame, View

VIEWS = {
    view.estimator: view
    for view in (
        classifier.VIEW,
        regression.VIEW,
        recommender.VIEW,
        psf.VIEW,
        dam.VIEW,
        stl.VIEW,
        gibbs.VIEW,
        *rivals.VIEWS,
    )
}


def view_for(method: str) -> View:
    """Find the view of a method's nearest base class. A stranger's method gets that of its kind of task."""
    return next(VIEWS[base] for base in find_method(method).estimator.__mro__ if base in VIEWS)


def view_of(run: Run) -> View:
    """Find a run's view, also if its method is no longer installed."""
    method = run.settings.method
    return view_for(method if is_method(method) else KINDS[run.facts.kind].baseline)


def frame_of(run: Run, pinned: Run | None = None, pinned_as: str = "Pinned") -> Frame:
    """Take a run at its latest step. Its fit may go on adding steps meanwhile."""
    return Frame(view_of(run), run, run.history[:], pinned, pinned_as)


def record(settings: RunSettings, user_data: Data | None = None, **options: Any) -> Trial:
    """Run to the end, and record what the method's charts need. The options are those of `Trial`."""
    return run_trial(settings, user_data, recorders=view_for(settings.method).recorders, **options)
