"""The default model on real sets: accuracy, honest intervals, and new ids."""

import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.baselines import BiasBaseline
from planted_factors import coverage, rmse

CONTEXT = {"context_cols": ["time", "location", "companion"]}


@cache
def read(folder):
    ratings = pd.read_csv(next(folder.glob("ratings.csv*")))
    tables = {f"{side}_features": folder / f"{side}s.csv" for side in ("user", "item")}
    features = {name: pd.read_csv(path) for name, path in tables.items() if path.exists()}
    return ratings[ratings["split"] == "train"], ratings[ratings["split"] == "test"], features


def error(train, test, features, **params):
    return rmse(FusedRecommender(**params).fit(train, **features).predict(test), test["rating"])


@pytest.fixture(scope="module")
def movies(data_folder):
    return read(data_folder / "ml-100k")


@pytest.fixture(scope="module")
def movie_model(movies):
    return FusedRecommender().fit(movies[0], **movies[2])


@pytest.mark.parametrize(
    ("name", "params", "target"),
    [
        ("ml-100k", {}, 0.880),
        ("ml-1m", {}, 0.830),
        ("jester", {}, 4.015),
        ("douban", {}, 0.725),
        ("coat", {}, 0.995),
        ("ml-100k", {"time_col": "timestamp"}, 0.870),
        ("depaul-movie", CONTEXT, 0.930),
    ],
)
def test_accuracy_and_intervals(data_folder, name, params, target):
    train, test, features = read(data_folder / name)
    mean, std = FusedRecommender(**params).fit(train, **features).predict(test, return_std=True)
    errors = mean - test["rating"]
    assert rmse(errors, 0) <= target
    assert 0.88 <= coverage(test["rating"], mean, std) <= 0.92
    assert np.mean(np.log(std) + (errors / std) ** 2 / 2) < np.log(rmse(errors, 0)) + 0.5


@pytest.mark.parametrize(("name", "best_peer"), [("ml-100k", 0.9137), ("douban", 0.7386)])
def test_a_quick_fit_beats_cmfrec_and_surprise(data_folder, name, best_peer):
    assert error(*read(data_folder / name), effort="quick") <= best_peer


def test_a_useless_feature_and_new_names_cost_little(movies, movie_model):
    train, test, features = movies
    rng = np.random.default_rng(0)
    usual = rmse(movie_model.predict(test), test["rating"])
    items = features["item_features"]
    shuffled = items.assign(useless=rng.permutation(items["year"]))
    assert error(train, test, features | {"item_features": shuffled}) < usual + 0.002

    names = rng.permutation(2000)

    def rename(table):
        return table.assign(**{side: names[table[side]] for side in ("user", "item") if side in table})

    renamed = {name: rename(table) for name, table in features.items()}
    assert error(rename(train), rename(test), renamed) == pytest.approx(usual, abs=0.002)


def test_folding_in_users_is_as_good_as_a_full_fit(movies, movie_model):
    train, test, features = movies
    new, test = train["user"] % 10 == 0, test[test["user"] % 10 == 0]
    model = FusedRecommender().fit(train[~new], **features)
    folded = rmse(model.predict(test, history=train[new]), test["rating"])
    assert folded < rmse(movie_model.predict(test), test["rating"]) + 0.01


def check_features_alone(ratings, side, features, largest_bias=0.03):
    """Leaves out each third of the ids in turn."""
    other = "item" if side == "user" else "user"
    errors = {"features": [], "no features": [], "shrunken mean": []}
    for fold in range(3):
        new = ratings[side] % 3 == fold
        train, test = ratings[~new], ratings[new]
        centre = train["rating"].mean()
        offsets = (train["rating"] - centre).groupby(train[other]).agg(["sum", "size"])
        baseline = centre + test[other].map(offsets["sum"] / (offsets["size"] + 5)).fillna(0)
        errors["shrunken mean"].append(baseline - test["rating"])
        for name, tables in (("features", features), ("no features", {})):
            errors[name].append(FusedRecommender().fit(train, **tables).predict(test) - test["rating"])
    errors = {name: np.concatenate(parts) for name, parts in errors.items()}
    assert abs(errors["features"].mean()) < largest_bias
    assert rmse(errors["features"], 0) < min(rmse(errors["no features"], 0), rmse(errors["shrunken mean"], 0))


@pytest.mark.parametrize("side", ["user", "item"])
def test_features_alone_predict_new_ids(movies, side):
    check_features_alone(movies[0], side, movies[2])


def test_features_alone_predict_new_items_in_a_long_tail(data_folder):
    folder = data_folder / "formats" / "ml-latest-small"
    names = {"userId": "user", "movieId": "item"}
    ratings, items = (
        pd.read_csv(folder / f"{name}.csv").rename(columns=names) for name in ("ratings", "movies")
    )
    # These new items are popular ones too, while the model expects some to be from the lower rated tail.
    check_features_alone(ratings, "item", {"item_features": items}, largest_bias=0.1)


@pytest.mark.parametrize(("name", "n_train"), [("ml-100k", 2000), ("coat", 2000), ("douban", 5000)])
def test_a_few_ratings_per_row_do_as_well_as_offsets_alone(data_folder, name, n_train):
    train, test, features = read(data_folder / name)
    train = train.sample(n_train, random_state=0)
    offsets = rmse(BiasBaseline().fit(train).predict(test), test["rating"])
    assert error(train, test, features) < 1.005 * offsets


COMODA = """
import re, sys, pandas as pd, fuserec
ratings, users, items = (pd.read_csv(f"{sys.argv[1]}/{name}.csv") for name in ("ratings", "users", "items"))
train, test = (ratings[ratings["split"] == part] for part in ("train", "test"))
model = fuserec.FusedRecommender(context_cols=list(ratings.columns[3:-1]))
model.fit(train, user_features=users, item_features=items)
print(fuserec.metrics.rmse(test["rating"], model.predict(test)))
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_many_features_and_contexts_fit_in_little_memory(data_folder):
    folder = data_folder / "ldos-comoda"
    run = subprocess.run([sys.executable, "-c", COMODA, folder], capture_output=True, text=True, check=True)
    with_context, peak_kilobytes = map(float, run.stdout.split())
    assert peak_kilobytes < 500_000
    assert with_context < 0.95 * error(*read(folder))


def test_the_star_wars_films_lead_the_default_graph(movie_model):
    first = movie_model.item_graph(2)
    assert {*first["item_a"], *first["item_b"]} == {50, 172, 181}
    assert (first["partial_correlation"] > 0).all()
