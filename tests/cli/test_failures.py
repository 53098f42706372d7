import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from fuserec import FusedRecommender

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")


def start(*arguments, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen([sys.executable, "-m", "fuserec", *map(str, arguments)], text=True, **streams)


def test_bad_inputs_fail_in_one_line(run, files, saved, tmp_path):
    assert run("evaluate", "absent.csv").error().endswith("absent.csv: No such file or directory")
    (tmp_path / "text.csv").write_text('user,item,rating\n1,2,3\n1,3,"good\n\x1b[2J"\n')
    assert "row 3, which is not a number" in run("evaluate", tmp_path / "text.csv").error()
    assert "ratings.csv" in run("predict", files / "ratings.csv", saved).error()
    assert "films.fuserec" in run("predict", saved, saved).error()


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("absent/model", "No such file"),
        (".", "folder"),
        ("new/", "folder"),
        ("", "folder"),
        ("-", "name a file"),
    ],
)
def test_a_bad_output_is_refused_before_the_fit(run, files, tmp_path, monkeypatch, output, cause):
    monkeypatch.chdir(tmp_path)
    result = run("fit", files / "ratings.csv", "-o", output)
    assert cause in result.error() and "Read" not in result.err
    assert not list(tmp_path.iterdir())


@posix
def test_no_output_replaces_an_input(run, files, saved, tmp_path):
    ratings, before = files / "ratings.csv", saved.read_bytes()
    (tmp_path / "link").symlink_to(ratings)
    for command in (
        ("fit", ratings, "-o", tmp_path / "link"),
        ("fit", ratings, "--items", files / "items.csv", "-o", files / "items.csv"),
        ("evaluate", "other.csv", "--test", ratings, "-o", ratings),
        ("predict", saved, ratings, "-o", ratings),
        ("graph", saved, "-o", saved),
    ):
        assert "also an input" in run(*command).error()
    assert saved.read_bytes() == before


def test_features_must_name_their_ids(run, films, files, tmp_path):
    assert (
        "found no item ids" in run("evaluate", files / "ratings.csv", "--items", files / "users.csv").error()
    )
    with pytest.raises(ValueError, match="are they the items'"):
        FusedRecommender().fit(films.ratings, user_features=films.items)


def test_an_unforeseen_error_is_one_line_too(run, files, monkeypatch):
    monkeypatch.setattr(FusedRecommender, "fit", lambda *_, **__: 1 / 0)
    assert "ZeroDivisionError" in run("evaluate", files / "ratings.csv").error()


def test_a_warning_is_one_line_and_no_failure(run, files, tmp_path):
    options = "--n-factors 0 --effort quick --max-iter 1 --tol 1e-12"
    result = run(
        "fit", files / "ratings.csv", "--items", files / "items.csv", *options.split(), "-o", tmp_path / "m"
    )
    [warning] = [line for line in result.err.splitlines() if line.startswith("fuserec: warning: ")]
    assert result.code == 0 and "raise --max-iter" in warning


@posix
def test_ctrl_c_leaves_the_old_file(files, tmp_path):
    (tmp_path / "model").write_text("old")
    endless = ("--n-factors", "0", "--user-fusion", ",".join(map(str, range(1, 100))))
    endless += ("--item-fusion", endless[-1], "--items", files / "items.csv")
    with start("fit", files / "ratings.csv", *endless, "-o", tmp_path / "model") as process:
        assert process.stderr.readline().startswith("Read")
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().splitlines()[-1] == "fuserec: interrupted"
    assert process.returncode == 130
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@posix
def test_a_closed_pipe_ends_quietly(files, saved):
    with start("predict", saved, files / "ratings.csv") as process:
        process.stdout.close()
        assert process.stderr.read() == ""
    assert process.returncode == 141


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_standard_output_is_an_error(saved):
    with Path("/dev/full").open("w") as full, start("graph", saved, "-n", "1", stdout=full) as process:
        assert process.stderr.read().splitlines()[-1] == "fuserec: error: No space left on device"
    assert process.returncode == 1
