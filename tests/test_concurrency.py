"""Threads, processes and interruption change nothing, and hang nothing."""

import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from ctypes.util import find_library

import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender, build_info
from fuserec.fitting.settings import thread_count
from joblib import Parallel, cpu_count, delayed


def synthetic(n_users, n_items, n, seed=0):
    rng = np.random.default_rng(seed)
    user, item = rng.integers(n_users, size=n), (n_items * rng.random(n) ** 2).astype(int)
    taste = np.einsum("ij,ij->i", rng.normal(size=(n_users, 3))[user], rng.normal(size=(n_items, 3))[item])
    rating = np.clip(np.round(3 + taste / 2 + rng.normal(size=n) / 2), 1, 5)
    when, place = rng.integers(1000, size=n), rng.choice(["home", "out"], n)
    return pd.DataFrame({"user": user, "item": item, "rating": rating, "when": when, "place": place})


RATINGS = synthetic(500, 150, 12_000)
ITEMS = pd.DataFrame({"item": range(150), "x": np.sin(np.arange(150)), "kind": list("abc") * 50})
MODELS = {
    "default": {},
    "time and context": {"time_col": "when", "context_cols": ["place"]},
    "g-TLP": {
        "n_factors": 0,
        "penalty": "tlp",
        "user_fusion": 0.05,
        "item_fusion": 0.2,
        "sparsity": 0.01,
        "tau": 0.3,
    },
}


def saved(params, path, ratings=RATINGS, items=ITEMS, n_jobs=1):
    model = FusedRecommender(**params, n_jobs=n_jobs).fit(ratings, item_features=items)
    model.set_params(n_jobs=None).save(path)
    return path.read_bytes()


@pytest.mark.parametrize("params", MODELS.values(), ids=MODELS)
def test_neither_threads_nor_row_order_change_a_bit(params, tmp_path):
    expected = saved(params, tmp_path / "model")
    shuffled = (table.sample(frac=1, random_state=0) for table in (RATINGS, ITEMS))
    assert saved(params, tmp_path / "model", *shuffled) == expected
    for n_jobs in (2, 3):
        assert saved(params, tmp_path / "model", n_jobs=n_jobs) == expected


def fit_and_predict(n_jobs=2):
    return FusedRecommender(effort="quick", n_jobs=n_jobs).fit(RATINGS).predict(RATINGS)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_can_fit_after_its_parent():
    expected = fit_and_predict()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(fit_and_predict).get(timeout=60), expected)


def output_of(code, **environment):
    """What Python prints in a new process, whose only OpenMP settings are those given."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=others | environment, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(not find_library("gomp"), reason="needs GCC's OpenMP runtime")
def test_a_forked_child_can_fit_after_another_library_used_openmp():
    code = """
import ctypes, ctypes.util, os, signal, fuserec
openmp = ctypes.CDLL(ctypes.util.find_library("gomp"))
openmp.GOMP_parallel(ctypes.CDLL(None).getpid, None, 2, 0)
if os.fork() == 0:
    signal.alarm(120)
    import numpy as np
    fuserec.FusedRecommender(n_jobs=2).fit(np.arange(40_000.0).reshape(200, 200) % 5)
    os._exit(0)
print(os.wait()[1])
"""
    assert output_of(code) == "0\n"


def test_the_default_threads_follow_the_cores_the_environment_and_threadpoolctl():
    code = """
import fuserec, threadpoolctl
print(fuserec.build_info()["threads"])
with threadpoolctl.threadpool_limits(1):
    print(fuserec.build_info()["threads"])
"""
    assert int(output_of(code).split()[0]) <= cpu_count()
    assert output_of(code, OMP_NUM_THREADS="3").split() == ["3", "1" if build_info()["openmp"] else "3"]


@pytest.mark.skipif(sys.platform != "linux" or not build_info()["openmp"], reason="needs Linux and OpenMP")
def test_threads_do_not_share_the_core_that_openmp_pins_the_caller_to():
    code = """
import os, numpy as np
cores = os.sched_getaffinity(0)
from fuserec import _core
user, item = np.divmod(np.arange(90_000), 300)
data = _core.Data(_core.Rows(user, item, user * item % 5), np.empty((300, 0)), np.empty((300, 0)), True)
before, seen = set(os.listdir("/proc/self/task")), []

def look(*_):
    seen.extend(os.sched_getaffinity(int(thread)) for thread in set(os.listdir("/proc/self/task")) - before)

while not seen:
    _core.fit(data, _core.Options(), None, 2, look)
