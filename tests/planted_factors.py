"""Ratings with known latent structure."""

import numpy as np
import pandas as pd


def low_rank(n_users=300, n_items=200, n_ratings=15_000, rank=3, noise=0.3, seed=0):
    """Columns user, item, rating and truth, in random order. The truth has variance 1, or 0 at rank 0."""
    rng = np.random.default_rng(seed)
    user, item = np.divmod(rng.choice(n_users * n_items, n_ratings, replace=False), n_items)
    users, items = rng.normal(size=(n_users, rank)), rng.normal(size=(n_items, rank))
    truth = (users[user] * items[item]).sum(1) / np.sqrt(max(rank, 1))
    rating = truth + noise * rng.normal(size=n_ratings)
    return pd.DataFrame({"user": user, "item": item, "rating": rating, "truth": truth})


def split(ratings):
    cut = len(ratings) * 4 // 5
    return ratings[:cut], ratings[cut:]


def rmse(a, b):
    return float(np.sqrt(np.mean((np.asarray(a) - np.asarray(b)) ** 2)))


def coverage(rating, mean, std):
    return float(np.mean(np.abs(rating - mean) < 1.6449 * std))
