"""One fit over Dask workers gives the model of one machine."""

import os
import signal
import threading
import time
from functools import partial

import fuserec
import numpy as np
import pandas as pd
import pytest
from fuserec.cli import main
from fuserec.datasets import make_films

distributed = pytest.importorskip("distributed")
dd = pytest.importorskip("dask.dataframe")

# Each exchange takes milliseconds, whatever the size of the data. Four sweeps already use every step.
FusedRecommender = partial(fuserec.FusedRecommender, max_iter=4)
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

FILMS = make_films(300)
RNG = np.random.default_rng(0)
RATINGS = FILMS.ratings[["user", "item", "rating"]].assign(
    when=RNG.uniform(0, 1e4, len(FILMS.ratings)), company=RNG.choice(["alone", "friends"], len(FILMS.ratings))
)
USERS = FILMS.users.assign(town=RNG.integers(80, size=len(FILMS.users)).astype(str) + " town")
FEATURES = {"user_features": USERS, "item_features": FILMS.items}
PAIRS = RATINGS.assign(item=RNG.permutation(RATINGS["item"])).head(3000)


def parts(table, n=5, seed=0):
    return dd.from_pandas(table.sample(frac=1, random_state=seed, ignore_index=True), npartitions=n)


@pytest.fixture(scope="module")
def sharded_model(client):
    return FusedRecommender().fit(parts(RATINGS, 1))


def overlap(one, other):
    return len(one.merge(other, on=["user", "item"])) / len(one)


@pytest.mark.parametrize(
    ("params", "features", "ratings"),
    [
        ({"time_col": "when", "n_factors": 40}, FEATURES, RATINGS),
        ({"context_cols": "company", "effort": "quick"}, {}, RATINGS),
        ({}, {}, pd.concat([RATINGS, RATINGS.head(60).assign(rating=RNG.integers(1, 6, 60))])),
    ],
    ids=["features and time", "context", "repeats in one shard"],
)
def test_it_predicts_and_lists_as_one_machine_does(client, params, features, ratings):
    local = FusedRecommender(**params).fit(ratings, **features)
    with distributed.get_task_stream(client) as tasks:
        sharded = FusedRecommender(**params).fit(parts(ratings), **features)
    assert len({task["worker"] for task in tasks.data if "run_shard" in str(task["key"])}) == 3
    assert sharded.params_ == local.params_
    (mean, std), (local_mean, local_std) = (
        model.predict(PAIRS, return_std=True) for model in (sharded, local)
    )
    assert np.abs(mean - local_mean).mean() < 0.001 and np.abs(std / local_std - 1).mean() < 0.02
    assert overlap(sharded.recommend(), local.recommend()) > 0.98


def test_events_alone_and_beside_ratings(client):
    events = RATINGS[["user", "item", "when"]].assign(user="u" + RATINGS["user"].astype(str))
    for ratings in (None, RATINGS.drop(columns="when").head(2000).astype({"user": str})):
        local = FusedRecommender(time_col="when").fit(ratings, events=events, item_features=FILMS.items)
        sharded = FusedRecommender(time_col="when").fit(
            ratings, events=parts(events), item_features=FILMS.items
        )
        assert overlap(sharded.recommend(), local.recommend()) > 0.98


def test_the_partitions_do_not_matter_and_the_model_is_an_ordinary_one(sharded_model, tmp_path):
    one = sharded_model
    with_empty_parts = parts(pd.concat([RATINGS, RATINGS.assign(rating=-1)]).sort_values("rating"), 9, 1)
    FusedRecommender().fit(with_empty_parts.query("rating > 0")).save(tmp_path / "model")
    other = fuserec.load(tmp_path / "model")
    np.testing.assert_array_equal(one.predict(PAIRS), other.predict(PAIRS))
    pd.testing.assert_frame_equal(one.recommend(), other.recommend())
    assert other.update(PAIRS.head(5)).summary_.n_ratings >= len(RATINGS)


def test_fewer_users_than_workers(client):
    ratings = RATINGS[RATINGS["user"].isin(RATINGS["user"].unique()[:2])]
    expected = FusedRecommender().fit(ratings).predict(ratings)
    np.testing.assert_allclose(FusedRecommender().fit(parts(ratings)).predict(ratings), expected, atol=0.02)


def test_the_fused_model_stays_on_the_client_and_says_so(client):
    model = FusedRecommender(n_factors=0, effort="quick")
    with pytest.warns(UserWarning, match="couples all users"):
        on_client = model.fit(parts(RATINGS)).predict(PAIRS)
    np.testing.assert_array_equal(on_client, model.fit(RATINGS).predict(PAIRS))


def test_bad_rows_are_named(client):
    with pytest.raises(ValueError, match="missing_rating"):
        FusedRecommender().fit(parts(RATINGS.assign(rating=RATINGS["rating"].mask(RATINGS.index == 7, 99))))
    with pytest.raises(ValueError, match="user id is missing"):
        FusedRecommender().fit(parts(RATINGS.assign(user=RATINGS["user"].mask(RATINGS.index == 7))))
    with pytest.raises(ValueError, match="empty"):
        FusedRecommender().fit(parts(RATINGS).query("rating > 9"))


def test_the_command_takes_a_scheduler_and_a_folder_of_parts(client, sharded_model, tmp_path):
    parts(RATINGS).to_parquet(tmp_path / "parts")
    main(
        [
            "fit",
            str(tmp_path / "parts"),
            "--scheduler",
            client.scheduler.address,
            "--max-iter",
            "4",
            "-o",
            str(tmp_path / "m"),
        ]
    )
    expected = sharded_model.predict(PAIRS)
    np.testing.assert_array_equal(fuserec.load(tmp_path / "m").predict(PAIRS), expected)


def test_a_killed_worker_changes_nothing(client, sharded_model):
    expected, killed = sharded_model, []

    def kill_in_mid_fit():
        deadline = time.monotonic() + 60
        while not killed and time.monotonic() < deadline:
            # A mailbox holds an open exchange only while the shards are at work.
            busy = client.run(
                lambda dask_worker: (
                    any(box and box._open for box in dask_worker.state.actors.values()) and os.getpid()
                )
            )
            killed.extend([pid for pid in busy.values() if pid][:1])
        os.kill(killed[0], signal.SIGKILL)

    killer = threading.Thread(target=kill_in_mid_fit)
    killer.start()
    model = FusedRecommender().fit(parts(RATINGS))
    assert killed
    killer.join()
    np.testing.assert_array_equal(model.predict(PAIRS), expected.predict(PAIRS))
    pd.testing.assert_frame_equal(model.recommend(), expected.recommend())
