"""Every kind of feature, against the planted truth about items that nobody has rated."""

import fuserec
import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender

N_ITEMS, N_NEW, NOISE = 1500, 300, 0.5


def rate(quality, seed=1):
    """Ratings of the known items, and of the new ones."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"user": np.repeat(np.arange(400), 30), "item": rng.integers(N_ITEMS, size=12000)})
    rows = rows.drop_duplicates()
    rows["rating"] = 3 + quality[rows["item"]] + NOISE * rng.normal(size=len(rows))
    return rows[rows["item"] >= N_NEW], rows[rows["item"] < N_NEW]


def fit(ratings, items, **params):
    return FusedRecommender(**params).fit(ratings, item_features=pd.DataFrame(items).rename_axis("item"))


def scores(model, rows):
    mean, std = model.predict(rows, return_std=True)
    error = rows["rating"].to_numpy() - mean
    return np.sqrt(np.mean(error**2)), np.mean(np.abs(error) < 1.645 * std)


def junk(rng):
    return [" ".join(f"w{k}" for k in rng.integers(2000, size=12)) for _ in range(N_ITEMS)]


@pytest.fixture(scope="module")
def books():
    rng = np.random.default_rng(0)
    author = rng.integers(200, size=N_ITEMS)
    items = pd.DataFrame({"author_id": author, "blurb": junk(rng)}).rename_axis("item")
    train, new = rate(0.7 * rng.normal(size=200)[author])
    return train, new, items, fit(train, items)


def test_every_level_counts_and_a_useless_column_does_not(books):
    train, new, items, model = books
    by_author = train["rating"].groupby(items["author_id"][train["item"]].to_numpy()).mean()
    plain = items["author_id"][new["item"]].map(by_author).fillna(3).to_numpy()
    rmse, coverage = scores(model, new)
    assert rmse < 1.02 * np.sqrt(np.mean((new["rating"] - plain) ** 2))
    assert 0.86 < coverage < 0.94
    assert rmse == pytest.approx(scores(fit(train, items[["author_id"]]), new)[0], rel=0.01)


def test_new_items_may_come_with_the_call_and_after_loading(books, tmp_path):
    train, new, items, model = books
    fit(train.sample(frac=1, random_state=0), items[N_NEW:][::-1], n_jobs=1).save(tmp_path / "model")
    later = fuserec.load(tmp_path / "model").predict(new, item_features=items[:N_NEW])
    np.testing.assert_allclose(later, model.predict(new), atol=1e-4)


@pytest.mark.parametrize("side", ["item", "user"])
def test_an_update_carries_sparse_features(books, side, tmp_path):
    train, new, items, _ = books
    swap = {"user": "item", "item": "user"} if side == "user" else {}
    train, new, table = train.rename(columns=swap), new.rename(columns=swap), items.rename_axis(side)
    features, late = f"{side}_features", np.arange(len(train)) % 20 == 0
    model = FusedRecommender().fit(train[~late], **{features: table[N_NEW:]}).update(train[late])
    in_a_call = model.predict(new, **{features: table[:N_NEW]})
    model.update(**{features: table[:N_NEW]}).save(tmp_path / "model")
    model = fuserec.load(tmp_path / "model")
    np.testing.assert_allclose(model.predict(new), in_a_call, atol=1e-4)
    assert scores(model, new)[0] < 0.62 and new["rating"].std() > 0.8
    first, rest = new.groupby(side).head(1), new[new.duplicated(side)]
    assert scores(model.update(first), rest)[0] < 0.62
    wrong_authors = table[:N_NEW].assign(author_id=table["author_id"].to_numpy()[-N_NEW:])
    assert scores(model.update(**{features: wrong_authors}), rest)[0] > 0.75


def test_users_have_sparse_features_too(books):
    train, new, items, _ = books
    swap = {"user": "item", "item": "user"}
    train, new = train.rename(columns=swap), new.rename(columns=swap)
    model = FusedRecommender().fit(train, user_features=items.rename_axis("user"))
    assert scores(model, new)[0] < 0.6
    history, rest = new.groupby("user").head(1), new[new.duplicated("user")]
    assert np.std(rest["rating"] - model.predict(rest, history=history)) < 0.6


def test_words_predict_new_items():
    rng = np.random.default_rng(0)
    words = rng.integers(150, size=(N_ITEMS, 8))
    train, new = rate(0.25 * rng.normal(size=150)[words].sum(axis=1))
    model = fit(train, {"plot": [" ".join(f"w{k}" for k in row) for row in words]})
    rmse, coverage = scores(model, new)
    assert rmse < 0.58 and new["rating"].std() > 0.8 and 0.86 < coverage < 0.94


def test_neither_a_wild_value_nor_a_column_of_vectors_changes_the_result():
    values = np.random.default_rng(0).normal(size=(N_ITEMS, 3))
    train, new = rate(values @ [0.5, -0.3, 0.2])
    clean = fit(train, values).predict(new)
    np.testing.assert_array_equal(fit(train, {"embedding": list(values)}).predict(new), clean)
    values[1000, 0] = 99999
    with pytest.warns(UserWarning, match="'0' have values far beyond"):
        assert np.std(fit(train, values).predict(new) - clean) < 0.02


def test_an_embedding_finds_similar_items():
    rng = np.random.default_rng(0)
    topic = np.arange(N_ITEMS) % 30
    vectors = rng.normal(size=(30, 100))[topic] + 0.5 * rng.normal(size=(N_ITEMS, 100))
    items = pd.DataFrame({"item": range(N_ITEMS), "embedding": list(vectors)})
    model = FusedRecommender(effort="quick").fit(events=rate(topic)[0], item_features=items)
    similar = model.similar_items(range(20), n=5)
    assert np.mean(topic[similar["item"]] == topic[similar["similar_item"]]) > 0.95


def test_the_model_tells_what_it_made_of_each_column(books, tmp_path):
    train, _, items, _ = books
    items = items.assign(url=[f"page/{k}" for k in range(N_ITEMS)], shelf=items.index % 3, cost=1.5)
    kinds = {"Shelf": "category", "cost": "ignore"}
    with pytest.warns(UserWarning, match="columns 'url' are not used"):
        fit(train, items, feature_kinds=kinds, effort="quick").save(tmp_path / "model")
    model = fuserec.load(tmp_path / "model")
    table = model.features_.set_index("column")
    assert table["kind"].tolist() == ["category", "text", "category", "category", "ignore"]
    assert table["used"].tolist() == [True, True, False, True, False]
    assert table["n_sparse"]["author_id"] == items["author_id"][train["item"]].nunique()
    assert model.feature_kinds == kinds
    for wrong, message in (({"shelf": "colour"}, "choose from"), ({"rack": "text"}, "names 'rack'")):
        with pytest.raises(ValueError, match=message):
            fit(train, items, feature_kinds=wrong)


def test_plots_lower_the_error_for_new_films(data_folder):
    folder = data_folder / "ml-1m"
    rows = pd.read_csv(folder / "ratings.csv.gz").query("user <= 1000 and split == 'train'")
    items = pd.read_csv(folder / "items.csv", index_col="item")
    plots = items.join(pd.read_csv(folder / "plots.csv.gz", index_col="item"))
    is_new = rows["item"] % 7 == 0
    without, with_plots = (
        scores(fit(rows[~is_new], table, effort="quick"), rows[is_new])[0] for table in (items, plots)
    )
    assert with_plots < without - 0.005
