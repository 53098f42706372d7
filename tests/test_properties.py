"""What holds for any data and any options, on seeded random cases."""

import fuserec
import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def random_case(seed):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    n_users, n_items, n = pick(1, 3, 15, 60), pick(1, 4, 12, 40), pick(5, 60, 400)
    user, item = rng.integers(n_users, size=n), (n_items * rng.random(n) ** 2).astype(int)
    rating = rng.normal(size=n_users)[user] + rng.normal(size=n_items)[item] + rng.normal(size=n)
    ratings = pd.DataFrame(
        {"user": user, "item": item, "rating": pick(rating, rating.round(), 1e4 * rating + 1e6)}
    )
    ratings["when"] = np.where(rng.random(n) < 0.1, np.nan, rng.integers(50, size=n))
    ratings["place"] = rng.choice(["home", "out", None], n)
    users = pd.DataFrame({"user": range(n_users + 2), "age": rng.normal(size=n_users + 2)})
    items = pd.DataFrame({"item": range(n_items), "tags": rng.choice(["a|b", "b", "c|a", None], n_items)})
    params = {
        "n_factors": pick(0, 0, "auto", 1, 5),
        "precision": pick("full", "full", "diagonal", "identity"),
        "penalty": pick("l1", "tlp"),
        "criterion": pick("rmse", "likelihood"),
        "effort": pick("normal", "normal", "quick"),
        "standardize": pick(True, True, False),
        "precision_prior": pick("auto", "auto", 0, 1),
        "time_col": pick(None, "when"),
        "context_cols": pick(None, None, ["place"]),
        "max_iter": 25,
        "random_state": seed,
    }
    for name in ("user_fusion", "item_fusion", "precision_fusion", "sparsity"):
        params[name] = pick("auto", "auto", 0, 0.01, 1, 1e9)
    return ratings, {"user_features": pick(None, users), "item_features": pick(None, items)}, params


@pytest.mark.parametrize("seed", range(60))
def test_any_fit_is_sound(seed, tmp_path):
    ratings, features, params = random_case(seed)
    model = FusedRecommender(**params, rating_range=None).fit(ratings, **features)
    pairs = ratings.assign(item=np.roll(ratings["item"], 1))
    mean, std = model.predict(pairs, return_std=True)
    assert np.isfinite(mean).all() and np.isfinite(std).all() and (std > 0).all()

    history = np.array(model.summary_.history)
    if model.summary_.has_fused_model:
        assert np.all(np.diff(history) <= 1e-9 * (np.abs(history[:-1]) + len(ratings)))
    else:
        assert model.summary_.objective == history.min()
    for user in ratings["user"].unique()[:10]:
        np.linalg.cholesky(model.user_precision(user))  # raises unless positive definite

    user, item = pairs["user"].iloc[0], pairs["item"].iloc[0]
    explained = model.explain(user, item)["contribution"].sum()
    assert explained == pytest.approx(model.predict([(user, item)])[0], rel=1e-6, abs=1e-6 * std[0])

    model.save(tmp_path / "model")
    np.testing.assert_array_equal(
        fuserec.load(tmp_path / "model").predict(pairs, return_std=True), (mean, std)
    )

    folded = model.predict(
        pairs, return_std=True, history=pairs.head(20).assign(user=[user, "new"][seed % 2])
    )
    assert np.isfinite(folded).all() and (folded[1] > 0).all()


@pytest.mark.parametrize("n_factors", [0, "auto"])
@pytest.mark.parametrize(("scale", "shift"), [(1000, 0), (0.001, 0), (1, 500)])
def test_units_do_not_matter(n_factors, scale, shift):
    data = fuserec.datasets.make_planted(random_state=0, n_users=80, n_items=60, noise=2.0)
    pairs = data.ratings.assign(item=np.roll(data.ratings["item"], 7))

    def predict(ratings, users):
        model = FusedRecommender(n_factors).fit(ratings, user_features=users, item_features=data.items)
        return np.array(model.predict(pairs, return_std=True))

    mean, std = expected = predict(data.ratings, data.users)
    rescaled = predict(data.ratings.assign(rating=scale * data.ratings["rating"] + shift), data.users)
    np.testing.assert_allclose([(rescaled[0] - shift) / scale, rescaled[1] / scale], [mean, std], atol=1e-3)
    other_units = data.users.assign(x1=scale * data.users["x1"] + shift)
    np.testing.assert_allclose(predict(data.ratings, other_units), expected, atol=1e-3)
