"""Self-transfer by Gibbs sampling: burn in, try each round of picks on validation ratings, then average."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace

import numpy as np
from scipy import optimize

from tlcore.methods.ranking.feedback import Feedback
from tlcore.methods.ranking.gibbs import Chain
from tlcore.methods.ranking.liking import NORMAL_SLOPE, SUREST, Liking
from tlcore.methods.regression.base import rmse

# The stages, as the history names them.
BURN_IN = 0
TRIAL = 1
SAMPLING = 2
CALIBRATION_PRIOR = 10.0  # the pull towards the normal curve; a few hundred ratings outweigh it
Metrics = dict[str, float]


def stage_length(n_sweeps: int) -> int:
    """The sweeps of the burn-in, and of each round's trial."""
    return max(2, n_sweeps // 3)


class Average:
    """The mean of a chain's draws. Profiles are averaged apart, so the mean is a factor model too."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self._count = 0
        self._sums: list[np.ndarray] = []

    def sweep(self, *, afresh: bool) -> float:
        chain = self.chain
        error = chain.sweep()
        own, sets = chain.users.groups[:2]
        prior = np.array([own.means, own.precisions])
        draw = [chain.users.profiles, chain.precisions, chain.items.profiles, sets.weights.T, prior]
        self._count = 1 if afresh else self._count + 1
        self._sums = [new.copy() if afresh else new + self._sums[place] for place, new in enumerate(draw)]
        return error

    def liking(self, scale: tuple[float, float, float, float], cut: float) -> Liking:
        *rows, set_weights, prior = (each / self._count for each in self._sums)
        users, precisions, items = (np.concatenate([each, each.mean(axis=0)[None]]) for each in rows)
        return Liking(users, precisions, items, set_weights, prior, scale, cut)


class Rounds:
    """The state of a fit. Run `validate`, then `sample`; `liking` is the model after each of their sweeps.

    The values of the ratings that `held` marks stay out of the chain until `sample`.
    """

    def __init__(self, feedback: Feedback, held: np.ndarray, r0: float) -> None:
        given = feedback.given
        mean = float(given.mean())
        spread = float(given.std()) or 1.0
        self._feedback = feedback
        _, self._users, self._items, _ = feedback.ratings
        self._held = held
        self._r0 = r0
        self._values = (given - mean) / spread
        self._scale = mean, spread, feedback.scale.low, feedback.scale.high
        below = self._values[given <= r0]
        above = self._values[given > r0]
        self._cut = float(below.max(initial=-(SUREST**3)) + above.min(initial=SUREST**3)) / 2
        self._calibration = NORMAL_SLOPE, 0.0
        self.sets = np.zeros(len(feedback.pairs.users), np.uint8)  # the round that trains on each pair
        self.n_rounds = 0

    def validate(self, n_factors: int, n_sweeps: int, most_rounds: int, seed: int) -> Iterator[Metrics]:
        length = stage_length(n_sweeps)
        pairs = self._feedback.pairs
        self._average = Average(Chain(self._feedback.seen, n_factors, seed))
        self._learn_from(~self._held)
        for sweep in range(length):
            error = self._average.sweep(afresh=sweep <= length // 2)
            yield self._metrics(BURN_IN, error)
        for round_ in range(1, most_rounds + 1 if self._held.any() else 0):
            picked = (self.sets == 0) & (self.liking.of_pairs(pairs.users, pairs.items)[1] > 0.5)
            if not picked.any():
                break
            # The chain without the picks runs on as well, or the picks would get credit for more burn-in.
            trial = deepcopy(self._average)
            trial.chain.users.add(self._feedback.matrix(pairs, picked))
            for sweep in range(length):
                error = self._average.sweep(afresh=sweep <= length // 3)
                trial.sweep(afresh=sweep <= length // 3)
                metrics = self._metrics(TRIAL, error)
                metrics["trial_rmse"] = self._validation_error(trial.liking(self._scale, self._cut))
                yield metrics
            if metrics["trial_rmse"] >= metrics["validation_rmse"]:
                break
            self._keep(trial)
            self.sets[picked] = round_
            self.n_rounds = round_
        self._calibrate()

    def sample(self, n_sweeps: int) -> Iterator[Metrics]:
        self._learn_from(slice(None))
        for sweep in range(n_sweeps):
            error = self._average.sweep(afresh=sweep <= n_sweeps // 20)  # it first takes in the held ratings
            yield self._metrics(SAMPLING, error)

    def _learn_from(self, kept: np.ndarray | slice) -> None:
        self._average.chain.learn_from(self._users[kept], self._items[kept], self._values[kept])

    def _keep(self, average: Average) -> None:
        self._average = average
        self.liking = replace(average.liking(self._scale, self._cut), calibration=self._calibration)

    def _metrics(self, stage: int, error: float) -> Metrics:
        self._keep(self._average)
        chain = self._average.chain
        draw = replace(self.liking, users=chain.users.profiles, items=chain.items.profiles)
        metrics = {
            "objective": error * self._scale[1],
            "stage": stage,
            "round": self.n_rounds,
            "draw": self._predicted(draw, [0]).item(),
            "mean_draw": self._predicted(self.liking, [0]).item(),
        }
        is_held = stage != SAMPLING and self._held.any()
        return metrics | ({"validation_rmse": self._validation_error(self.liking)} if is_held else {})

    def _predicted(self, liking: Liking, ratings: np.ndarray | list[int]) -> np.ndarray:
        return liking.of_pairs(self._users[ratings], self._items[ratings])[0]

    def _validation_error(self, liking: Liking) -> float:
        return rmse(self._predicted(liking, self._held) - self._feedback.given[self._held])

    def _calibrate(self) -> None:
        """A logistic regression of "above r0" on the margin, since ratings are not normal."""
        held = self._held
        viewers = self.liking.viewers(self._users[held])
        start = np.array(self._calibration)
        margins = self.liking.margins(viewers, self.liking.standard(viewers, self._items[held, None]))[:, 0]
        signs = np.where(self._feedback.given[held] > self._r0, 1.0, -1.0)

        def loss(line: np.ndarray) -> float:
            surprise = np.logaddexp(0, -signs * (line[0] * margins.astype(float) + line[1])).sum()
            return surprise + CALIBRATION_PRIOR / 2 * np.sum((line - start) ** 2)

        self._calibration = tuple(optimize.minimize(loss, start).x.tolist())
        self._keep(self._average)
