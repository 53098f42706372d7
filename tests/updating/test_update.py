"""An update does what a refit would, to within a little."""

import fuserec
import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.datasets import make_films
from models import archived
from planted_factors import coverage, low_rank, rmse, split

FILMS = make_films(300)


def in_batches(table, n):
    return [table.iloc[rows] for rows in np.array_split(np.arange(len(table)), n)]


def everybody_on(item):
    return FILMS.users[["user"]].assign(item=item)


@pytest.fixture
def model():
    return FusedRecommender().fit(FILMS.ratings, item_features=FILMS.items)


def test_updates_recover_most_of_what_a_refit_gains():
    train, test = split(low_rank())
    late = (train["user"] < 15) | (train["item"] < 10) | (np.arange(len(train)) % 10 == 0)
    model = FusedRecommender().fit(train[~late])
    stale = rmse(model.predict(test), test["truth"])
    for batch in in_batches(train[late], 10):
        assert model.update(batch) is model
    mean, std = model.predict(test, return_std=True)
    fresh = rmse(FusedRecommender().fit(train).predict(test), test["truth"])
    assert rmse(mean, test["truth"]) - fresh < 0.1 * (stale - fresh)
    assert 0.86 < coverage(test["rating"], mean, std) < 0.94
    assert model.summary_.n_ratings == len(train) and model.known(test).all(axis=None)


@pytest.mark.parametrize("raters", [np.arange(1000, 1300), FILMS.users["user"]], ids=["new", "known"])
def test_a_wave_of_bad_ratings_moves_the_item_as_far_as_a_refit(model, raters):
    item = FILMS.ratings.query("rating == 5")["item"].mode()[0]
    wave = pd.DataFrame({"user": raters, "item": item, "rating": 1})
    # A refit takes so many newcomers with one bad rating each for a kind of user, whom a stranger resembles.
    pairs = pd.DataFrame({"user": np.where(raters < 1000, raters, -1), "item": item})
    before, for_known = model.predict(pairs).mean(), model.predict(everybody_on(item)).mean()
    after = model.update(wave).predict(pairs).mean()
    assert model.predict(everybody_on(item)).mean() < for_known - (1 if raters.max() < 1000 else 0.5)
    refit = FusedRecommender().fit(model.training_ratings(), item_features=FILMS.items)
    drop = before - refit.predict(pairs).mean()
    assert drop > 0.5 and before - after == pytest.approx(drop, rel=0.5)


def test_a_rating_replaces_the_old_one_and_takes_back_its_pull(model):
    own = FILMS.ratings.query("user == 7")
    pairs = FILMS.items[["item"]].assign(user=7)
    before = model.predict(pairs)
    model.update(own.assign(rating=6 - own["rating"]))
    held = model.training_ratings().query("user == 7")
    assert held["rating"].tolist() == (6 - own["rating"]).tolist()
    moved = rmse(model.predict(pairs), before)
    assert moved > 0.3 and rmse(model.update(own).predict(pairs), before) < 0.4 * moved


def test_with_times_the_latest_rating_counts_and_one_without_a_time_is_the_latest():
    model = FusedRecommender(time_col="timestamp").fit(FILMS.ratings)
    row = FILMS.ratings.query("rating == 5").head(1)

    def rating_after(batch):
        return model.update(batch).training_ratings().merge(row[["user", "item"]])["rating"].tolist()

    assert rating_after(row.assign(rating=1, timestamp=row["timestamp"] - 1)) == [5]
    assert rating_after(row.assign(rating=2, timestamp=row["timestamp"] + 1)) == [2]
    assert rating_after(row.assign(rating=3).drop(columns="timestamp")) == [3]


def test_features_of_new_items_do_what_they_do_in_a_call_and_can_be_changed(model):
    film = pd.DataFrame({"item": ["new"], "title": ["Fresh"], "year": [1971], "genres": ["Drama"]})
    expected = model.predict(everybody_on("new"), item_features=film)
    first = model.update(item_features=film).predict(everybody_on("new"))
    np.testing.assert_allclose(first, expected, atol=1e-5)
    changed = film.assign(year=2020, title="Remade")
    assert rmse(model.update(item_features=changed).predict(everybody_on("new")), first) > 0.01
    assert model.recommend(1, candidates=["new"])["title"].tolist() == ["Remade"]
    np.testing.assert_allclose(
        model.update(item_features=film).predict(everybody_on("new")), first, atol=1e-5
    )
    with pytest.raises(ValueError, match=r"lack 'genres'.* would lose"):
        model.update(item_features=film.drop(columns="genres"))


