"""Chooses step size, λ, epochs, rounds and r0 on validation parts of the labelled ratings."""

import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tlcore.errors import InputError
from tlcore.methods.ranking.feedback import Feedback
from tlcore.methods.stl.training import Schedule, Training
from tlcore.progress import checkpoint, track

# Step size and λ. A longer step needs a stronger pull, so the two grow together.
CANDIDATES = ((0.005, 0.01), (0.01, 0.01), (0.02, 0.01), (0.02, 0.03), (0.03, 0.03), (0.045, 0.06))
EPOCHS_APART = 10  # between looks at the validation ratings
N_PARTS = 6
ENOUGH = 30_000  # validation ratings; on far fewer, chance outweighs what tells the candidates apart


def tune(
    feedback: Feedback, limits: Schedule, start: Callable[[Feedback, int], Training], seed: int
) -> Schedule:
    """Try CANDIDATES, then two neighbours of the best. `limits` has the most epochs and rounds allowed."""
    ratings = feedback.ratings
    scale = feedback.scale
    part_size = len(ratings.values) // N_PARTS
    if part_size < 10:
        raise InputError("There are too few ratings to spare some for tuning. Turn tuning off.", "tune")
    parts = np.random.default_rng(seed).permutation(len(ratings.values)) % N_PARTS
    n_parts = min(math.ceil(ENOUGH / part_size), N_PARTS)
    errors: dict[Schedule, dict[int, float]] = defaultdict(dict)

    def trial(schedule: Schedule) -> None:
        for part in range(n_parts):
            held = parts == part
            training = start(feedback.without(held), seed + 1 + part)  # one lucky order must not win all
            users = ratings.users[held]
            items = ratings.items[held]
            truth = scale.to_user(ratings.values[held])
            with suppress(InputError):  # a step size that diverges simply loses
                for round_, epoch, _ in training.epochs(schedule, EPOCHS_APART):
                    misses = scale.to_user(training.scores(users, items)) - truth
                    errors[replace(schedule, n_rounds=round_, n_epochs=epoch)][part] = np.mean(misses**2)
                    checkpoint()

    def best() -> Schedule:
        totals = {each: sum(found.values()) for each, found in errors.items() if len(found) == n_parts}
        return min(totals, key=totals.__getitem__, default=limits)

    for rate, reg in track(CANDIDATES, "tuning on validation ratings"):
        trial(replace(limits, learning_rate=rate, reg=reg))
    centre = replace(best(), n_epochs=limits.n_epochs, n_rounds=limits.n_rounds)
    spread = float(scale.to_user(ratings.values).std())
    for direction in track((-1, 1), "trying the best one's neighbours"):
        if limits.n_rounds:
            trial(replace(centre, r0=centre.r0 + direction * spread / 3))
        else:  # SVD++ has no r0, and spends the same effort on its step size
            trial(replace(centre, learning_rate=centre.learning_rate * 1.2**direction))
    return best()
