"""Milliseconds of each call through Python, the command line and C++, on generated data of several sizes.

    python bench/calls.py [ROWS ...] [--cpp build/fuserec-bench] [--only python cli cpp] [--cpu]

Users grow in proportion to the rows, and items with their square root. The last column is the ratio of the
last two sizes, so with ten times the rows a call that is linear shows about 10. A short call counts with the
least of its repeats. `--cpu` counts CPU time, which a busy machine disturbs less.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import fuserec
import generated
import numpy as np
import pandas as pd
from fuserec import FusedRecommender

Calls = Iterator[tuple[str, Callable[[], Any]]]
ONCE = "first "  # Such a call builds what later ones share, so it is not repeated.
READERS = ("csv", "csv.gz", "parquet", "jsonl")


@dataclass(frozen=True)
class Inputs:
    folder: Path
    train: pd.DataFrame
    test: pd.DataFrame
    items: pd.DataFrame  # Each has a description of 30 words.

    @classmethod
    def write(cls, folder: Path, n: int) -> Inputs:
        n_items, rng = int(5 * n**0.5), np.random.default_rng(0)
        data = generated.even(n, max(n // 50, 1000), n_items)
        words = np.char.add("word", rng.zipf(1.3, (n_items, 30)).clip(max=20_000).astype(str))
        items = pd.DataFrame({"item": range(n_items), "description": [" ".join(row) for row in words]})
        inputs = cls(folder, data.train, data.test, items)
        tables = {"events": inputs.events, "test": data.test, "batch": inputs.batch, "items": items}
        for name, table in tables.items():
            table.to_csv(folder / f"{name}.csv", index=False)
        for suffix in ("csv", "csv.gz"):
            data.train.to_csv(folder / f"train.{suffix}", index=False)
        data.train.to_parquet(folder / "train.parquet", index=False)
        data.train.to_json(folder / "train.jsonl", orient="records", lines=True)
        return inputs

    @property
    def events(self) -> pd.DataFrame:
        return self.train[["user", "item"]]

    @property
    def batch(self) -> pd.DataFrame:
        return self.test[::10]


def python_calls(inputs: Inputs) -> Calls:
    for suffix in READERS:
        yield f"read_ratings, {suffix}", partial(fuserec.read_ratings, inputs.folder / f"train.{suffix}")
    yield "pandas.read_csv", partial(pd.read_csv, inputs.folder / "train.csv")
    yield "read_features, text", partial(fuserec.read_features, inputs.folder / "items.csv")
    yield "fit, events", lambda: FusedRecommender().fit(events=inputs.events)
    yield (
        "fit, events and text",
        lambda: FusedRecommender().fit(events=inputs.events, item_features=inputs.items),
    )
    yield "fit, ratings and text", lambda: FusedRecommender().fit(inputs.train, item_features=inputs.items)
    model, (user, item) = FusedRecommender(), inputs.events.iloc[0]
    yield "fit, ratings", lambda: model.fit(inputs.train)
    history = inputs.train[:20].assign(user=-1)
    yield ONCE + "list", lambda: model.recommend(user)
    yield "recommend, one user", lambda: model.recommend(user)
    yield "recommend, one user, reasons", lambda: model.recommend(user, reasons=True)
    yield "recommend, one new user", lambda: model.recommend(-1, history=history)
    yield "recommend, all users", model.recommend
    yield "recommend, 1,000 users, reasons", lambda: model.recommend(range(1000), reasons=True)
    yield "similar_items, one", lambda: model.similar_items(item)
    yield "similar_items, all", model.similar_items
    yield "predict, one pair", lambda: model.predict([(user, item)], return_std=True)
    yield "predict, 20,000 pairs", lambda: model.predict(inputs.test, return_std=True)
    yield ONCE + "distribution", lambda: model.predict_distribution([(user, item)])
    yield "predict_distribution, 20,000 pairs", lambda: model.predict_distribution(inputs.test)
    yield "explain", lambda: model.explain(user, item)
    yield ONCE + "item_graph", model.item_graph
    yield "save", lambda: model.save(inputs.folder / "model")
    yield "load", lambda: fuserec.load(inputs.folder / "model")
    yield ONCE + "update, 2,000 ratings, and a list", lambda: model.update(inputs.batch).recommend(user)


def cli_calls(inputs: Inputs) -> Calls:
    def run(*arguments: str) -> None:
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True, cwd=inputs.folder)

    user, item = inputs.events.iloc[0]
    yield "python -c 'import pandas'", partial(run, "-c", "import pandas")
    for command in (
        "--help",
        "fit --events events.csv --items items.csv -o other",
        "fit train.csv -o model",
        "recommend model --user {user}",
        "recommend model --user {user} --reasons",
        "recommend model",
        "similar model --item {item}",
        "explain model --user {user} --item {item}",
        "predict model test.csv --distribution",
        "graph model",
        "update model batch.csv -o other",
    ):
        yield command, partial(run, "-m", "fuserec", *command.format(user=user, item=item).split())


def cpp_times(inputs: Inputs, program: str) -> Iterator[tuple[str, float]]:
    """fuserec-bench's own wall times."""
    fuserec.export_arrays(inputs.folder / "arrays", inputs.train, inputs.test)
    for kind, more in (("ratings", []), ("events", ["--events"])):
        output = subprocess.check_output([program, "--data", inputs.folder / "arrays", "--json", *more])
        for name, value in json.loads(output)["runs"][0].items():
            call, _, unit = name.rpartition("_")
            if unit in ("s", "ms") and "." not in call:
                yield f"{kind}: {call}", value * (1e3 if unit == "s" else 1)


def cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def timed(calls: Calls, clock: Callable[[], float]) -> Iterator[tuple[str, float]]:
    for name, call in calls:
        times: list[float] = []
        while len(times) < (1 if name.startswith(ONCE) else 5) and sum(times) < 2:
            start = clock()
            call()
            times.append(clock() - start)
        yield name, 1e3 * min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", type=int, default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--cpp", metavar="PROGRAM", help="the path of fuserec-bench, which adds its times")
    parser.add_argument(
        "--only", nargs="+", choices=["python", "cli", "cpp"], default=["python", "cli", "cpp"]
    )
    parser.add_argument("--cpu", action="store_true")
    args = parser.parse_args()
    clock = cpu_seconds if args.cpu else time.perf_counter
    columns = {}
    for n in args.rows:
        with tempfile.TemporaryDirectory() as folder:
            inputs = Inputs.write(Path(folder), n)
            ways = {
                "python": timed(python_calls(inputs), clock),
                "cli": timed(cli_calls(inputs), clock),
                "cpp": cpp_times(inputs, args.cpp) if args.cpp else iter(()),
            }
            columns[f"{n:,}"] = {(way, name): ms for way in args.only for name, ms in ways[way]}
    table = pd.DataFrame(columns)
    if len(columns) > 1:
        table["growth"] = table.iloc[:, -1] / table.iloc[:, -2]
    print(table.to_string(float_format="{:,.2f}".format))


if __name__ == "__main__":
    main()
