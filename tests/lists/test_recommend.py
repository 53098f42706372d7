import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.metrics import recall_at_k
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

HISTORY = pd.DataFrame(
    {
        "user": [3, 3, 900, 900, 900, 900],
        "item": ["i100", "i229", "i000", "i001", "i007", "fresh"],
        "rating": [5, 1, 5, 1, 4, 5],
    }
)


def pairs_of(table):
    return set(zip(table.user, table.item, strict=True))


def brute_force(case, users, items, n, left_out=(), **additions):
    table = pd.DataFrame(
        [(u, i) for u in users for i in items if (u, i) not in left_out], columns=["user", "item"]
    )
    table["prediction"], table["std"] = case.predict(table, **additions)
    return (
        table.sort_values(["user", "prediction"], ascending=[True, False], kind="stable")
        .groupby("user")
        .head(n)
    )


def assert_same_lists(lists, expected):
    assert lists.item.tolist() == expected.item.tolist()
    for column in ("user", "prediction", "std"):
        assert_array_equal(lists[column], expected[column])


@pytest.mark.parametrize("exclude_seen", [True, False])
def test_ranking_by_rating_is_a_sort_of_all_predictions(case, exclude_seen):
    lists = case.model.recommend(n=7, rank_by="rating", exclude_seen=exclude_seen, **case.occasion)
    known = [*sorted(set(case.ratings.item)), *sorted(set(case.items.item) - set(case.ratings.item))]
    seen = pairs_of(case.ratings) if exclude_seen else ()
    assert_same_lists(lists, brute_force(case, case.users.user, known, 7, seen))
    assert_array_equal(lists.score, lists.prediction)


def test_history_and_new_items_are_ranked_as_they_are_predicted(case):
    added = {"history": HISTORY, "item_features": pd.DataFrame({"item": ["new"], "genre": ["a"]})}
    lists = case.model.recommend([3, 4, 900, 901], 30, rank_by="rating", **added, **case.occasion)
    items = {*case.items.item, *HISTORY.item, "new"}
    seen = pairs_of(case.ratings) | pairs_of(HISTORY)
    expected = brute_force(case, [3, 4, 900, 901], items, 30, seen, **added)
    assert_array_equal(lists.prediction, expected.prediction)
    assert_array_equal(lists.prediction, case.predict(lists, **added)[0])
    assert not pairs_of(lists) & seen


def test_a_short_blended_list_is_the_head_of_the_full_one(case):
    full = case.model.recommend(n=10**12, history=HISTORY, **case.occasion)
    assert (full.groupby("user").score.diff().dropna() <= 0).all()
    short = case.model.recommend(n=5, history=HISTORY, **case.occasion)
    assert_frame_equal(short, full[full["rank"] <= 5].reset_index(drop=True), check_exact=True)
    assert_array_equal((short.prediction, short["std"]), case.predict(short, history=HISTORY))
    assert set(short.user) == {*case.users.user, 900}


def test_lists_do_not_depend_on_threads_or_company(case):
    lists = [copy.copy(case.model).set_params(n_jobs=k).recommend(**case.occasion) for k in (1, 3)]
    assert_frame_equal(*lists, check_exact=True)
    alone = case.model.recommend("17", **case.occasion)
    assert_frame_equal(alone, lists[0][lists[0].user == 17].reset_index(drop=True), check_exact=True)


def test_many_threads_may_ask_for_the_first_list(case_of):
    model = FusedRecommender(effort="quick").fit(case_of("default").ratings)
    with ThreadPoolExecutor(4) as pool:
        lists = pd.concat(pool.map(model.recommend, range(8)), ignore_index=True)
    assert_frame_equal(lists, model.recommend(range(8)), check_exact=True)


def test_columns_order_and_titles(case_of):
    lists = case_of("default").model.recommend([9, 2, 9], n=3)
    assert list(lists) == ["user", "rank", "item", "score", "prediction", "std", "title"]
    assert lists.user.tolist() == [9, 9, 9, 2, 2, 2]
    assert lists["rank"].tolist() == [1, 2, 3, 1, 2, 3]
    assert (lists.title == "Film " + lists.item).all()


def test_excluded_pairs_never_come_back_even_for_unknown_users(case_of):
    model = case_of("default").model
    users = [1, "stranger", "another"]
    before = model.recommend(users, 4)
    exclude = before[(before["rank"] == 1) & (before.user != "another")]
    after = model.recommend(users, 3, exclude=exclude)
    assert after.item.tolist() == before.item.iloc[[1, 2, 3, 5, 6, 7, 8, 9, 10]].tolist()


def test_candidates_keep_their_scores_and_may_run_out(case):
    full = case.model.recommend([0, 1], 1000, **case.occasion)
    chosen = case.items.item[::9].tolist()
    lists = case.model.recommend([0, 1], 1000, candidates=chosen * 2, **case.occasion)
    assert_array_equal(lists[["item", "score"]], full[full.item.isin(chosen)][["item", "score"]])
    own = pd.concat([full[::5], case.ratings.head(3)])[["user", "item"]]
    lists = case.model.recommend([0, 1, 2], 1000, candidates=own, **case.occasion)
    assert_array_equal(lists[["user", "item", "score"]], full[::5][["user", "item", "score"]])


