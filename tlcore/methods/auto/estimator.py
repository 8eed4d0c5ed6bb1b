import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from tlcore.methods.auto.blend import Blend, LogOdds, log_scores
from tlcore.methods.auto.candidates import Candidate, build_candidates, view_columns, view_of
from tlcore.methods.auto.choosing import choose, validate
from tlcore.methods.auto.estimate import AccuracyEstimator, HeldOut, measured_shift, neighbour_graph
from tlcore.methods.auto.explanation import Explanation, score_sources
from tlcore.methods.auto.learners import BASELINE, TREE_SHARES, is_table
from tlcore.methods.auto.mixing import Mixer
from tlcore.methods.auto.validation import PLAIN, Validation
from tlcore.methods.classifier import DomainClassifier, Estimate
from tlcore.methods.dam.estimator import DomainAdaptationMachine
from tlcore.methods.psf.estimator import PSFMSTL
from tlcore.methods.psf.parameters import PSF_PARAMETERS
from tlcore.methods.shared.cautions import one_class, unlike_sources
from tlcore.methods.shared.folds import LEAST_ROWS, fit_steps
from tlcore.methods.shared.goals import ACCURACY, GOAL_TITLES, Goal
from tlcore.methods.shared.held_shares import HeldShares
from tlcore.methods.shared.problem import UNLABELLED, Problem, Size
from tlcore.methods.shared.scaling import are_directions
from tlcore.methods.shared.screening import doubtful_sources, without
from tlcore.methods.shared.shares import missed_shares, stated_shares
from tlcore.methods.shared.stored import Scorer
from tlcore.methods.steps import Step, with_settings
from tlcore.parameters import Parameter

MAPPING = Parameter("", "", choices=(None,), also=(Mapping,))


