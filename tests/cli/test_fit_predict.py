import io
import json
import shutil

import fuserec
import numpy as np
import pandas as pd
import pytest
from fuserec.evaluation import evaluate


def test_the_command_line_gives_pythons_predictions(run, films, files, saved, fitted):
    table = run("predict", saved, files / "ratings.csv").table()
    mean, std = fitted.predict(films.ratings, return_std=True)
    assert list(table.columns) == ["user", "item", "prediction", "std"]
    assert table[["user", "item"]].equals(films.ratings[["user", "item"]])
    np.testing.assert_allclose(table[["prediction", "std"]].T, [mean, std], rtol=1e-13)


def test_predict_takes_newcomers_and_names_unknown_ids(run, saved, fitted, tmp_path):
    tables = {
        "pairs": pd.DataFrame({"user": ["new", "=1+1", "1", "1"], "item": [1, 1, 900, 901]}),
        "history": pd.DataFrame({"user": "new", "item": [2, 3], "rating": [5, 5]}),
        "items": pd.DataFrame({"item": [900], "year": [2000], "genres": ["Horror"]}),
    }
    for name, table in tables.items():
        table.to_csv(tmp_path / name, index=False)
    options = ("--history", tmp_path / "history", "--items", tmp_path / "items", "--known")
    result = run("predict", saved, tmp_path / "pairs", *options)
    table = result.table()
    expected = fitted.predict(tables["pairs"], history=tables["history"], item_features=tables["items"])
    np.testing.assert_allclose(table["prediction"], expected, rtol=1e-13)
    assert table["user"].tolist() == ["new", "'=1+1", "1", "1"]
    assert table["item_known"].tolist() == [True, True, False, False]
    assert "1 of 3 users ('=1+1')" in result.err and "1 of 3 items ('901')" in result.err


def test_pairs_may_come_from_standard_input(run, saved, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"3,4\n")))
    assert run("predict", saved, "-").out.splitlines()[1].startswith("3,4,")


def test_fit_says_what_it_left_out(run, films, tmp_path):
    ratings = pd.concat([films.ratings, films.ratings[:3], films.ratings[:2].assign(rating=None)])
    ratings.to_csv(tmp_path / "ratings.csv", index=False)
    films.items[4:].assign(url=lambda items: "film/" + items["item"].astype(str)).to_csv(
        tmp_path / "items.csv", index=False
    )
    options = ("--items", tmp_path / "items.csv", "--effort", "quick", "-o", tmp_path / "model")
    result = run("fit", tmp_path / "ratings.csv", *options)
    assert (result.code, result.out) == (0, "")
    for message in (
        "Skipped 2 rows",
        "Merged 3 repeated rows",
        "columns 'url' are not used",
        "'genres' (tags), 'title' (text)",
        "No features for 4 rated items",
    ):
        assert message in result.err
    assert "--time-col" in result.err


def test_unusual_columns_time_and_context_carry_over_to_predict(run, films, tmp_path):
    ratings = films.ratings.set_axis(["Guest", "Hotel", "Mark", "When"], axis=1)
    ratings["Trip"] = np.where(ratings["When"] % 2, "work", "family")
    ratings["Mark"] += ratings["Trip"] == "work"
    ratings.to_csv(tmp_path / "stays.csv", sep=";", decimal=",", index=False)
    fit = ("fit", tmp_path / "stays.csv", "-o", tmp_path / "model", "--effort", "quick")
    assert "name it with --user-col" in run(*fit).error()
    names = "--user-col guest --item-col hotel --rating-col mark --time-col when --context-cols trip"
    assert run(*fit, *names.split()).code == 0
    (tmp_path / "pairs.csv").write_text("Guest,Hotel,Trip\n1,1,work\n1,1,Family\n1,1,solo\n")
    result = run("predict", tmp_path / "model", tmp_path / "pairs.csv")
    assert -result.table()["prediction"].diff()[1] == pytest.approx(1, abs=0.25)
    assert "taken as not given: 'solo'." in result.err
    assert "uses 'When', which the pairs do not give" in result.err


def test_a_movielens_release_brings_its_features(run, films, tmp_path):
    (tmp_path / "release").mkdir()
    films.ratings.to_csv(tmp_path / "release" / "ratings.csv", index=False)
    films.items.drop(columns="year").to_csv(tmp_path / "release" / "movies.csv", index=False)
    archive = shutil.make_archive(str(tmp_path / "release"), "zip", tmp_path, "release")
    for source in (tmp_path / "release", archive):
        assert run("fit", source, "--effort", "quick", "-o", tmp_path / "model").code == 0
        assert "genres=Drama" in fuserec.load(tmp_path / "model").user_coef_.columns
    assert (
        "also an input" in run("fit", tmp_path / "release", "-o", tmp_path / "release" / "movies.csv").error()
    )


def test_evaluate_prints_the_same_scores_in_each_format(run, films, files, tmp_path):
    command = ("evaluate", files / "ratings.csv", "--effort", "quick", "--n-jobs", "2")
    expected = evaluate(fuserec.FusedRecommender(effort="quick"), films.ratings)
    info = fuserec.build_info()

    text = run(*command).out
    assert f"{expected['rmse'][0]:.4f}" in text and f"CPU level {info['cpu_level']}, 2 threads" in text
    pd.testing.assert_frame_equal(run(*command, "--format", "csv").table(), expected)
    assert run(*command, "-o", tmp_path / "scores.json").out == ""
    record = json.loads((tmp_path / "scores.json").read_text())
    assert (record["liked"], record["threads"]) == (4, 2)
    pd.testing.assert_frame_equal(pd.DataFrame(record["scores"]).fillna(np.nan), expected, check_dtype=False)


def test_demo_beats_the_baselines_and_finds_sequels(run):
    lines = [line.strip() for line in run("demo").out.splitlines()]
    own, biases = (
        next(float(line.removeprefix(name).split()[0]) for line in lines if line.startswith(name))
        for name in ("fuserec ", "user and item biases")
    )
    assert own < biases - 0.1
    assert any(" II " in line for line in lines)


def test_demo_writes_its_data_but_not_over_files(run, tmp_path):
    assert run("demo", "--write-data", tmp_path / "films").code == 0
    assert len(fuserec.read_features(tmp_path / "films" / "items.csv")) == 200
    assert "already there" in run("demo", "--write-data", tmp_path / "films").error()
