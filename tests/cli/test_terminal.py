import json
import re
import sys

import pandas as pd
import pytest
from fuserec.cli.terminal import MOST_ROWS, show_table
from fuserec.fitting import progress
from fuserec.fitting.settings import read_settings


@pytest.fixture
def on_terminal(capsys, monkeypatch):
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True)
    monkeypatch.setenv("COLUMNS", "60")


def test_a_terminal_gets_a_titled_and_rounded_table(run, saved, fitted, on_terminal):
    title, header, _, first, *_ = run("similar", saved, "--item=1", "-n", 3).out.splitlines()
    best = fitted.similar_items(1).iloc[0]
    assert title == "Similar items" and header.split() == list(best.index)
    assert float(first.split()[3]) == pytest.approx(best["score"], rel=0.01) and len(first.split()[3]) < 7
    assert run("similar", saved, "--item=1", "-o", "-").table()["score"][0] == pytest.approx(best["score"])


def test_text_wraps_whole_and_cannot_command_the_terminal(capsys, on_terminal):
    words = [f"word{k}" for k in range(40)]
    table = pd.DataFrame({"text": [" ".join(words), "\x1b[2J千と千尋", None], "x": [1.23456, -1e-9, None]})
    show_table(table, None, "Title")
    out = capsys.readouterr().out
    assert re.findall(r"word\d+", out) == words and "\x1b" not in out and "nan" not in out.lower()
    assert max(map(len, out.splitlines())) <= 60 and " 1.23\n" in out and " 0.00\n" in out


def test_a_table_that_is_too_wide_gets_a_line_for_each_cell(capsys, on_terminal):
    show_table(pd.DataFrame({f"column{k}": [k, -k] for k in range(1, 21)}), None, "Title")
    lines = [line.split() for line in capsys.readouterr().out.splitlines()[1:] if line]
    assert lines == [[f"column{k}", str(sign * k)] for sign in (1, -1) for k in range(1, 21)]


@pytest.mark.parametrize(("n_rows", "last"), [(0, "-"), (MOST_ROWS + 2, "2 more rows")])
def test_empty_and_long_tables(capsys, on_terminal, n_rows, last):
    show_table(pd.DataFrame({"x": range(n_rows)}), None, "Title")
    assert last in capsys.readouterr().out.splitlines()[-1]


def test_progress_rises_and_shows_the_time_left(fitted, monkeypatch, capsys):
    bar, shares = progress.progress_bar("fitting", 1, shown=True), []
    monkeypatch.setattr(progress, "progress_bar", lambda *_: bar)
    choices = ["item precision", "examples", "ranker", "item precision"]
    with progress.fit_progress(read_settings(fitted.get_params()), True, True, True) as on_progress:
        for step in [("factors", 1), ("factors", 99), ("links", 0), *((stage, 0) for stage in choices)]:
            on_progress(*step)
            shares.append(bar.n)
    assert shares == sorted(set(shares)) and 0 < shares[0] < shares[-1] < 1
    assert re.search(r"100%.* 00:00 left", capsys.readouterr().err)


def test_fit_shows_progress_for_lists_too(run, files, tmp_path):
    said = run("fit", files / "ratings.csv", "--verbose", "--effort=quick", "-o", tmp_path / "model").err
    assert re.search(r"fitting 100%.*fitting lists 100%", said, re.DOTALL)


def test_evaluate_ends_with_its_verdict(run, files):
    command = ("evaluate", files / "ratings.csv", "--effort=quick", "--time-col=timestamp")
    text, verdict = run(*command).out, json.loads(run(*command, "--format=json").out)["verdict"]
    assert text.startswith("Forward split") and text.endswith(f"Verdict, on the forward split\n{verdict}\n")
    assert verdict in run(*command, "--format=csv").err


def test_demo_shows_lists_with_reasons_and_similar_items(run):
    lists, similar = run("demo").out.split("\n\nFive films")[1].split("\n\n")[:2]
    assert "because of" in lists and len(re.findall(r"(?m)^  The .*  The .*\d$", lists)) == 5
    assert similar.startswith("Films similar to") and similar.count("\n  The ") == 3
