"""Synthetic film ratings by viewers with known tastes: each loves one genre and dislikes another."""

from itertools import product

import numpy as np
import pandas as pd

from tlcore.data.ratings import RatingSet
from tlcore.parameters import Parameter

SYNTHETIC_RATINGS_PARAMETERS = {
    "n_users": Parameter("Viewers", "How many viewers rate films.", int, 20, 20_000, 500),
    "per_user": Parameter("Ratings a viewer", "Before the split hides some.", int, 5, 200, 5),
    "noise": Parameter(
        "Noise", "The spread of ratings around a viewer's true taste, in stars.", float, 0, 3, 0.1
    ),
    "fame": Parameter(
        "Fame", "How unequally the films are watched. At 0 there are no hits.", float, 0, 5, 0.25
    ),
}
GENRES = {
    "western": "Sheriff Canyon Outlaw Saloon Stagecoach",
    "sci-fi": "Starship Android Galaxy Portal Orbit",
    "romance": "Kiss Wedding Promise Serenade Valentine",
    "horror": "Crypt Phantom Curse Nightmare Asylum",
    "crime": "Heist Detective Alibi Witness Ransom",
}
ADJECTIVES = "Last Silent Golden Lost Midnight Broken Distant Secret Crimson Endless"
WATCH_ODDS = 4.0  # of a film of the loved genre, against any other


def make_ratings(
    *, n_users: int = 1500, per_user: int = 40, noise: float = 0.5, fame: float = 0.0, seed: int = 0
) -> RatingSet:
    random = np.random.default_rng(seed)
    genres = list(GENRES)
    films = [
        f"{adjective} {noun} ({genre})"
        for genre, nouns in GENRES.items()
        for adjective, noun in product(ADJECTIVES.split(), nouns.split())
    ]
    film_genres = np.arange(len(films)) * len(genres) // len(films)  # each genre has as many
    loved = random.integers(len(genres), size=n_users)
    disliked = (loved + random.integers(1, len(genres), size=n_users)) % len(genres)
    taste = (film_genres == loved[:, None]).astype(float) - (film_genres == disliked[:, None])

    # Gumbel noise turns odds into a draw without replacement.
    appeal = np.log(WATCH_ODDS) * (taste > 0) + random.gumbel(size=taste.shape)
    # Fame has its own generator, so that the rest is drawn alike.
    appeal += np.random.default_rng([seed, 1]).normal(0, fame, len(films))
    users = np.repeat(np.arange(n_users), per_user)
    items = np.argsort(-appeal, axis=1)[:, :per_user].ravel()
    biases = random.normal(0, 0.25, n_users)[users] + random.normal(0, 0.3, len(films))[items]
    stars = 2.8 + biases + 1.4 * taste[users, items] + random.normal(0, noise, len(users))
    names = np.array(
        [f"viewer {n + 1} (loves {genres[loved[n]]}, dislikes {genres[disliked[n]]})" for n in range(n_users)]
    )
    ratings = pd.DataFrame(
        {"user": names[users], "item": items + 1, "rating": np.clip(np.round(2 * stars) / 2, 0.5, 5)}
    )
    return RatingSet("Synthetic ratings", ratings, titles=dict(enumerate(films, start=1)), synthetic=True)
