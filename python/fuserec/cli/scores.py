"""An evaluation's scores, for people and for programs."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from fuserec import _core
from fuserec.cli.messages import counted, say
from fuserec.evaluation.formatting import readable_scores
from fuserec.files import atomic_write, write_table
from fuserec.fitting.settings import thread_count

_SPLITS = {"random": "Random hold-out", "test": "Test file", "forward": "Forward split (the latest {unit}s)"}
_SUBSETS = {
    "all": "",
    "known ids": ", known users and items",
    "new user": ", new users",
    "new item": ", new items",
}
_TABLE_SUFFIXES = (".csv", ".tsv", ".gz", ".parquet", ".xlsx")


def write_scores(scores: pd.DataFrame, n_jobs: int | None, form: str | None, output: str | None) -> None:
    suffix = Path(output or "").suffix.lower()
    form = form or ("json" if suffix == ".json" else "csv" if suffix in _TABLE_SUFFIXES else "text")
    ran_on = machine(n_jobs)
    if form == "csv":
        say(describe_machine(ran_on))
        write_table(scores, output)
        return
    if form == "json":
        records = scores.astype(object).where(scores.notna(), None).to_dict("records")
        text = json.dumps({**ran_on, "liked": scores.attrs["liked"], "scores": records}, indent=2)
    else:
        text = f"{scores_as_text(scores)}\n{describe_machine(ran_on)}"
    if output in (None, "-"):
        print(text)
    else:
        with atomic_write(str(output)) as file:
            file.write(f"{text}\n".encode())


def machine(n_jobs: int | None) -> dict[str, Any]:
    info = _core.build_info()
    return info | {"threads": (thread_count(n_jobs) or info["threads"]) if info["openmp"] else 1}


def describe_machine(info: dict[str, Any]) -> str:
    threads = counted(info["threads"], "thread") + (
        "" if info["openmp"] else " (serial: built without OpenMP)"
    )
    return f"fuserec {info['version']}, CPU level {info['cpu_level']}, {threads}."


def scores_as_text(scores: pd.DataFrame) -> str:
    blocks, liked = [], scores.attrs["liked"]
    unit = "pair" if liked is None else "rating"
    for (split, rows), block in scores.groupby(["split", "rows"], sort=False):
        heading = _SPLITS[str(split)].format(unit=unit) + _SUBSETS[str(rows)]
        title, cells = f"{heading}: {counted(block['n'].iloc[0], unit)}", readable_scores(block)
        blocks.append(f"{title}\n{aligned(cells, n_left=1)}\n")
    if liked is None:
        return "\n".join([*blocks, "Recall@10 is the share of a user's held-out items in their top ten."])
    blocks.append(
        "Lower RMSE and MAE are better. Coverage is the share of ratings inside their 90% interval."
    )
    if scores["recall_at_10"].notna().any():
        blocks.append(
            f"Recall@10 is the share of a user's held-out items rated {liked:g} or more in their top ten."
        )
    return "\n".join(blocks)


def aligned(cells: Mapping[str, Iterable[Any]] | pd.DataFrame, n_left: int) -> str:
    """A small table of text, indented, with its first `n_left` columns flush left and the others right."""
    columns = []
    for k, (name, column) in enumerate(cells.items()):
        texts = [str(name), *map(str, column)]
        width = max(map(len, texts))
        columns.append([text.ljust(width) if k < n_left else text.rjust(width) for text in texts])
    return "\n".join("  " + "  ".join(row).rstrip() for row in zip(*columns, strict=True))
