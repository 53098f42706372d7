"""Made-up films and viewers, with the patterns that real ratings have."""

import numpy as np
import pandas as pd

from fuserec.files.movielens import MovieLens

_GENRES = {
    "Action": ("Chase", "Strike", "Heist", "Siege"),
    "Comedy": ("Picnic", "Mix-Up", "Lodger", "Holiday"),
    "Drama": ("Harvest", "Verdict", "Promise", "Inheritance"),
    "Horror": ("Cellar", "Whisper", "Crypt", "Seance"),
    "Romance": ("Waltz", "Letter", "Summer", "Serenade"),
    "Sci-Fi": ("Orbit", "Signal", "Android", "Nebula"),
}
_ADJECTIVES = ("Last", "Silent", "Crimson", "Midnight", "Broken", "Golden", "Distant", "Second")
# Four audiences, and the stars that each adds for a genre.
_AUDIENCES = np.array(
    [
        [0.7, 0.0, -0.4, 0.1, -0.6, 0.6],
        [-0.5, 0.5, 0.1, -0.7, 0.8, -0.3],
        [-0.4, -0.5, 0.9, -0.2, 0.1, 0.0],
        [0.1, 0.3, -0.4, 1.0, -0.5, -0.2],
    ]
)
_N_SEQUELS = 8
_YEAR_2024, _DAY = 1_704_067_200, 86_400


def make_films(n_users: int = 500, *, random_state: int | np.random.Generator | None = 0) -> MovieLens:
    """Ratings of 200 invented films from 1 to 5 stars, laid out as `load_movielens` gives them.

    Viewers belong to four audiences, choose films that they expect to like, and have tastes that no feature
    shows. Older viewers prefer older films. A viewer's surprise at a film carries over to its sequel.
    """
    rng = np.random.default_rng(random_state)
    names = [(f"The {first} {last}", k) for k, lasts in enumerate(_GENRES.values()) for last in lasts
             for first in _ADJECTIVES]  # fmt: skip
    names = [names[k] for k in rng.permutation(len(names))]
    names += [(f"{title} II", genre) for title, genre in names[:_N_SEQUELS]]
    n_items = len(names)
    original = np.arange(n_items) % (n_items - _N_SEQUELS)  # a sequel's first part, or else the film itself
    in_series = original < _N_SEQUELS

    flags = (rng.random((n_items, len(_GENRES))) < 0.1)[original]
    flags[np.arange(n_items), [genre for _, genre in names]] = True
    year = rng.integers(1970, 2021, n_items)[original] + 3 * (original != np.arange(n_items))
    age = rng.integers(16, 75, n_users)

    taste = _AUDIENCES[rng.integers(len(_AUDIENCES), size=n_users)] @ flags.T
    taste += 0.2 * rng.normal(size=(n_users, 3)) @ rng.normal(size=(3, n_items))[:, original]
    taste -= np.outer(age - 45, year - 1995) / 1500
    quality = 0.4 * rng.normal(size=n_items)
    own, carried = rng.normal(size=(2, n_users, n_items))
    surprise = np.where(in_series, 0.4 * own + 0.6 * carried[:, original], 0.55 * own)
    stars = 3.2 + 0.35 * rng.normal(size=(n_users, 1)) + quality + taste + surprise

    appeal = np.exp(taste + quality + 0.5 * rng.normal(size=n_items) + 1.3 * in_series)
    chance = appeal / appeal.sum(axis=1, keepdims=True) * rng.lognormal(3.7, 0.5, (n_users, 1))
    user, item = np.nonzero(rng.random(chance.shape) < chance)
    joined = rng.integers(300 * _DAY, size=n_users)
    ratings = {
        "user": user + 1,
        "item": item + 1,
        "rating": np.clip(np.round(stars[user, item]), 1, 5),
        "timestamp": _YEAR_2024 + joined[user] + rng.integers(200 * _DAY, size=len(user)),
    }
    items = {
        "item": np.arange(n_items) + 1,
        "title": [title for title, _ in names],
        "year": year,
        "genres": ["|".join(np.array(list(_GENRES))[row]) for row in flags],
    }
    users = {"user": np.arange(n_users) + 1, "age": age}
    return MovieLens(pd.DataFrame(ratings), pd.DataFrame(users), pd.DataFrame(items))
