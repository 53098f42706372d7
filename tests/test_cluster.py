"""Work on two Dask worker processes, and on joblib's own, equals local work bit for bit."""

import os
import sys
import time
from collections import Counter
from contextlib import contextmanager

import cloudpickle
import joblib
import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender, recommend_in_batches, reproduce
from fuserec import model_selection as ms
from fuserec.datasets import make_films
from fuserec.parallel import tasks as parallel_tasks
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

distributed = pytest.importorskip("distributed")
cloudpickle.register_pickle_by_value(sys.modules[__name__])  # workers cannot import the tests

FILMS = make_films(80)
FEATURES = {"user_features": FILMS.users, "item_features": FILMS.items}
GRID = {"user_fusion": [0.1, 1.0], "item_fusion": [0.1, 1.0]}


def note(path):
    with path.open("a") as file:
        print(os.getpid(), file=file)


def noted(path):
    """How often each process wrote to the file."""
    return Counter(map(int, path.read_text().split()))


def tracer(path):
    """An object that notes each process that unpickles it, or anything that holds it."""

    class Tracer:  # local, so that Dask sends it by value
        def __reduce__(self):
            return lambda: (note(path), tracer(path))[1], ()

        def __deepcopy__(self, memo):
            return self

    return Tracer()


def traced(table, path):
    table = table.copy()
    table.attrs["tracer"] = tracer(path)
    return table


def note_parcels(path):
    """Run on a worker: notes each time that shared bytes arrive, whether or not they are then unpickled."""
    parcel = parallel_tasks._Parcel
    parcel.plain_init = getattr(parcel, "plain_init", parcel.__init__)
    parcel.__init__ = lambda self, *parts: (note(path), parcel.plain_init(self, *parts))[1]


def local_cluster(n_workers):
    # Without an address of its own, the scheduler's status server would listen on every interface.
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    return distributed.LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs=scheduler,
    )


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as cluster, distributed.Client(cluster) as client:
        client.amm.stop()  # it drops idle copies on a timer, which would make the counts depend on timing
        yield client


@pytest.fixture
def on_cluster(client, tmp_path):
    """Runs a block on the cluster, and checks that both workers took part and got shared bytes only once."""

    @contextmanager
    def block(parcels=True):
        client.run(note_parcels, tmp_path / "parcels")
        with joblib.parallel_config(backend="dask"):
            yield Counter(client.run(os.getpid).values())
        if parcels:
            assert noted(tmp_path / "parcels") == Counter(client.run(os.getpid).values())

    return block


@pytest.fixture(scope="module")
def model():
    return FusedRecommender(time_col="timestamp").fit(FILMS.ratings, **FEATURES)


def assert_same(remote, local):
    scores = [table.drop(columns="fit_seconds", errors="ignore") for table in (remote, local)]
    pd.testing.assert_frame_equal(*scores, check_exact=True)


def test_cross_validation(on_cluster, tmp_path):
    estimator = FusedRecommender(time_col="timestamp")
    with on_cluster() as once_each:
        remote = ms.cross_validate(estimator, traced(FILMS.ratings, tmp_path / "log"), **FEATURES, cv=6)
    assert noted(tmp_path / "log") == once_each
    assert_same(remote, ms.cross_validate(estimator, FILMS.ratings, **FEATURES, cv=6))


def test_grid_search(on_cluster, tmp_path):
    estimator = FusedRecommender(0, precision="identity")
    features = FEATURES | {"item_features": traced(FILMS.items, tmp_path / "log")}
    with on_cluster() as once_each:
        remote = ms.grid_search(estimator, GRID, FILMS.ratings, **features, cv=2)
    assert noted(tmp_path / "log") == once_each
    assert_same(remote, ms.grid_search(estimator, GRID, FILMS.ratings, **FEATURES, cv=2))
    assert remote.rmse.is_unique


def test_scikit_learn_grid_search(on_cluster, tmp_path):
    search = GridSearchCV(FusedRecommender(0, precision="identity"), GRID, cv=ms.UserKFold(2), refit=False)
    local = search.fit(FILMS.ratings, **FEATURES).cv_results_["mean_test_score"]
    with on_cluster(parcels=False) as once_each:
        search.fit(traced(FILMS.ratings, tmp_path / "log"), **FEATURES)
    assert Counter() < noted(tmp_path / "log") <= once_each
    np.testing.assert_array_equal(search.cv_results_["mean_test_score"], local)
    assert len(set(local)) == 4


