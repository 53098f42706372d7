import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.datasets import make_films
from fuserec.evaluation import evaluate, liked_threshold, most_popular
from fuserec.model_selection import split_by_time, split_per_user
from sklearn.metrics import log_loss, roc_auc_score

RATINGS, USERS, ITEMS = make_films(120)


def rmse(errors):
    return np.sqrt(np.mean(errors**2))


def test_scores_are_those_of_a_model_that_never_saw_the_test_rows():
    train, test = split_per_user(RATINGS)
    model = FusedRecommender().fit(train, item_features=ITEMS)
    mean, std = model.predict(test, return_std=True)
    errors = test["rating"] - mean
    scores = evaluate(FusedRecommender(), RATINGS, item_features=ITEMS).set_index("method")
    own = scores.loc["fuserec"]
    assert own["n"] == len(test)
    assert own["rmse"] == pytest.approx(rmse(errors))
    assert own["mae"] == pytest.approx(errors.abs().mean())
    assert own["coverage"] == pytest.approx((errors.abs() <= 1.644854 * std).mean())
    assert own["log_likelihood"] == pytest.approx(
        -np.mean((errors / std) ** 2 + np.log(2 * np.pi * std**2)) / 2
    )
    assert scores.loc["overall mean", "rmse"] == pytest.approx(rmse(test["rating"] - train["rating"].mean()))
    assert own["rmse"] < scores.loc["user and item biases", "rmse"] < scores.loc["overall mean", "rmse"]

    given = evaluate(FusedRecommender(), train, item_features=ITEMS, test=test)
    assert given.loc[0, ["split", "rows", "rmse"]].tolist() == ["test", "all", own["rmse"]]


def test_a_time_column_adds_a_forward_split_with_new_ids_apart():
    ratings = RATINGS.copy()
    ratings.loc[ratings["user"] == 1, "timestamp"] += 10**8
    ratings.loc[ratings["item"] == 1, "timestamp"] += 10**8
    train, test = split_by_time(ratings)
    new_user, new_item = (~test[side].isin(train[side]) for side in ("user", "item"))
    scores = evaluate(FusedRecommender(effort="quick", time_col="timestamp"), ratings)
    forward = scores.query("split == 'forward' and method == 'fuserec'").set_index("rows")
    assert forward["n"].to_dict() == {
        "all": len(test),
        "known ids": (~new_user & ~new_item).sum(),
        "new user": new_user.sum(),
        "new item": (new_item & ~new_user).sum(),
    }
    squares = forward["n"] * forward["rmse"] ** 2
    assert squares["all"] == pytest.approx(squares.drop("all").sum())
    assert forward["recall_at_10"].dropna().index.tolist() == ["all", "known ids", "new user"]


def test_equal_times_leave_only_the_random_split():
    with pytest.warns(UserWarning, match="no forward split"):
        scores = evaluate(FusedRecommender(effort="quick", time_col="timestamp"), RATINGS.assign(timestamp=1))
    assert set(scores["split"]) == {"random"}


@pytest.mark.parametrize(
    ("scale", "liked"),
    [(np.arange(1, 6), 4), (np.arange(1, 11) / 2, 4), (np.arange(1, 11), 8), ([0, 1], 1), ([3], 3)],
)
@pytest.mark.parametrize(("factor", "shift"), [(1, 0), (0.001, 0), (1000, -7)])
def test_liked_is_the_top_quarter_of_any_scale(scale, liked, factor, shift):
    assert liked_threshold(np.array(scale) * factor + shift) == liked * factor + shift


@pytest.mark.parametrize("liked", [6, np.nan])
def test_a_threshold_that_no_rating_reaches_is_refused(liked):
    with pytest.raises(ValueError, match="highest rating, 5,"):
        evaluate(FusedRecommender(), RATINGS, liked=liked)


def test_an_outlier_does_not_stretch_a_continuous_scale():
    assert liked_threshold(np.append(np.linspace(-10, 10, 2001), 1e6)) == pytest.approx(5, abs=0.15)