@with_settings
class AutoTransfer(DomainClassifier):
    """Validates several candidates on the sources, and mixes the winner with the baseline.

    The winner's validated gain caps how many of the baseline's labels it may change. The baseline is
    a logistic regression. On a table it is chosen first, among that, boosted trees and blends of the two.

    `goal` is "accuracy", "balanced_accuracy" or "f1", of the class `positive` or else of the rarest. It
    decides the choice and the thresholds, so that a row's label need not be its most probable class.
    `class_prior` states the target's class shares: a mapping of class to share, or "sources" for theirs.
    `candidates` maps names to classifiers of your own, which are tried beside the built-in ones.
    `views` maps names to the widths of consecutive blocks of X's columns, which each describe the whole
    row. The baseline sees the first.

    Fitted, beside what every classifier has:

    - `choice_`: the name of the chosen candidate, and `model_`: that candidate, fitted on its own columns.
    - `learner_`: the name of the baseline.
    - `explanation_`: what was chosen and why, in plain words.
    - `evidence_`: a row for each candidate, with the goal's score in validation, its `gain` over the
      baseline, that gain's margin of `error`, and the `verdict`.
    - `sources_`: each source's accuracy alone, and `left_out_`: those not used, each with the reason.
    - `estimated_accuracy_` and `accuracy_range_`: of the target's unlabelled rows, as shares of 1.
    - `warnings_`: signs that the labels and the estimate cannot be trusted.
    """

    PARAMETERS: ClassVar = {
        "goal": Parameter(
            "Goal",
            "Balanced accuracy counts each class alike. F1 is for finding one rare class.",
            choices=tuple(GOAL_TITLES),
        ),
        "positive": Parameter(
            "Class to find",
            "The class whose F1 is the goal. Default: the rarest.",
            choices=(None,),
            also=(str, Real, np.bool_),
        ),
        "class_prior": PSF_PARAMETERS["class_prior"],
    }
    COMPARES_FEATURES = True
    goal: str = ACCURACY
    positive: Any = None
    class_prior: Any = None
    candidates: Mapping[str, Any] | None = None
    views: Mapping[str, int] | None = None

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated: on the target, the chosen classes' mean probability is the estimated accuracy."""
        return self._class_scores(X)

    def estimate(self) -> Estimate:
        return self._mixed.estimate

    def tuned_goal(self) -> Goal:
        return self._mixed.goal

    @property
    def estimated_accuracy_(self) -> float:
        return self.estimate().accuracy

    @property
    def accuracy_range_(self) -> tuple[float, float]:
        return self.estimate().low, self.estimate().high

    @property
    def explanation_(self) -> str:
        shares = getattr(self.model_, "class_shares_", None) if self._shares is None else self._shares
        return self._explanation.text(self._mixed, self.classes_.tolist(), self._by_class(shares))

    @property
    def warnings_(self) -> list[str]:
        labels = self.transduction_[self.target_rows_]
        if self._shares is not None:
            return missed_shares(self._shares, self.classes_, labels) + self._cautions
        advice = " To find a rare class, make F1 the goal." if self.goal == ACCURACY else ""
        return [each + advice for each in one_class(labels[self._is_unlabelled])] + self._cautions

    @property
    def sources_(self) -> pd.DataFrame:
        codes = self.tuned_goal().decide(self.target_scores_)
        return pd.DataFrame(
            {
                "source": name,
                "rows": score.rows,
                "accuracy": score.accuracy,
                "agreement": np.mean(score.codes == codes),
                "used": name not in self.left_out_,
            }
            for name, score in self._explanation.source_scores.items()
        )

    def warn_of_doubts(self) -> None:
        super().warn_of_doubts()
        for warning in self.warnings_:
            warnings.warn(warning, UserWarning, stacklevel=3)

    def memory_bytes(self, size: Size) -> float:
        """One more copy of X, beside the largest candidate. PSF-MSTL is the largest only on words."""
        models = [DomainAdaptationMachine(), *([] if size.is_dense else [PSFMSTL(subsets="merged")])]
        return max(model.memory_bytes(size) for model in models) + 10.0 * size.values

    def _steps(self, problem: Problem) -> Iterator[Step]:
        MAPPING.check("candidates", self.candidates)
        MAPPING.check("views", self.views)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        views, is_labelled = view_columns(self.views, problem.X.shape[1]), problem.codes != UNLABELLED
        goal = Goal.of(self.goal, self.positive, problem.classes, problem.codes[is_labelled])
        self._shares = shares = stated_shares(self.class_prior, problem)
        first = view_of(problem, next(iter(views.values())))
        self._is_unlabelled = problem.target_codes == UNLABELLED
        has_target = self._is_unlabelled.sum() >= LEAST_ROWS

        yield Step(phase="checking the sources' labels")
        doubtful = doubtful_sources(first, seed)
        source_scores = score_sources(first, seed)
        from_user = self.candidates or {}
        candidates = build_candidates(first, views, self._by_class(shares), from_user, bool(doubtful), seed)
        validation = Validation(problem, doubtful, shares, seed)
        folds = [*validation.source_folds(), *(validation.target_folds() if has_target else [])]
        tried = {name: each for name, each in candidates.items() if has_target or name in TREE_SHARES}
        tried = tried if folds else {BASELINE: candidates[BASELINE]}
        scores = validate(tried, folds)
        labelled_X, unlabelled_X = (
            first.X[np.flatnonzero(is_labelled)],
            first.X[problem.target_rows[self._is_unlabelled]],
        )
        shift = measured_shift(labelled_X, unlabelled_X, seed) if has_target else 0.0
        choice = choose(scores, goal, is_halved := validation.builder.is_halved, shift)

        self._explanation = Explanation(candidates, choice, is_halved, doubtful, source_scores)
        self._baseline, self._chosen = tried[choice.learner], tried[choice.name]
        self.learner_, self.choice_, self.model_ = choice.learner, choice.name, self._chosen.model
        self.left_out_ = {} if choice.name == choice.learner else doubtful
        self.evidence_ = (
            choice.evidence.rename(columns={"score": goal.name})
            .reset_index(names="candidate")
            .assign(
                chosen=[name == choice.name for name in tried],
                verdict=[*map(self._explanation.verdict, tried)],
            )
        )

        self._cautions = unlike_sources(labelled_X, unlabelled_X)
        graph = partial(
            neighbour_graph, as_directions=are_directions(first.X), n_classes=len(first.classes), seed=seed
        )
        held_out = [
            HeldOut(
                fold.with_shares(scores[choice.learner][fold]),
                fold.with_shares(scores[choice.name][fold]),
                fold.truth,
                graph(self._baseline.view(fold.whole).X[: len(fold.truth)]),
            )
            for fold in folds
            if fold.kind == PLAIN
        ]
        target_graph = graph(unlabelled_X) if has_target else None
        accuracy = AccuracyEstimator(
            held_out, target_graph, shift, is_table(first.X, first.blocks), validation.lacks_shift
        )
        yield from self._train(problem, choice.change_cap, goal, accuracy)

    def _train(
        self, problem: Problem, change_cap: float, goal: Goal, accuracy: AccuracyEstimator
    ) -> Generator[Step, None, None]:
        target, held = problem.X[problem.target_rows], HeldShares.of(self._shares, problem.target_codes)
        steps: Iterable[Step] = list(self._fit_steps(self._baseline, problem))
        baseline = _log_odds(self._baseline).scores(target)
        mixer = Mixer(baseline, self._is_unlabelled, change_cap, held, goal, accuracy)
        if self._chosen is not self._baseline:
            steps = self._fit_steps(self._chosen, without(problem, self.left_out_))
        for step in steps:
            # A plain step, because a watcher of AutoTransfer cannot know which model's to expect.
            plain = Step(
                phase=step.phase,
                iteration=step.iteration,
                objective=step.objective,
                progress=step.progress,
                inspect=step.inspect,
            )
            if step.scores is None:
                yield plain
                continue
            if step.progress < 1:
                chosen = log_scores(step.scores, hasattr(self.model_, "predict_proba"))
            else:  # the very scores that `predict` gives
                chosen = _log_odds(self._chosen).scores(target)
            self._mixed = mixer.mix(chosen)
            yield replace(plain, scores=self._mixed.probabilities)

    def _fit_steps(self, candidate: Candidate, problem: Problem) -> Iterator[Step]:
        return fit_steps(candidate.model, candidate.view(problem), self.target)

    def _by_class(self, shares: np.ndarray | None) -> dict[Any, float] | None:
        return None if shares is None else dict(zip(self.classes_.tolist(), shares.tolist(), strict=True))

    def _scorer(self) -> Scorer:
        mixed, baseline = self._mixed, _log_odds(self._baseline)
        weight = 0.0 if self._chosen is self._baseline else mixed.weight
        return Blend(
            baseline, _log_odds(self._chosen) if weight else baseline, weight, mixed.sharpness, mixed.offsets
        )


def _log_odds(candidate: Candidate) -> LogOdds:
    return LogOdds(candidate.model.scorer(), hasattr(candidate.model, "predict_proba"), candidate.columns)
