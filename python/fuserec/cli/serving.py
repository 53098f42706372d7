"""What the commands that use a saved model share."""

import argparse
from typing import TYPE_CHECKING, Any

from fuserec.cli.history import read_history
from fuserec.cli.inputs import add_text_options, read_side
from fuserec.cli.messages import counted, say

if TYPE_CHECKING:
    import pandas as pd

    from fuserec.estimator import FusedRecommender
    from fuserec.queries import Queries
    from fuserec.tables.sides import Side


def add_model_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file that `fuserec fit` wrote")
    parser.add_argument("--n-jobs", type=int, metavar="N", help="threads (default: all cores)")


def add_newcomers(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what the fit did not see (the model is not changed)")
    group.add_argument(
        "--history", metavar="FILE", help="new ratings, by new or known users, or one person's export"
    )
    group.add_argument("--users", metavar="FILE", action="append", help="features of new users")
    group.add_argument("--items", metavar="FILE", action="append", help="features of new items")
    add_text_options(parser)


def add_occasion(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--at", metavar="TIME", help="a date or timestamp, if the model has a time column")
    parser.add_argument(
        "--context",
        metavar="NAME=VALUE",
        type=_assignment,
        action="append",
        help="the value of a context column; repeat for several",
    )


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name.strip(), value.strip()


def occasion(args: argparse.Namespace, model: Queries) -> dict[str, Any]:
    context = None if args.context is None else dict(args.context)
    if context:
        say_unknown_context(model, [context])
    return {"at": args.at, "context": context}


def load_model(args: argparse.Namespace) -> Queries:
    from fuserec.persistence.model_file import load
    from fuserec.queries import Queries

    return Queries(load(args.model)[0], args.n_jobs)


def load_estimator(args: argparse.Namespace) -> FusedRecommender:
    """For a command that fits. It starts more slowly, as the estimator imports scikit-learn."""
    from fuserec.estimator import load

    return load(args.model).set_params(n_jobs=args.n_jobs, verbose=False)


def read_newcomers(args: argparse.Namespace, model: Queries) -> dict[str, Any]:
    """`history`, `user_features` and `item_features`, as keywords for the model."""
    columns = model.fitted_.codebook.columns
    newcomers = {
        "history": None if args.history is None else read_history(args, model),
        "user_features": read_side(args, "user", columns),
        "item_features": read_side(args, "item", columns),
    }
    if args.history is not None:
        _say_what_is_odd(model, newcomers["history"], newcomers["item_features"])
    return newcomers


def _say_what_is_odd(model: Queries, history: Any, item_features: Any) -> None:
    """Titles in place of ids, or another scale, would otherwise pass unseen."""
    from fuserec.tables import prepare_new_ratings

    codebook = model.fitted_.codebook.extended(None, None, item_features)[0]
    table = prepare_new_ratings(history, codebook.columns)
    if table is None:
        return
    items = table.items.take(table.item)
    say_unknown(codebook.items, items, "The history's ratings of these say little about taste.")
    fitted = model.fitted_.model.ratings()[2]
    low, high = fitted.min(), fitted.max()
    if n_outside := int(((table.rating < low) | (table.rating > high)).sum()):
        say(f"The history has {counted(n_outside, 'rating')} outside the model's range, {low:g} to {high:g}.")


def with_labels(model: Queries, table: pd.DataFrame) -> pd.DataFrame:
    """The table with each item's label beside it, if its first column holds items."""
    from fuserec.lists.recommending import label_name

    codebook = model.fitted_.codebook
    if table.columns[0] == "item" and codebook.items.labels is not None:
        labels = codebook.items.labels_of(codebook.items.ids.lookup(table.iloc[:, 0]))
        table.insert(1, label_name(codebook), labels, allow_duplicates=True)
    return table


def say_unknown_context(model: Queries, given: Any) -> None:
    """Names the values of context columns that are none of the model's levels."""
    import pandas as pd

    for sentence in model.fitted_.codebook.context.describe_unknown(pd.DataFrame(given)):
        say(sentence)


def say_unknown(side: Side, ids: Any, consequence: str) -> None:
    """Names the ids of which the model has neither ratings nor features."""
    import pandas as pd

    from fuserec.tables.columns import list_names

    distinct = pd.Series(ids).unique()
    unknown = distinct[side.ids.lookup(distinct, f"{side.name} id") < 0]
    if len(unknown):
        share = f"{len(unknown):,} of {counted(len(distinct), side.name)}"
        say(f"Unknown to the model: {share} ({list_names(unknown[:4], 3)}). {consequence}")
