"""Retries, bad input, interruption and other threads."""

import pickle
import signal
from concurrent.futures import ThreadPoolExecutor

import fuserec
import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.datasets import make_films

RATINGS, _, ITEMS = make_films(200)
LATE = RATINGS.query("user > 190 or timestamp % 20 == 0")
EARLY = RATINGS.drop(LATE.index)
VIEWS = pd.DataFrame({"user": [1, 1, 2, 777], "item": [3, 3, 4, 5]})


@pytest.fixture
def model():
    return FusedRecommender().fit(EARLY, item_features=ITEMS)


@pytest.fixture
def saved(tmp_path):
    def saved(model):
        model.save(tmp_path / "model")
        return (tmp_path / "model").read_bytes()

    return saved


def n_events(model):
    return model.fitted_.model.item_event_counts().sum()


def test_a_retry_changes_nothing_even_after_other_batches_and_a_save(model, saved, tmp_path):
    model.update(LATE, events=VIEWS, item_features=ITEMS)
    model.update(LATE.head(20).assign(rating=1), item_features=ITEMS.assign(title="Renamed"))
    expected = saved(model)
    loaded = fuserec.load(tmp_path / "model")
    assert saved(loaded.update(LATE[::-1], events=VIEWS[::-1], item_features=ITEMS)) == expected
    assert saved(loaded.update(EARLY).update().update(LATE[:0])) == expected
    assert n_events(loaded) == 4 and n_events(loaded.update(events=VIEWS[:2])) == 6


def test_events_with_times_may_overlap():
    events = RATINGS.drop(columns="rating")
    model = FusedRecommender(time_col="timestamp").fit(events=events[:-100])
    assert n_events(model.update(events=events[-200:-50]).update(events=events[-70:])) == len(events)


def test_neither_threads_nor_row_order_change_a_bit(model, saved):
    other = pickle.loads(pickle.dumps(model))
    model.recommend(1), other.recommend(1)
    model.set_params(n_jobs=1).update(LATE, events=VIEWS)
    other.set_params(n_jobs=3).update(LATE.sample(frac=1, random_state=0), events=VIEWS[::-1])
    assert saved(model) == saved(other)


def test_bad_input_leaves_the_model_as_it_was(model, saved):
    expected = saved(model)
    for message, arguments in {
        "outside the model's scale, 1 to 5": {"ratings": [("new", 1, 4), ("new", 2, 0)]},
        "finite": {"ratings": [("new", 1, np.inf)]},
        "go in `events`": {"ratings": VIEWS},
        "is missing": {"ratings": LATE, "events": [("new", None)]},
        "the model knows": {"ratings": LATE, "item_features": pd.DataFrame({"item": [900], "size": [1]})},
    }.items():
        with pytest.raises(ValueError, match=message):
            model.update(**arguments)
    assert saved(model) == expected


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs an interval timer")
def test_an_interruption_at_any_time_leaves_the_old_model(model):
    before, n_interrupted = model.fitted_, 0
    old_predictions = model.predict(LATE)
    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for seconds in 0.001 * 1.5 ** np.arange(30):
            try:
                signal.setitimer(signal.ITIMER_REAL, seconds)
                model.update(LATE)
                signal.setitimer(signal.ITIMER_REAL, 0)
            except KeyboardInterrupt:
                n_interrupted += 1
            if model.fitted_ is not before:
                break
            np.testing.assert_array_equal(model.predict(LATE), old_predictions)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
    undisturbed = FusedRecommender().fit(EARLY, item_features=ITEMS).update(LATE)
    assert n_interrupted > 0
    np.testing.assert_array_equal(model.predict(LATE), undisturbed.predict(LATE))


def test_threads_see_the_old_model_or_the_new(model):
    def ask():
        return model.predict([("guest", 1), (195, 2), (3, 3)], history=[("guest", 2, 5)]).tobytes()

    old = ask()
    with ThreadPoolExecutor(1) as pool:
        updating, seen = pool.submit(model.update, LATE), {old}
        while not updating.done():
            seen.add(ask())
    assert ask() != old and seen <= {old, ask()}


def test_updates_from_several_threads_are_all_kept(model):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(model.update, [LATE[k::4] for k in range(4)]))
    assert model.summary_.n_ratings == len(RATINGS)