print(seen[0] == cores)
"""
    assert output_of(code, OMP_PROC_BIND="true") == "True\n"


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_joblib_workers_take_one_thread_each_and_agree(backend):
    with Parallel(n_jobs=2, backend=backend, timeout=120) as parallel:
        assert parallel(delayed(thread_count)(None) for _ in range(2)) == [1, 1]
        unfitted = FusedRecommender(effort="quick")
        model = parallel(delayed(unfitted.fit)(RATINGS) for _ in range(1))[0]
    np.testing.assert_array_equal(model.predict(RATINGS), fit_and_predict())


def test_many_threads_can_use_one_model():
    model = FusedRecommender(time_col="when").fit(RATINGS)
    history = RATINGS.head(30).assign(user="new")

    def use(k):
        mean = model.predict(RATINGS[k::16], return_std=True, history=history)
        return np.array(mean), model.recommend([k, "new"], history=history)

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(use, range(16)))
    for k, (mean, lists) in enumerate(results):
        np.testing.assert_array_equal(mean, use(k)[0])
        pd.testing.assert_frame_equal(lists, use(k)[1])


@pytest.mark.parametrize(
    "endless",
    [
        {"n_factors": 200},
        {"n_factors": 0, "sparsity": 1e-4, "user_fusion": 0.01, "item_fusion": 0.01, "tol": 0},
        {"n_factors": 0, "solver": "admm", "tol": 0},
    ],
    ids=["factors", "precision", "admm"],
)
def test_ctrl_c_stops_a_fit_and_leaves_the_estimator_usable(endless):
    model = FusedRecommender(effort="quick", n_jobs=1).fit(RATINGS)
    before, large = model.predict(RATINGS), synthetic(3000, 400, 150_000)
    sent = []

    def interrupt():
        sent.append(time.process_time())
        signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.7, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            model.set_params(effort="normal", **endless).fit(large)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    assert time.process_time() - sent[0] < 1  # work done after the signal, whatever else the machine does
    np.testing.assert_array_equal(model.predict(RATINGS), before)


def test_a_fit_with_thousands_of_features_hears_signals_every_second():
    rng = np.random.default_rng(0)
    users, items = (pd.DataFrame(rng.normal(size=(n, 1200))).add_prefix("x") for n in (500, 150))
    features = {"user_features": users.rename_axis("user"), "item_features": items.rename_axis("item")}
    model = FusedRecommender(0, precision="identity", user_fusion=1e9, item_fusion=1e9, n_jobs=1)
    heard = [time.process_time()]
    previous = signal.signal(signal.SIGALRM, lambda *_: heard.append(time.process_time()))
    signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
    try:
        model.fit(RATINGS, **features)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert np.diff([*heard, time.process_time()]).max() < 1


def run_capped(code, megabytes):
    """Runs Python that may map only this much more memory than it has after its imports."""
    prelude = f"""
import resource, numpy as np, pandas as pd
from fuserec import FusedRecommender
FusedRecommender(n_jobs=2).fit(np.arange(40_000.0).reshape(200, 200) % 5)
used = int(open("/proc/self/statm").read().split()[0]) * {resource.getpagesize()}
resource.setrlimit(resource.RLIMIT_AS, (used + {megabytes} * 2**20,) * 2)
"""
    return output_of(prelude + code)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_running_out_of_memory_is_an_exception_and_limits_are_refused_before_it():
    output = run_capped(
        """
def attempt(ratings, features=None, **params):
    try:
        FusedRecommender(n_jobs=2, **params).fit(ratings, user_features=features)
    except (MemoryError, ValueError) as error:
        print(type(error).__name__, error)

def table(user, item):
    return pd.DataFrame({"user": user, "item": item, "rating": np.arange(len(user)) % 5})

rows = np.arange(300_000)
weights = dict.fromkeys(["user_fusion", "item_fusion", "precision_fusion", "sparsity"], 0.0)
dense = np.random.default_rng(0).normal(size=(48, 1000))
attempt(dense, n_factors=0, **weights)
attempt(table(rows, rows % 100), n_factors=0, solver="admm", precision="identity", effort="quick")
attempt(table(rows[:50], rows[:50]), np.ones((50, 5000)))
attempt(table(np.arange(600_000) % 10, np.arange(600_000)), np.random.default_rng(0).normal(size=(10, 1900)))
# 100,000 ratings of one user are 5e9 pairs, which 32 bits cannot count.
one_user = table(np.zeros(100_000, int), rows[:100_000])
weights = dict.fromkeys(weights, 1e9)
print(FusedRecommender(0, **weights).fit(one_user).summary_.n_correlated_items)
""",
        megabytes=400,
    ).splitlines()
    assert output[0].startswith("MemoryError")
    for line, cause in zip(output[1:4], ["admm", "features", "coefficients"], strict=True):
        assert line.startswith("ValueError") and cause in line and "limit" in line
    assert output[4] == "1000"
