"""Input in a shape that a user may well try: it gives the right result, or an error that names the cause."""

import fuserec
import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.datasets import make_films
from fuserec.insight import precision
from fuserec.metrics import interval_coverage
from sklearn.metrics import adjusted_rand_score

RATINGS, _, ITEMS = make_films(n_users=60)


def quick(*args, **features):
    return FusedRecommender(effort="quick").fit(*args, **features)


@pytest.fixture(scope="module")
def model():
    return quick(RATINGS, item_features=ITEMS)


@pytest.mark.parametrize("n_columns", [3, 4])
def test_an_array_of_rows_is_not_taken_for_a_matrix(model, n_columns):
    with pytest.raises(ValueError, match="looks like rows"):
        quick(RATINGS.to_numpy()[:, :n_columns])
    with pytest.raises(ValueError, match="looks like rows"):
        model.predict([(777, 3)], history=np.array([[777, 1, 5, 0], [777, 2, 5, 0]])[:, :n_columns])


@pytest.mark.parametrize(
    "reshape",
    [lambda r: r.pivot(index="user", columns="item", values="rating"), lambda r: r.itertuples(index=False)],
)
def test_other_layouts_give_the_same_model(model, reshape):
    other = quick(reshape(RATINGS), item_features=ITEMS)
    np.testing.assert_array_equal(other.predict(RATINGS), model.predict(RATINGS))
    assert other.score(reshape(RATINGS)) == pytest.approx(model.score(RATINGS))


def test_pairs_in_other_layouts(model):
    for pairs in ({"user": 1, "item": 3}, pd.MultiIndex.from_tuples([(1, 3)]), iter([(1, 3)])):
        assert model.predict(pairs) == model.predict([(1, 3)])


def test_row_numbers_do_not_pass_for_ids(model):
    items = ITEMS.rename(columns={"item": "Film No"})
    with pytest.raises(ValueError, match="could be their column 'Film No'"):
        quick(RATINGS, item_features=items.sort_values("year"))
    with pytest.raises(ValueError, match="no id column"):
        model.predict([(1, 999)], item_features=items.head(1).assign(**{"Film No": 999}))


def test_history_without_a_rating_changes_nothing(model):
    history = {"user": [1], "item": [3], "rating": [np.nan]}
    assert model.predict([(1, 4)], history=history) == model.predict([(1, 4)])


def test_the_rating_cannot_be_the_time():
    with pytest.raises(ValueError, match="cannot be the time"):
        FusedRecommender(time_col="rating").fit(RATINGS)


@pytest.mark.parametrize(
    "shape",
    [
        list,
        set,
        iter,
        np.array,
        pd.DataFrame,
        lambda p: dict(zip(("user", "item"), zip(*p, strict=True), strict=True)),
    ],
)
def test_pairs_to_rank_or_exclude_in_any_layout(model, shape):
    best = model.recommend(1, n=4)["item"].tolist()
    pairs = [(1, best[2]), (1, best[0]), (2, best[1])]
    assert model.recommend(1, candidates=shape(pairs))["item"].tolist() == [best[0], best[2]]
    assert model.recommend(1, n=2, exclude=shape(pairs))["item"].tolist() == [best[1], best[3]]


def test_items_can_be_excluded_for_everyone(model):
    best = model.recommend(1, n=4)["item"].tolist()
    for candidates in (None, best, [(1, item) for item in best]):
        lists = model.recommend(1, n=2, exclude=[best[0], str(best[2]), "unknown"], candidates=candidates)
        assert lists["item"].tolist() == [best[1], best[3]]


def test_what_is_no_id_is_not_ranked(model):
    with pytest.raises(ValueError, match="mask"):
        model.recommend(1, candidates=ITEMS["year"] > 2000)
    with pytest.raises(ValueError, match="item column"):
        model.recommend(1, candidates=ITEMS[["year"]])


def test_a_folder_of_other_tables_is_not_read_as_movielens(tmp_path):
    RATINGS[["item", "user", "rating", "timestamp"]].to_csv(tmp_path / "ratings.csv", index=False)
    ITEMS.to_csv(tmp_path / "movies.csv", index=False)
    with pytest.raises(ValueError, match="no MovieLens release"):
        fuserec.read_ratings(tmp_path)


def test_the_hold_out_keeps_the_calibrated_intervals():
    model = FusedRecommender(0, precision="identity", user_fusion=[1e-4, 2e-4], item_fusion=1e-4)
    held = model.fit(RATINGS, item_features=ITEMS).fitted_.held_out
    assert interval_coverage(held.rating, held.prediction, held.std) == pytest.approx(0.9, abs=0.015)


def test_default_precision_groups_part_noisy_users_from_steady_ones():
    rng = np.random.default_rng(0)
    noisy = np.arange(90) < 30
    values = rng.normal(size=(90, 2)) @ rng.normal(size=(2, 80))
    values += rng.normal(size=values.shape) * np.where(noisy, 1.5, 0.5)[:, None]
    values[rng.random(values.shape) < 0.4] = np.nan
    assert adjusted_rand_score(FusedRecommender().fit(values).precision_groups(2), noisy) > 0.9


def test_a_heavy_users_precision_is_sparse(model, monkeypatch):
    dense = model.user_precision(1)
    monkeypatch.setattr(precision, "MOST_DENSE", 5)
    sparse = model.user_precision(1)
    assert sparse.sparse.density < 0.2
    pd.testing.assert_frame_equal(sparse.sparse.to_dense(), dense)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Guest,101,102,103,104\nAnn,4,1,5,2\n", "grid of users by items"),
        ("4,1,5,2,3\n3,2,2,1,5\n", "grid of users by items"),
        ('[{"user": 1, "item": 2, "rating": 4]', "not valid JSON"),
    ],
)
def test_a_file_that_is_no_list_of_ratings_is_refused(tmp_path, text, cause):
    (tmp_path / "ratings").write_text(text)
    with pytest.raises(ValueError, match=cause):
        fuserec.read_ratings(tmp_path / "ratings")


def test_a_full_matrix_with_one_poor_item_is_still_a_matrix():
    assert quick(np.tile([5, 4, 1, 3, 2], (20, 1))).summary_.n_ratings == 100


def test_bare_pairs_keep_their_order_when_the_roles_are_swapped():
    model = FusedRecommender(effort="quick", user_col="item", item_col="user").fit(RATINGS)
    assert model.predict([(2, 1)]) == model.predict({"item": [2], "user": [1]})
