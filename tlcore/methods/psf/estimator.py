from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from tlcore.methods.psf.descent import Descent, Rules
from tlcore.methods.psf.factors import Statistics, SubsetFactors
from tlcore.methods.psf.membership import ClassProfiles, Factorisation, Memberships, MembershipUpdate, Start
from tlcore.methods.psf.start import FINDING, start_factors, start_regressions
from tlcore.methods.psf.subsets import FAMILIES, accuracy_curve, best_iteration, choose_subsets, weigh_subsets
from tlcore.methods.shared.compiled import Mapper, threaded_map
from tlcore.methods.shared.neighbours import FAR, Graph, Smoothing
from tlcore.methods.shared.problem import Problem, Size
from tlcore.methods.shared.shares import (
    CLASS_PRIOR,
    HeldShares,
    asks_for_estimate,
    estimate_shares,
    logarithms,
    stated_shares,
)
from tlcore.methods.shared.stored import Scorer
from tlcore.methods.steps import NOISE, TRAIN, Step, with_settings
from tlcore.notes import Note
from tlcore.parameters import Parameter
from tlcore.progress import track

SUBSET_UPDATES = 20  # of Eq. 19, when one subset classifies alone; two classes need only the first
GUARDED = {
    "row_norm": "l2",
    "class_prior": "estimate",
    "stopping": "leave one source out",
    "subset_weights": "learned",
}


@dataclass(frozen=True, kw_only=True)
class PowerSetStep(Step):
    subset_objectives: np.ndarray  # in the order of `subsets_`; under Eq. 20, the rescaled ones
    update: MembershipUpdate  # that led to this step's `scores`


