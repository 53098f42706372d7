"""An evaluation's scores, for people and for programs."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from fuserec import _core
from fuserec.cli.messages import counted, say
from fuserec.cli.terminal import aligned, wrapped
from fuserec.evaluation.formatting import list_table, rating_table
from fuserec.evaluation.verdict import headline_split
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
        for line in scores.attrs["verdict"].splitlines():
            say(line)
        return
    if form == "json":
        records = scores.astype(object).where(scores.notna(), None).to_dict("records")
        text = json.dumps(
            {**ran_on, "liked": scores.attrs["liked"], "scores": records, "verdict": scores.attrs["verdict"]},
            indent=2,
        )
    else:
        text = f"{scores_as_text(scores)}\n{describe_machine(ran_on)}\n\n{verdict_as_text(scores)}"
    if output in (None, "-"):
        print(text)
    else:
        with atomic_write(str(output)) as file:
            file.write(f"{text}\n".encode())


def machine(n_jobs: int | None) -> dict[str, Any]:
    info = _core.build_info()
    return info | {"threads": thread_count(n_jobs) or info["threads"]}


def describe_machine(info: dict[str, Any]) -> str:
    threads = counted(info["threads"], "thread")
    return f"fuserec {info['version']}, CPU level {info['cpu_level']}, {threads}."


def scores_as_text(scores: pd.DataFrame) -> str:
    """The tables, with the headline's split first, and what their columns mean."""
    blocks, liked = [], scores.attrs["liked"]
    unit = "pair" if liked is None else "rating"
    ordered = scores.iloc[(scores["split"] != headline_split(scores)).argsort(kind="stable")]
    for (split, rows), block in ordered.groupby(["split", "rows"], sort=False):
        heading = _SPLITS[str(split)].format(unit=unit) + _SUBSETS[str(rows)]
        sizes = f"{counted(block['n'].iloc[0], unit)} of {counted(block['n_users'].iloc[0], 'user')}"
        tables = [aligned(cells, 1) for cells in (rating_table(block), list_table(block)) if len(cells)]
        blocks.append(f"{heading}: {sizes}\n" + "\n\n".join(tables) + "\n")
    notes = []
    if liked is not None:
        notes.append(
            "Lower RMSE and MAE are better. Coverage is the share of ratings inside their 90% interval."
        )
    if scores["log_loss"].notna().any():
        notes.append(
            f"Lower log loss is better. AUC is how often a rating from {liked:g} up outranks a lower one."
        )
    if scores["recall_at_10"].notna().any():
        items = "items" if liked is None else f"items rated {liked:g} or more"
        notes.append(f"Recall@10 is the share of a user's held-out {items} in their top ten.")
        notes.append("NDCG@10 also weighs their places. Catalogue is the share of items in any list.")
        notes.append("After +/- is the standard error over users.")
    return "\n".join([*blocks, wrapped("\n".join(notes))])


def verdict_as_text(scores: pd.DataFrame) -> str:
    split = _SPLITS[headline_split(scores)].partition(" (")[0].lower()
    return wrapped(f"Verdict, on the {split}\n{scores.attrs['verdict']}")
