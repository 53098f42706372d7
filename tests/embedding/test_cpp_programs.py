"""The example project and fuserec-bench, against the C++ library that is installed in FUSEREC_PREFIX."""

import json
import os
import subprocess
from io import StringIO
from pathlib import Path

import fuserec
import numpy as np
import pandas as pd
import pytest
from models import archived

EXAMPLE = Path(__file__).parents[2] / "examples" / "cpp"


def run(*command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def table(output, *names):
    return pd.read_csv(StringIO(output), sep="\t", names=names, converters=dict.fromkeys(names[1:], float))


@pytest.fixture(scope="module")
def prefix():
    if not os.environ.get("FUSEREC_PREFIX"):
        pytest.skip("FUSEREC_PREFIX is unset: it names the folder where the C++ library is installed")
    return Path(os.environ["FUSEREC_PREFIX"])


@pytest.fixture(scope="module")
def example(prefix, tmp_path_factory):
    build = tmp_path_factory.mktemp("example")
    run("cmake", "-S", EXAMPLE, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_FLAGS=-ffast-math")
    run("cmake", "--build", build)
    return build


@pytest.mark.parametrize("name", archived.RECIPES)
def test_cpp_predicts_what_python_does_by_id(example, name, tmp_path):
    model = archived.fit(name)
    model.save(tmp_path / "model")
    items = archived.questions()["item"].unique()
    for user in (117, "a stranger"):
        output = table(run(example / "predict", tmp_path / "model", str(user), *items), "item", "mean", "std")
        mean, std = model.predict(pd.DataFrame({"user": user, "item": items}), return_std=True)
        assert (output["mean"].tolist(), output["std"].tolist()) == (mean.tolist(), std.tolist())


def test_python_recommends_what_cpp_does(example, tmp_path):
    output = table(run(example / "train", tmp_path / "model"), "item", "prediction", "std")
    top = fuserec.load(tmp_path / "model").recommend(["Ada"])
    assert top["item"].tolist() == output["item"].tolist()
    assert set(top["item"]) == {"Brazil", "Dune"}
    np.testing.assert_allclose(top[["prediction", "std"]], output[["prediction", "std"]], rtol=1e-5)


def test_the_benchmark_fits_exported_arrays_as_python_fits_the_tables(prefix, tmp_path):
    ratings, users, items = archived.tables("context")
    train, test = ratings[:280], ratings[280:]
    features = {"user_features": users, "item_features": items}
    columns = {"time_col": "time", "context_cols": ["company"]}
    fuserec.export_arrays(tmp_path, train, test, **features, **columns)
    weights = [f"--{name.replace('_', '-')}={value}" for name, value in archived.WEIGHTS.items()]
    options = ["--data", tmp_path, "--method=g-l1", *weights, "--threads=1,2", "--json"]
    runs = json.loads(run(prefix / "bin" / "fuserec-bench", *options))["runs"]

    model = fuserec.FusedRecommender(0, **archived.WEIGHTS, **columns).fit(train, **features)
    assert len(runs) == 2
    for figures in runs:
        assert figures["objective"] == pytest.approx(model.summary_.objective, rel=1e-12)
        assert figures["rmse"] == pytest.approx(fuserec.metrics.rmse(test["rating"], model.predict(test)))


def test_the_benchmark_lists_events_as_python_does(prefix, tmp_path):
    train, test = fuserec.model_selection.split_per_user(fuserec.datasets.make_films(80).ratings)
    fuserec.export_arrays(tmp_path, train, test)
    options = ["--data", tmp_path, "--events", "--json"]
    (figures,) = json.loads(run(prefix / "bin" / "fuserec-bench", *options))["runs"]

    pair = ["user", "item"]
    hits = fuserec.FusedRecommender().fit(events=train[pair]).recommend()[pair].merge(test[pair])
    shares = hits.groupby("user").size() / test.groupby("user").size()
    assert figures["recall"] == pytest.approx(shares.fillna(0).mean())


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("--method=svd", "svd"),
        ("--data=absent", "absent"),
        ("--users=0", "sizes"),
        ("--fast", "fast"),
        ("--threads=1,two", "two"),
        ("--items=4k", "4k"),
        ("stray", "stray"),
    ],
)
def test_the_benchmark_names_what_is_wrong(prefix, argument, cause):
    done = subprocess.run([prefix / "bin" / "fuserec-bench", argument], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr
