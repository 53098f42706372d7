import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.metrics import interval_coverage, rmse


@pytest.mark.parametrize(
    ("params", "target"),
    [({"precision": "identity"}, 0.925), ({}, 0.918), ({"penalty": "tlp"}, 0.918)],
    ids=["s-L1", "g-L1", "g-TLP"],
)
def test_self_tuned_accuracy(data_folder, params, target):
    ratings, users, items, titles = (
        pd.read_csv(data_folder / "ml-100k" / f"{name}.csv")
        for name in ("ratings", "users", "items", "titles")
    )
    train, test = ratings.query("split == 'train'"), ratings.query("split == 'test'")
    model = FusedRecommender(n_factors=0, **params).fit(
        train, user_features=users, item_features=items.merge(titles)
    )
    mean, std = model.predict(test, return_std=True)
    assert model.summary_.converged
    assert rmse(test["rating"], mean) <= target
    assert 0.88 <= interval_coverage(test["rating"], mean, std) <= 0.92
    assert std.min() > 0.4 * np.median(std)  # no variance has collapsed
    if "precision" not in params:
        first = model.item_graph(1).iloc[0]
        trilogy = ("Star Wars", "Empire Strikes Back", "Return of the Jedi")
        assert first["label_a"].startswith(trilogy) and first["label_b"].startswith(trilogy)
