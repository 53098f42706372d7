"""Writes the archived models of the present format version, each with its predictions.

    python tests/models/archived.py

Run it once for each new format version, and never change the files of a released one.
"""

from pathlib import Path

import fuserec
import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent
N_USERS, N_ITEMS, N_RATINGS = 30, 16, 330
WEIGHTS = {"user_fusion": 0.02, "item_fusion": 0.02, "sparsity": 0.01, "precision_fusion": 0.002}
RECIPES = {
    "factors": {"n_factors": 3, "time_col": "time"},
    "context": {"n_factors": 2, "time_col": "time", "context_cols": ["company"]},
    "thesis": {"n_factors": 0, **WEIGHTS},  # so weak a fusion leaves users their own precision values
}


def tables(name):
    """Ratings, user features and item features. Users have integer ids, and items text."""
    rng = np.random.default_rng(list(RECIPES).index(name))
    cells = rng.choice(N_USERS * N_ITEMS, N_RATINGS, replace=name == "context")
    user, item = np.divmod(cells, N_ITEMS)
    time = rng.uniform(0, 100, N_RATINGS)
    company = rng.choice(["alone", "friends", None], N_RATINGS)
    taste = (rng.normal(size=(N_USERS, 2))[user] * rng.normal(size=(N_ITEMS, 2))[item]).sum(axis=1)
    mood = np.sin(time / 15 + user)
    value = 3 + 0.5 * taste + mood + 0.5 * (company == "alone") + rng.normal(0, 0.4, N_RATINGS)
    item_ids = np.array(["007", "NA", "Amélie", "千と千尋", *(f"film {k}" for k in range(N_ITEMS - 3))])
    ratings = pd.DataFrame({"user": 100 + user, "item": item_ids[item], "time": time, "company": company})
    ratings["rating"] = value if name == "thesis" else np.clip(np.round(value), 1, 5)
    users = pd.DataFrame({"user": 100 + np.arange(N_USERS), "age": rng.integers(18, 70, N_USERS)})
    genres = rng.choice(["drama", "comedy", "drama|comedy"], len(item_ids))
    items = pd.DataFrame({"item": item_ids, "title": np.char.upper(item_ids), "genres": genres})
    return ratings, users, items


def fit(name, **changes):
    ratings, users, items = tables(name)
    model = fuserec.FusedRecommender(**RECIPES[name] | changes)
    return model.fit(ratings, user_features=users, item_features=items)


def questions():
    """Pairs of known ids, of a new user, of an item known by its features alone, and of unknown ids."""
    users, items = [100, 101, 117, 900, 999], ["007", "千と千尋", "film 3", f"film {N_ITEMS - 4}", "unknown"]
    pairs = pd.MultiIndex.from_product([users, items], names=["user", "item"]).to_frame(index=False)
    return pairs.assign(time=4.0 * pairs.index, company=np.resize(["alone", "friends", "new"], len(pairs)))


def answers(model):
    history = pd.DataFrame({"user": [900, 900, 101], "item": ["NA", "film 1", "film 2"], "rating": [5, 1, 4]})
    newcomer = pd.DataFrame({"user": [900], "age": [25]})
    mean, std = model.predict(questions(), return_std=True)
    return pd.DataFrame(
        {
            "prediction": mean,
            "std": std,
            "unconditional": model.predict(questions(), conditional=False),
            "with_history": model.predict(questions(), history=history, user_features=newcomer),
        }
    )


def main():
    for name in RECIPES:
        model, path = fit(name), FOLDER / f"v{fuserec._core.FORMAT_VERSION}-{name}.fuserec"
        model.save(path)
        pd.concat([questions(), answers(model)], axis=1).to_csv(path.with_suffix(".csv"), index=False)


if __name__ == "__main__":
    main()
