"""Events as input: their layouts, their mistakes, and what a model of them alone can do."""

import pickle

import fuserec
import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.datasets import make_films
from fuserec.evaluation import evaluate
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal
from scipy.sparse import coo_array

RATINGS, _, FILMS = make_films(120)
EVENTS = RATINGS.drop(columns="rating").assign(plays=lambda t: 1 + t.index % 5)


@pytest.fixture(scope="module")
def model():
    return FusedRecommender(time_col="timestamp", count_col="plays").fit(events=EVENTS, item_features=FILMS)


def test_events_beside_ratings_are_seen_and_leave_predictions_alone():
    ratings, views = RATINGS[RATINGS.user > 10][::2], EVENTS[1::2]
    both = FusedRecommender().fit(ratings, events=views)
    for rank_by in ("blend", "rating"):
        lists = both.recommend(rank_by=rank_by)
        assert set(lists.user) == set(EVENTS.user)
        assert lists.merge(views, on=["user", "item"]).empty
    assert both.recommend([1, 2, 3]).groupby("user").item.agg(tuple).nunique() == 3
    assert np.abs(both.predict(ratings) - FusedRecommender().fit(ratings).predict(ratings)).mean() < 0.02
    assert both.known([(1, views.item.iloc[0])]).all(axis=None)


def test_only_one_table_needs_the_time():
    for ratings, events in ((RATINGS.drop(columns="timestamp"), EVENTS), (RATINGS, EVENTS[["user", "item"]])):
        fitted = FusedRecommender(time_col="timestamp").fit(ratings[::2], events=events[1::2])
        assert len(fitted.recommend(1, at=EVENTS.timestamp.median())) == 10


def test_layouts_and_repeats_give_the_same_lists():
    def lists(events, **params):
        return FusedRecommender(**params).fit(events=events).recommend()

    counted = lists(EVENTS, count_col="plays")
    assert_frame_equal(
        lists(coo_array((EVENTS.plays, (EVENTS.user, EVENTS.item)))), counted, check_dtype=False
    )
    plain = lists(EVENTS)
    assert not plain.equals(counted)
    assert_frame_equal(lists([*zip(EVENTS.user, EVENTS.item, strict=True)]), plain)
    assert_frame_equal(lists(EVENTS.rename(columns={"user": "Customer ID", "item": "SKU"})), plain)
    assert_array_equal(lists(pd.concat([EVENTS, EVENTS])).item, plain.item)


def test_a_saved_model_gives_the_same_lists_for_new_items_too(model, tmp_path):
    model.save(tmp_path / "model")
    new = FILMS.head(3).assign(item=[9001, 9002, 9003])
    call = {"item_features": new, "events": [("guest", 9001)], "reasons": True}
    for again in (fuserec.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert_frame_equal(again.recommend(**call), model.recommend(**call), check_exact=True)
        assert_frame_equal(again.similar_items(item_features=new), model.similar_items(item_features=new))


def test_reasons_come_with_their_labels(model):
    lists = model.recommend(reasons=True).dropna()
    assert list(lists) == ["user", "rank", "item", "score", "title", "because", "because_title"]
    assert (
        len(lists.merge(EVENTS, left_on=["user", "because"], right_on=["user", "item"])) == len(lists) > 1000
    )
    assert_array_equal(lists.because_title, FILMS.set_index("item").title[lists.because])


def test_batches_take_events(model):
    events = [("guest", EVENTS.item[0])]
    assert_frame_equal(
        fuserec.recommend_in_batches(model, batch_size=50, events=events), model.recommend(events=events)
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.predict([(1, 1)]),
        lambda model: model.score(RATINGS),
        lambda model: model.explain(1, 1),
        lambda model: model.recommend(rank_by="rating"),
        lambda model: model.recommend(history=RATINGS.head()),
        lambda model: model.training_ratings(),
        lambda model: model.user_coef_,
        lambda model: model.item_groups(n_groups=2),
        lambda model: model.describe_groups(),
        lambda model: model.feature_effects(),
        lambda model: model.precision_groups(2),
        lambda model: model.user_precision(1),
        lambda model: model.item_graph(),
    ],
)
def test_calls_about_ratings_say_that_there_are_none(model, call):
    with pytest.raises(ValueError, match="fitted on events alone"):
        call(model)


@pytest.mark.parametrize(
    ("params", "arguments", "message"),
    [
        ({}, {}, "ratings, events or both"),
        ({}, {"ratings": EVENTS}, "go in `events`"),
        ({}, {"events": EVENTS.head(0)}, "events table is empty"),
        ({}, {"events": EVENTS.drop(columns="item")}, "no item column"),
        ({}, {"events": [(1, 2, 3)]}, "need 2 columns"),
        ({}, {"events": EVENTS, "validation": RATINGS}, "validation is about ratings"),
        ({"time_col": "when"}, {"events": EVENTS}, "'when' is not among the events'"),
        ({"count_col": "n"}, {"events": EVENTS}, "'n' is not among the events'"),
        ({"count_col": "plays"}, {"events": EVENTS.assign(plays=-1)}, "is negative"),
    ],
)
def test_bad_fits_name_the_cause(params, arguments, message):
    with pytest.raises(ValueError, match=message):
        FusedRecommender(**params).fit(**arguments)


def test_an_unknown_item_has_no_similar_ones(model):
    with pytest.raises(KeyError, match="does not know the item 'nope'"):
        model.similar_items([1, "nope"])


def test_evaluating_events_measures_lists_on_pairs_that_the_fit_did_not_see():
    fitted = {}
    repeated = pd.concat([EVENTS, EVENTS])
    scores = evaluate(FusedRecommender(time_col="timestamp"), events=repeated, on_fitted=fitted.__setitem__)
    scores = scores.query("rows == 'all'")
    assert scores.split.tolist() == ["random"] * 4 + ["forward"] * 4
    assert scores.recall_at_10.between(0.01, 0.9).all()
    for split, n_held in zip(scores.split, scores.n, strict=True):
        assert fitted[split].fitted_.model.user_event_counts().sum() <= len(repeated) - 2 * n_held


def test_views_of_held_out_ratings_do_not_hide_them_from_the_lists():
    recall = evaluate(FusedRecommender(), RATINGS, events=EVENTS).recall_at_10.dropna()
    assert recall.iloc[0] > 0.8 * evaluate(FusedRecommender(), RATINGS).recall_at_10.dropna().iloc[0]