@pytest.mark.parametrize("seed", range(5))
def test_most_popular_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    seen = pd.DataFrame({"user": rng.integers(8, size=70), "item": rng.integers(12, size=70)})
    order = sorted(set(seen["item"]), key=lambda item: (-(seen["item"] == item).sum(), item))
    expected = []
    for user in (1, 2, 5, 99):
        unseen = [item for item in order if item not in set(seen["item"][seen["user"] == user])]
        expected += [[user, rank, item] for rank, item in enumerate(unseen[:6], 1)]
    assert most_popular(seen, [5, 1, 99, 2], 6).to_numpy().tolist() == expected


def test_list_scores_are_those_of_the_lists():
    train, test = split_per_user(RATINGS)
    lists = {"fuserec": FusedRecommender(effort="quick").fit(train).recommend()}
    lists["most popular"] = most_popular(train, train["user"])
    scores = evaluate(FusedRecommender(effort="quick"), RATINGS).set_index("method")
    liked = test[test["rating"] >= 4].groupby("user")["item"].agg(set)
    gains, recalls = 1 / np.log2(np.arange(2, 12)), {}
    for method, top in lists.items():
        listed = top.groupby("user")["item"].agg(list)[liked.index]
        hits = np.array([np.isin(listed[user], list(items)) for user, items in liked.items()])
        recall = recalls[method] = hits.sum(axis=1) / liked.map(len)
        ndcg = hits @ gains / liked.map(lambda items: gains[: len(items)].sum())
        without_one = [listed.drop(user).explode().nunique() for user in liked.index]
        expected = {
            "recall_at_10": recall.mean(),
            "recall_se": recall.sem(),
            "ndcg_at_10": ndcg.mean(),
            "ndcg_se": ndcg.sem(),
            "catalogue_coverage": listed.explode().nunique() / train["item"].nunique(),
            "catalogue_se": np.sqrt((len(liked) - 1) * np.var(without_one)) / train["item"].nunique(),
        }
        assert scores.loc[method, list(expected)].to_dict() == pytest.approx(expected)
    gap = recalls["fuserec"] - recalls["most popular"]
    assert scores.loc["most popular", "recall_gap_se"] == pytest.approx(gap.sem())


def test_recall_leaves_out_pairs_that_no_list_may_hold():
    train, test = split_per_user(RATINGS)
    rated_again = pd.concat([test, train.assign(timestamp=train["timestamp"] + 1)])
    recalls = [
        evaluate(FusedRecommender(effort="quick"), train, test=table).loc[0, "recall_at_10"]
        for table in (test, rated_again)
    ]
    assert recalls[0] == recalls[1] > 0


@pytest.mark.parametrize("is_binary", [True, False])
def test_a_discrete_scale_gets_log_loss_and_auc(is_binary):
    ratings = RATINGS.assign(rating=1.0 * (RATINGS["rating"] >= 4)) if is_binary else RATINGS
    train, test = split_per_user(ratings)
    chances = FusedRecommender(effort="quick").fit(train).predict_distribution(test)
    scores = evaluate(FusedRecommender(effort="quick"), ratings).set_index("method")
    own, biases, mean = (scores.loc[name] for name in ("fuserec", "user and item biases", "overall mean"))
    liked = 1 if is_binary else 4
    assert own["log_loss"] == pytest.approx(log_loss(test["rating"], chances))
    assert own["auc"] == pytest.approx(
        roc_auc_score(test["rating"] >= liked, chances.loc[:, liked:].sum(axis=1))
    )
    shares = test["rating"].map(train["rating"].value_counts(normalize=True))
    assert mean["log_loss"] == pytest.approx(-np.log(shares).mean(), rel=1e-3)
    assert biases["log_loss"] < mean["log_loss"] and biases["auc"] > mean["auc"] == 0.5


def test_a_continuous_scale_gets_neither():
    ratings = RATINGS.assign(rating=RATINGS["rating"] + np.random.default_rng(0).random(len(RATINGS)))
    assert evaluate(FusedRecommender(effort="quick"), ratings)[["log_loss", "auc"]].isna().all(axis=None)