def test_links_follow():
    ratings = low_rank(1500, 30, 25_000, noise=0.6)
    model = FusedRecommender().fit(ratings)
    rng = np.random.default_rng(0)
    shared = rng.normal(size=1500)
    twins = [pd.DataFrame({"user": range(1500), "item": item, "rating": shared}) for item in (100, 101)]
    model.update(pd.concat(twins).assign(rating=lambda rows: rows["rating"] + rng.normal(0, 0.5, 3000)))
    strongest = model.item_graph(1).iloc[0]
    assert {strongest["item_a"], strongest["item_b"]} == {100, 101}


def test_links_stay_while_their_items_hardly_grow_and_new_items_link_to_old_ones():
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(2, 1500))

    def twin(item, family):
        return pd.DataFrame(
            {"user": range(1500), "item": item, "rating": shared[family] + rng.normal(0, 0.5, 1500)}
        )

    def gain(model, rows):
        """What the links add for held-out ratings."""
        without = model.predict(rows, conditional=False)
        return rmse(without, rows["rating"]) - rmse(model.predict(rows), rows["rating"])

    old, new = twin(101, 0), twin(103, 1)
    rows = pd.concat([low_rank(1500, 30, 25_000, noise=0.6), twin(100, 0), old[:1200], twin(102, 1)])
    model = FusedRecommender(n_factors=1).fit(rows).update(pd.concat([old[1200:1205], new[:1200]]))
    refit = FusedRecommender(n_factors=1).fit(model.training_ratings())
    for held_out in (old[1205:], new[1200:]):
        assert gain(model, held_out) == pytest.approx(gain(refit, held_out), rel=0.25)
        assert gain(model, held_out) > 0.1


def test_lists_and_trends_follow_events():
    events = FILMS.ratings.drop(columns="rating")
    model = FusedRecommender(time_col="timestamp").fit(events=events)
    now = events["timestamp"].max()
    model.update(
        events=pd.DataFrame({"user": range(1, 251), "item": "hit", "timestamp": now + np.arange(250)})
    )
    assert "hit" in model.recommend("stranger", n=3)["item"].tolist()
    assert "hit" in model.recommend(300)["item"].tolist()
    assert "hit" not in model.recommend(1, n=500)["item"].tolist()
    with pytest.raises(ValueError, match="fitted on events alone"):
        model.update(FILMS.ratings.head())


def test_a_rating_in_another_context_is_added_and_a_new_context_is_named():
    ratings = FILMS.ratings.assign(company=np.where(FILMS.ratings["timestamp"] % 2, "family", "alone"))
    model = FusedRecommender(context_cols=["company"]).fit(ratings)
    rows = ratings.query("company == 'alone'").head(50)
    assert model.update(rows.assign(company="family")).summary_.n_ratings == len(ratings) + 50
    with pytest.warns(UserWarning, match="Unknown values of 'company'.*'dog'"):
        model.update(rows.assign(company="dog"))


def test_a_large_batch_is_fitted_afresh():
    train, test = split(low_rank())
    model = FusedRecommender().fit(train[:500]).update(train[500:])
    fresh = FusedRecommender().fit(train)
    assert rmse(model.predict(test), test["truth"]) < 1.05 * rmse(fresh.predict(test), test["truth"])


def test_the_thesis_model_reaches_the_optimum_of_a_refit():
    ratings = low_rank(60, 30, 1200).sort_values("user")
    params = {"n_factors": 0, "precision": "identity", "user_fusion": 0.1, "item_fusion": 0.1, "tol": 1e-6}
    params["standardize"] = False
    updated = FusedRecommender(**params).fit(ratings[:1050]).update(ratings[1050:])
    fresh = FusedRecommender(**params).fit(ratings)
    np.testing.assert_allclose(updated.predict(ratings), fresh.predict(ratings), atol=1e-3)


@pytest.mark.parametrize("path", sorted(archived.FOLDER.glob("*.fuserec")), ids=lambda path: path.stem)
def test_an_archived_model_takes_a_batch_and_saves(path, tmp_path):
    model = fuserec.load(path)
    n_ratings, n_factors = model.summary_.n_ratings, model.params_["n_factors"]
    users = np.arange(100, 130)
    batch = pd.DataFrame({"user": np.r_[users, users], "item": np.repeat(["good", "bad"], 30), "time": 101.0})
    batch["rating"] = np.repeat([5, 1], 30)
    model.update(batch, events=[(900, "good")], user_features=pd.DataFrame({"user": [900], "age": [25]}))
    assert (model.summary_.n_ratings, model.params_["n_factors"]) == (n_ratings + 60, n_factors)
    good, bad = model.predict([(900, "good"), (900, "bad")])
    assert good > bad + 1
    model.save(tmp_path / "model")
    pd.testing.assert_frame_equal(archived.answers(fuserec.load(tmp_path / "model")), archived.answers(model))
