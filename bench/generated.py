"""Generated ratings and events of any size and shape, with planted tastes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

RANK = 8
NOISE = 0.6
Codes = NDArray[np.int32]


@dataclass(frozen=True)
class Generated:
    train: pd.DataFrame
    test: pd.DataFrame
    users: pd.DataFrame | None = None


def long_tailed(rng: np.random.Generator, size: int, n: int, spread: float) -> Codes:
    """n draws from `size` ids whose shares are log-normal."""
    shares = rng.lognormal(sigma=spread, size=size)
    draws = np.repeat(np.arange(size, dtype=np.int32), rng.multinomial(n, shares / shares.sum()))
    rng.shuffle(draws)
    return draws


def rate(rng: np.random.Generator, user: Codes, item: Codes, n: int) -> Generated:
    """Stars from 1 to 5 for n distinct pairs among those given, and for some others to test on."""
    n_items = int(item.max()) + 1
    cells = pd.unique(user.astype(np.int64) * n_items + item)[: n + 20_000]
    user, item = (part.astype(np.int32) for part in np.divmod(cells, n_items))
    score = 3.5 + NOISE * rng.standard_normal(len(user), np.float32)
    for k in range(RANK + 1):
        a, b = (rng.standard_normal(ids.max() + 1, np.float32)[ids] for ids in (user, item))
        score += 0.2 * a * b if k else 0.35 * (a + b)
    table = pd.DataFrame({"user": user, "item": item, "rating": score.round().clip(1, 5)}, copy=False)
    return Generated(table[:-20_000], table[-20_000:])


def even(n: int, n_users: int, n_items: int, seed: int = 0) -> Generated:
    rng = np.random.default_rng(seed)
    drawn = int(1.25 * n) + 20_000  # some pairs repeat
    return rate(rng, long_tailed(rng, n_users, drawn, 1.0), long_tailed(rng, n_items, drawn, 1.4), n)


def events(n: int, n_users: int, n_items: int) -> Generated:
    """Items come in groups of 500, and half of a user's events are in one group, by popularity."""
    rng, group, n_test = np.random.default_rng(0), 500, 20_000
    user, item = long_tailed(rng, n_users, n + n_test, 1.0), long_tailed(rng, n_items, n + n_test, 1.4)
    own = user[::2]
    item[::2] = own % (n_items // group) * group + long_tailed(rng, group, len(own), 1.4)
    table = pd.DataFrame({"user": user, "item": item}, copy=False)
    return Generated(table[:n], table[n:])


def heavy_user(n: int) -> Generated:
    """One user has rated 20,000 items."""
    rng = np.random.default_rng(0)
    drawn = int(1.25 * n)
    user = np.r_[np.zeros(20_000, np.int32), long_tailed(rng, n // 100, drawn, 1.0)]
    return rate(rng, user, np.r_[np.arange(20_000, dtype=np.int32), long_tailed(rng, 20_000, drawn, 1.4)], n)


def light_users(n: int) -> Generated:
    """Three ratings each."""
    rng = np.random.default_rng(0)
    user = np.r_[np.arange(n, dtype=np.int32) // 3, rng.integers(n // 3, size=20_000, dtype=np.int32)]
    return rate(rng, user, long_tailed(rng, 6000, len(user), 1.4), n)


def many_levels(n: int) -> Generated:
    """The users have a category with 5,000 levels."""
    data, rng = even(n, n // 100, n // 500), np.random.default_rng(1)
    town = np.char.add("town ", rng.integers(5000, size=n // 100).astype(str))
    return Generated(data.train, data.test, pd.DataFrame({"user": np.arange(n // 100), "town": town}))