@with_settings
class PSFMSTL(Factorisation):
    """Multi-source transfer learning over the power set of the sources.

    Each subset of the sources is factorised together with the target, and all subsets share the target's
    class memberships. Features must be non-negative; tf-idf suits text.

    Parameters
    ----------
    k1, k2 : int, default=20
        How many identical concepts (the same words in source and target) and alike concepts (the same
        meaning, but other words) each subset has.
    max_iter : int, default=100
        How often every factor is updated.
    tol : float, default=0.0
        Stop once the objective changes by less than this share of itself.
    n_init : int, default=1
        Random starts, which advance side by side. After each iteration the lowest objective wins.
    exponent : float, default=0.5
        Of each multiplicative update. The paper takes the square root.
    subsets : {"power set", "merged", "singles", "singles and merged"} or list, default="power set"
        Which subsets of the sources take part.
    max_subset_size : int, optional
        Leave out subsets of more sources than this.
    normalization : {"rows", "columns"}, default="rows"
        "rows" is the paper's Algorithm 1, with Eq. 20: each word sums to 1 over the concepts. The factors are
        then on another scale than the data, so `tol` and `n_init` go by "rescaled_objective" in `history_`:
        Eq. 5 with each word at its best scale. "columns" is the paper's constraint 6: each concept sums to 1.
    row_norm : {"l1", "l2"}, default="l1"
        How each document is scaled.
    class_prior : {"sources", "estimate"} or mapping, optional
        Class shares to hold the target to.
    start : {"regression", "neighbours"}, default="regression"
        Whether the starting classes are smoothed over the target's neighbours.
    stopping : {"leave one source out"}, optional
        Stop at the iteration that served the sources best when each played the target.
    subset_weights : {"learned"}, list or mapping, optional
        How much say each subset has.
    shared_start : bool, default=False
        Find the starting concepts once for all subsets, which is faster.
    n_jobs : int, optional
        Subsets updated side by side. It changes no result.
    target : str, optional
        The target domain's name. Without it, the target is the rows without a label.
    random_state : int, default=0
        Decides every random choice.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    transduction_ : ndarray
        A label for each row of X. Given labels are kept.
    history_ : DataFrame
        A row for each training step, with its "objective". Iteration 0 is the start.
    subsets_ : list of tuple
        The subsets, as tuples of source names.
    factors_ : list
        For each subset: `identical` (k1 x words), `alike_source` and `alike_target` (k2 x words), and
        `associations` (concepts x classes).
    target_scores_ : ndarray
        The target's memberships. They run to 0 or 1 also when wrong, so they are no confidence.
    subset_weights_ : ndarray
        Each subset's say, with a mean of 1.
    class_shares_, stopping_curve_ : ndarray or None
        The shares that the target is held to, and the held-out sources' accuracy at each iteration.
    n_iter_ : int
        The iterations done.
    restarts_ : DataFrame
        Each start's last "objective", its "iterations", and whether it is "kept". `restart_labels_` has
        each start's labels for the target.

    Examples
    --------
    >>> from tlcore import PSFMSTL
    >>> from tlcore.data.catalog import load_dataset
    >>> from tlcore.data.domains import make_task
    >>> task = make_task(load_dataset("synthetic-text"))  # which hides the target's labels
    >>> data = task.data
    >>> model = PSFMSTL(target=task.target, k1=10, k2=10).fit(data.X, data.labels, domains=data.domains)
    >>> bool((model.transduction_[task.target_rows] == task.truth).mean() > 0.85)
    True
    """

    PARAMETERS: ClassVar = {
        "k1": Parameter(
            "k1 · identical concepts", "Topics with the same words in source and target.", int, 0, 500
        ),
        "k2": Parameter(
            "k2 · alike concepts", "Topics with the same meaning but their own words.", int, 0, 500
        ),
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
            "Starts",
            "Random starts fitted side by side. The one with the lowest objective is kept.",
            int,
            1,
            32,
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
            "How much say each subset has. Learned weights mute a source whose labels the rest do not bear "
            "out.",
            choices=(None, "learned"),
            also=(Mapping, list, tuple, np.ndarray),
        ),
        "shared_start": Parameter(
            "One shared start", "Run PLSA once for all subsets, which is faster.", bool
        ),
        "n_jobs": Parameter(
            "Threads", "Subsets updated side by side; -1 uses every core.", int, -1, 256, choices=(None,)
        ),
    }
    MEMORY_REMEDY = "Take fewer sources, concepts, words or starts, or cap the size of a subset"
    k1: int = 20
    k2: int = 20
    max_iter: int = 100
    tol: float = 0.0
    n_init: int = 1
    exponent: float = 0.5
    subsets: Any = "power set"
    max_subset_size: int | None = None
    normalization: str = "rows"
    row_norm: str = "l1"
    class_prior: Any = None
    start: str = "regression"
    stopping: str | None = None
    subset_weights: Any = None
    shared_start: bool = False
    n_jobs: int | None = None

    def predict_by_subset(self, X: Any, check_input: bool = True) -> np.ndarray:
        """Subsets x rows: the labels that each subset's own factors give to target rows.

        Without `check_input`, X must be as `documents` gives it.
        """
        if check_input:
            check_is_fitted(self)
            X = self._validate(X, reset=False)
        repeats = 1 if len(self.classes_) == 2 else SUBSET_UPDATES
        codes = [self._fuse([each.target_profile], np.ones(1)).classify(X, repeats) for each in self.factors_]
        return self.classes_[codes]

    @property
    def restarts_(self) -> pd.DataFrame:
        return pd.DataFrame(self._restarts, columns=["start", "objective", "iterations", "kept"])

    @property
    def restart_labels_(self) -> np.ndarray:
        return self.classes_[[membership.argmax(axis=1) for membership in self._memberships]]

    def memory_bytes(self, size: Size) -> float:
        subsets = len(choose_subsets(list(size.sources), self.subsets, self.max_subset_size))
        concepts = self.k1 + 2 * self.k2
        start = 4 * subsets * size.features * (concepts + 8 * size.classes) + 16 * size.classes * size.rows
        return super().memory_bytes(size) + self.n_init * start + 16 * concepts * (size.rows + size.features)

    def _steps(self, problem: Problem) -> Iterator[Step]:
        self.subsets_ = choose_subsets(list(problem.sources), self.subsets, self.max_subset_size)
        seed = self._seed()
        self.class_shares_ = stated_shares(self.class_prior, problem)
        yield Step(phase="weighing the subsets")
        self.subset_weights_ = weigh_subsets(self.subset_weights, self.subsets_, problem, seed)
        self.stopping_curve_ = None if self.stopping is None else accuracy_curve(self, problem, seed)
        last = self.max_iter if self.stopping_curve_ is None else best_iteration(self.stopping_curve_)

        self._start = Start(start_regressions(problem, self.subsets_), self.subset_weights_)
        yield Step(phase="guessing the target's labels")
        with threaded_map(self.n_jobs) as mapper:
            # More starts leave the earlier ones as they were, so they never end on a higher objective.
            seeds = [seed, *np.random.default_rng(seed).integers(2**31 - 1, size=self.n_init - 1).tolist()]
            starts = [
                start_factors(problem, self.subsets_, self.k1, self.k2, own, self.shared_start, mapper)
                for own in track(seeds, FINDING)
            ]
            if self.start == "neighbours" or asks_for_estimate(self.class_prior):
                yield Step(phase="linking the target's neighbours")
                X = problem.target_X
                codes = problem.target_codes
                graph = Graph.of(X, codes, problem.n_classes, seed)
                probabilities = self._start.memberships(X)
                if asks_for_estimate(self.class_prior):
                    self.class_shares_ = estimate_shares(graph, probabilities, codes)
                if self.start == "neighbours":
                    smoothing = Smoothing.of(graph, probabilities, codes, FAR)
                    self._start = replace(self._start, smoothing=smoothing)
            yield from self._iterate(problem, starts, last, mapper)

    def _iterate(
        self, problem: Problem, starts: list[list[SubsetFactors]], last: int, mapper: Mapper
    ) -> Iterator[Step]:
        X = problem.target_X
        self._held = HeldShares.of(self.class_shares_, problem.target_codes)
        self._target_X = None if self._held is None else X
        rules = Rules(
            X,
            problem,
            self._held,
            self.subset_weights_,
            self.normalization,
            self.exponent,
            self.tol,
            self._update_subset,
            self._fuse,
        )
        membership = self._start.memberships(X)
        descents = [Descent(rules, factors, membership) for factors in starts]
        lowest = np.inf
        for iteration in range(last + 1):
            best = min(descents, key=lambda descent: descent.objective)
            self.factors_ = best.factors
            self._update = best.update
            self.n_iter_ = best.n_iter
            self._restarts = [
                (number, each.objective, each.n_iter, each is best)
                for number, each in enumerate(descents, start=1)
            ]
            self._memberships = [each.membership for each in descents]
            moving = [each for each in descents if not each.is_settled] if iteration < last else []
            yield PowerSetStep(
                phase=TRAIN,
                iteration=iteration,
                objective=best.raw_objective,
                metrics={"rescaled_objective": best.objective} if self.normalization == "rows" else {},
                progress=(iteration + 1) / (last + 1) if moving else 1.0,
                scores=best.membership,
                inspect=lambda: [each.reading() for each in descents],
                subset_objectives=best.subset_objectives,
                update=best.update,
            )
            if not moving:
                break
            lowest = min(lowest, best.objective)
            for each in moving:
                each.advance(mapper)
        if self.exponent > 1 and best.objective > lowest * (1 + NOISE):
            text = f"The objective rose: the exponent {self.exponent:g} overshoots."
            self._notes.append(Note.warning("objective-rose", text))

    # The equations enter here and nowhere else. PlainPSFMSTL replaces these two.
    def _update_subset(self, factors: SubsetFactors, target: Statistics) -> np.ndarray:
        return factors.update(target, self.normalization, self.exponent)

    def _fuse(self, profiles: Sequence[np.ndarray], weights: np.ndarray) -> ClassProfiles:
        return ClassProfiles.fuse(profiles, weights)

    def _scorer(self) -> Scorer:
        profiles = self._fuse(self._update.profiles, self._update.weights)
        free = Memberships(self.row_norm, self._start, profiles, self.n_iter_, exponent=float(self.exponent))
        if self._held is None:
            return free
        # The target sets the offsets, so that a new row's label does not depend on the rows beside it.
        return replace(free, offsets=self._held.offsets(logarithms(free.scores(self._target_X))))