def test_replicates(on_cluster):
    with on_cluster(parcels=False):
        remote = reproduce.theory(4, sizes=[10])
    assert_same(remote.replicates, reproduce.theory(4, sizes=[10], n_jobs=1).replicates)


def test_batches(on_cluster, model, tmp_path, monkeypatch):
    monkeypatch.setattr(model, "tracer", tracer(tmp_path / "log"), raising=False)
    with on_cluster() as once_each:
        remote = recommend_in_batches(model, batch_size=2)
    assert noted(tmp_path / "log") == once_each
    assert_same(remote, model.recommend())


def test_batches_on_local_processes(model, tmp_path, monkeypatch):
    monkeypatch.setattr(model, "tracer", tracer(tmp_path / "log"), raising=False)
    assert_same(recommend_in_batches(model, batch_size=2, n_jobs=2), model.recommend())
    assert set(noted(tmp_path / "log").values()) == {1}


def test_a_cluster_that_scales_up_from_no_workers(model, tmp_path):
    def meet(_, path):
        """Returns once two processes have been here, which takes a second worker."""
        note(path)
        deadline = time.monotonic() + 120
        while len(noted(path)) < 2 and time.monotonic() < deadline:
            time.sleep(0.05)
        return os.getpid()

    with local_cluster(0) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        cluster.adapt(minimum=0, maximum=2, interval="100ms", wait_count=600, target_duration="1s")
        with joblib.parallel_config(backend="dask", client=client, wait_for_workers_timeout=120):
            pids = set(parallel_tasks.run_in_parallel(meet, range(20), (tmp_path / "log",), None))
            assert_same(recommend_in_batches(model, batch_size=20), model.recommend())
    assert len(pids - {os.getpid()}) == 2


def test_a_cluster_that_never_gets_a_worker_is_named_as_the_cause(model):
    with (
        local_cluster(0) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
        joblib.parallel_config(backend="dask", client=client, wait_for_workers_timeout=0.1),
        pytest.raises(TimeoutError, match="no worker"),
    ):
        recommend_in_batches(model)


@pytest.mark.parametrize("backend", ["multiprocessing", "threading"])
def test_other_backends_of_joblib(model, backend):
    estimator = FusedRecommender(0, precision="identity", effort="quick", n_jobs=2)

    def work():
        return (
            recommend_in_batches(model, batch_size=20),
            ms.cross_validate(estimator, FILMS.ratings, **FEATURES, cv=2),
            reproduce.theory(2, sizes=[10], n_jobs=None).replicates,
        )

    local = work()
    with joblib.parallel_config(backend=backend, n_jobs=2):
        for theirs, ours in zip(work(), local, strict=True):
            assert_same(theirs, ours)


def test_an_error_on_a_worker_reaches_the_caller(on_cluster):
    with on_cluster(parcels=False), pytest.raises(ValueError, match="penalty"):
        ms.cross_validate(FusedRecommender(penalty="l2"), FILMS.ratings, cv=2)


HISTORY = pd.DataFrame({"user": [900, 900, 3, 901], "item": [1, 777, 777, 2], "rating": [5, 4, 1, 2]})


@pytest.mark.parametrize(
    "request_",
    [
        {"users": [5, "nobody", "5", 3, 999, 5.0, 4]},
        {"users": 7, "n": 3, "rank_by": "rating", "at": 0},
        {"users": []},
        {"history": HISTORY, "exclude": FILMS.ratings.head(50), "exclude_seen": False},
        {"candidates": HISTORY[["user", "item"]]},
    ],
)
def test_batches_take_the_arguments_of_recommend(model, request_):
    assert_same(recommend_in_batches(model, batch_size=3, **request_), model.recommend(**request_))


def test_an_iterator_serves_every_batch(model):
    lists = recommend_in_batches(model, iter(range(1, 9)), batch_size=3, candidates=iter(range(1, 30)))
    assert_same(lists, model.recommend(range(1, 9), candidates=range(1, 30)))


def test_bad_batches_are_refused(model):
    with pytest.raises(ValueError, match="batch_size"):
        recommend_in_batches(model, batch_size=0)
    with pytest.raises(NotFittedError):
        recommend_in_batches(FusedRecommender())