def test_unknown_candidates_are_ranked_as_new_items(case_of):
    case = case_of("default")
    lists = case.model.recommend(0, candidates=["x", "y", "i229"], exclude=[(0, "x")])
    assert set(lists.item) == {"y", "i229"}
    assert_array_equal(lists.prediction, case.predict(lists)[0])


@pytest.mark.parametrize("arguments", [{"users": []}, {"n": 0}, {"candidates": []}])
def test_nothing_to_list_gives_an_empty_table(case_of, arguments):
    lists = case_of("default").model.recommend(**arguments)
    assert lists.shape == (0, 7)


def test_an_unknown_user_gets_popular_items(case_of):
    case = case_of("default")
    counts = case.ratings.item.value_counts()
    assert counts[case.model.recommend("stranger").item].min() > counts.median()


@pytest.mark.parametrize(("factor", "shift"), [(1000, 0), (0.001, 0), (1, -50)])
def test_the_blend_has_no_unit(case_of, factor, shift):
    ratings = case_of("default").ratings
    plain, scaled = (
        FusedRecommender(effort="quick").fit(table).recommend()
        for table in (ratings, ratings.assign(rating=factor * ratings.rating + shift))
    )
    assert (plain.item == scaled.item).mean() > 0.99
    assert_allclose(scaled.score, plain.score, atol=1e-2)


@pytest.mark.parametrize("n_factors", ["auto", 0])
@pytest.mark.parametrize(
    "rows",
    [
        [(1, 1, 4)],
        [(1, item, item % 5) for item in range(9)],
        [(user, 1, user % 5) for user in range(9)],
        [(user, item, 3) for user in range(6) for item in range(6) if user != item],
        [(user, 10 * (user % 2) + item, item % 2) for user in range(8) for item in range(4)],
        [(user, item, 1e9 if user == item == 0 else item) for user in range(6) for item in range(user, 7)],
    ],
)
def test_degenerate_data_gives_finite_lists_and_explanations(rows, n_factors):
    ratings = pd.DataFrame(rows, columns=["user", "item", "rating"])
    model = FusedRecommender(n_factors, rating_range=None).fit(ratings)
    lists = model.recommend([1, "stranger"], 100)
    assert len(lists) == 2 * ratings.item.nunique() - (ratings.user == 1).sum()
    assert np.isfinite(lists[["score", "prediction", "std"]]).all(axis=None)
    assert model.explain(1, 1).contribution.sum() == pytest.approx(model.predict([(1, 1)])[0])


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("default", {"n": -1}, "n must be"),
        ("default", {"n": 2.5}, "n must be"),
        ("default", {"rank_by": "score"}, "rank_by must be"),
        ("default", {"diversity": 1.5}, "diversity must be from 0 to 1"),
        ("default", {"diversity": "much"}, "diversity must be a number"),
        ("default", {"diversity": 0.5, "rank_by": "rating"}, "needs the default ranking"),
        ("default", {"reasons": True, "rank_by": "rating"}, "explain gives"),
        ("default", {"users": [1, None]}, "user id is missing"),
        ("default", {"at": 5}, "time_col"),
        ("default", {"context": {"place": "out"}}, "without context_cols"),
        ("context", {"context": {"plaice": "out"}}, "'plaice' is not a context column"),
        ("context", {"context": "out"}, "must map"),
        ("time", {"at": "soon"}, "neither a number nor a date"),
    ],
)
def test_bad_arguments_name_the_cause(case_of, name, arguments, message):
    with pytest.raises(ValueError, match=message):
        case_of(name).model.recommend(**arguments)


def test_a_shortlist_loses_few_of_the_best_items():
    rng = np.random.default_rng(2)
    user = rng.integers(0, 400, 12_000)
    item = 4 * (1000 * rng.random(12_000) ** 3).astype(int) + user % 4
    model = FusedRecommender().fit(events=pd.DataFrame({"user": user, "item": item}))
    users = [*range(50), "stranger"]
    full, short = model.recommend(users, 4000), model.recommend(users, 10)
    both = short.merge(full, on=["user", "item"])
    assert_array_equal(both.score_x, both.score_y)
    assert (both.rank_y <= 10).mean() > 0.9


def test_features_too_large_for_single_precision_are_ranked_exactly(case_of):
    case = case_of("as given")
    added = {"user_features": pd.DataFrame({"user": [900], "age": [1e45]})}
    lists = case.model.recommend(900, 5, rank_by="rating", **added)
    assert_array_equal(lists.prediction, brute_force(case, [900], case.items.item, 5, **added).prediction)


def test_recall_on_movielens_reaches_the_target(data_folder):
    ratings, users, items = (
        pd.read_csv(data_folder / "ml-100k" / f"{part}.csv") for part in ("ratings", "users", "items")
    )
    train, test = ratings[ratings.split == "train"], ratings[ratings.split == "test"]
    lists = FusedRecommender().fit(train, user_features=users, item_features=items).recommend()
    assert recall_at_k(lists, test, 10) >= 0.24
    assert lists.merge(test, on=["user", "item"]).rating.mean() > test.rating.mean() + 0.5
