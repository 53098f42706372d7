"""`fuserec demo`"""

import argparse
from pathlib import Path
from typing import Any

from fuserec.cli.messages import say
from fuserec.cli.parsing import add_command

ABOUT = """\
See what fuserec does, on built-in data.

The films and viewers are generated: nothing is downloaded.
"""
EXAMPLES = """
fuserec demo
fuserec demo --write-data films    # ratings.csv, users.csv and items.csv, to try other commands on
"""
VIEWER, N_TERMS = 1, 6


def register(subparsers: Any) -> None:
    parser = add_command(subparsers, "demo", run, ABOUT, EXAMPLES)
    parser.add_argument("--write-data", metavar="FOLDER", help="write the data as three CSV files instead")


def run(args: argparse.Namespace) -> None:
    from fuserec.datasets import make_films

    films = make_films()
    if args.write_data is None:
        _show(*films)
    else:
        _write(films._asdict(), Path(args.write_data).expanduser())


def _write(tables: dict[str, Any], folder: Path) -> None:
    from fuserec.files import write_table

    paths = [folder / f"{name}.csv" for name in tables]
    for path in filter(Path.exists, paths):
        raise ValueError(f"{path} is already there: name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path, table in zip(paths, tables.values(), strict=True):
        write_table(table, path)
    say(f"Wrote {', '.join(map(str, paths))}.")


def _show(ratings: Any, users: Any, items: Any) -> None:
    import pandas as pd

    from fuserec.cli.scores import describe_machine, machine, scores_as_text, verdict_as_text
    from fuserec.cli.terminal import aligned
    from fuserec.estimator import FusedRecommender
    from fuserec.evaluation import evaluate

    def section(title: str, table: dict[str, Any], n_left: int) -> None:
        print(f"\n{title}\n{aligned(pd.DataFrame(table), n_left)}")

    say("Fitting ...")
    models: dict[str, Any] = {}
    scores = evaluate(
        FusedRecommender(), ratings, user_features=users, item_features=items, on_fitted=models.__setitem__
    )
    model = models["random"]
    print(f"{len(ratings):,} generated ratings of {len(items)} films by {len(users)} viewers.\n")
    print(f"{scores_as_text(scores)}\n\n{verdict_as_text(scores)}")

    top = model.recommend([VIEWER], n=5, reasons=True)
    stars = [f"{mean:.1f} +/- {std:.1f}" for mean, std in zip(top["prediction"], top["std"], strict=True)]
    section(
        f"Five films for viewer {VIEWER}, with a standard deviation",
        {"film": top["title"], "because of": top["because_title"], "stars": stars},
        2,
    )

    similar = model.similar_items(top["item"][0], n=3)
    genres = similar["similar_item"].map(items.set_index("item")["genres"])
    section(f"Films similar to {top['title'][0]}", {"film": similar["title"], "genres": genres}, 2)

    terms = model.explain(VIEWER, top["item"][0])
    amounts = [*terms["contribution"][:N_TERMS], terms["contribution"][N_TERMS:].sum()]
    reasons = {"term": [*terms["term"][:N_TERMS], "all other terms"], "stars": [f"{x:+.2f}" for x in amounts]}
    section(f"Why that many stars for {top['title'][0]}?", reasons, 1)

    graph = model.item_graph(3)
    links = {"film": graph["label_a"], "and film": graph["label_b"]}
    links |= {
        "partial correlation": graph["partial_correlation"].map("{:.2f}".format),
        "viewers": graph["n_users"],
    }
    section(
        "Films that surprise the same viewers (the model was not told of sequels)",
        links,
        2,
    )

    print(f"\n{describe_machine(machine(None))}")
    print("Next, on your own data: fuserec evaluate ratings.csv --items items.csv")
