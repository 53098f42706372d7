"""The estimator's parameters as options. One that is not given is not passed on, and so keeps its default."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

PRECISIONS = ("full", "diagonal", "identity")

# The estimator's defaults other than None, for `--help`, which must not wait for it to be imported.
DEFAULTS = {
    **dict.fromkeys(("n_factors", "precision_prior", "max_pairs", "rating_range", "solver", "tol"), "auto"),
    **dict.fromkeys(("user_fusion", "item_fusion", "precision_fusion", "sparsity", "tau"), "auto"),
    "effort": "normal",
    "precision": "full",
    "penalty": "l1",
    "standardize": True,
    "criterion": "rmse",
    "max_iter": 500,
    "random_state": 0,
}


def _auto_or(parse: Callable[[str], Any], expected: str) -> Callable[[str], Any]:
    def convert(text: str) -> Any:
        try:
            return text if text == "auto" else parse(text)
        except ValueError:
            raise argparse.ArgumentTypeError(f"expected auto or {expected}, not {text!r}") from None

    return convert


def _numbers(text: str) -> float | list[float]:
    values = [float(part) for part in text.split(",")]
    return values if len(values) > 1 else values[0]


def _ends(text: str) -> tuple[float, float] | None:
    if text.lower() == "none":
        return None
    low, high = map(float, text.split(","))
    return low, high


def _precision(text: str) -> str | Path:
    if text not in PRECISIONS and not Path(text).expanduser().is_file():
        raise argparse.ArgumentTypeError(f"expected {', '.join(PRECISIONS)} or a file, not {text!r}")
    return text if text in PRECISIONS else Path(text).expanduser()


def _kind(text: str) -> tuple[str, str]:
    name, equals, kind = text.rpartition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"expected NAME=KIND, not {text!r}")
    return name, kind


def comma_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


_WHOLE = {"type": _auto_or(int, "a whole number"), "metavar": "N"}
_NUMBER = {"type": _auto_or(float, "a number"), "metavar": "X"}
_WEIGHT = {"type": _auto_or(_numbers, "numbers such as 0.1,1,10"), "metavar": "X[,X...]"}
_NAME = {"metavar": "NAME"}

GROUPS: dict[str, dict[str, tuple[dict[str, Any], str]]] = {
    "columns, by name or position from 1 (usual names are found; time and context are used only if given)": {
        "user_col": (_NAME, "the column of user ids"),
        "item_col": (_NAME, "the column of item ids"),
        "rating_col": (_NAME, "the column of ratings, or a pattern such as 'Q1_*' for a survey's items"),
        "time_col": (_NAME, "the column of dates or timestamps"),
        "context_cols": (
            {"type": comma_list, "action": "extend", "metavar": "NAME[,NAME...]"},
            "columns that describe the occasion of a rating",
        ),
        "count_col": (_NAME, "the column of the events that says how often, or for how long"),
        "label_col": (_NAME, "the column of the items' file to show beside ids"),
        "feature_kinds": (
            {
                "type": lambda text: [*map(_kind, comma_list(text))],
                "action": "extend",
                "metavar": "NAME=KIND[,...]",
            },
            "what a feature is, if detected wrongly: number, date, category, tags, text, vector or ignore",
        ),
    },
    "ratings": {
        "missing_rating": (
            {"type": comma_list, "action": "extend", "metavar": "X[,X...]"},
            'values that mean "not rated", such as 0 or 99',
        ),
        "rating_levels": (
            {"type": comma_list, "metavar": "WORD,WORD..."},
            "the words that stand for 1, 2, ..., if not the usual ones of surveys",
        ),
        "rating_range": (
            {"type": _auto_or(_ends, "LOW,HIGH or none"), "metavar": "LOW,HIGH"},
            "the scale, or none: ratings outside it are refused, and predictions clipped to it",
        ),
    },
    "model": {
        "effort": ({"choices": ("normal", "quick")}, "quick: no search, few sweeps, a diagonal precision"),
        "n_factors": (_WHOLE, "rank of the factor stage; 0 leaves the thesis's model alone"),
        "precision": (
            {"type": _precision, "metavar": "{" + ",".join(PRECISIONS) + ",FILE}"},
            "how a user's errors relate; FILE is a known matrix with item ids on both axes",
        ),
        "penalty": ({"choices": ("l1", "tlp")}, "tlp does not shrink groups towards each other"),
        "precision_prior": (_NUMBER, "pseudo-ratings that keep variances from collapsing"),
        "max_pairs": (_WHOLE, "budget of item pairs within users that may correlate"),
        "standardize": ({"action": argparse.BooleanOptionalAction}, "centre and scale ratings and features"),
    },
    "penalty weights (one number, or a list to search)": {
        "user_fusion": (_WEIGHT, "draws users' coefficients together"),
        "item_fusion": (_WEIGHT, "draws items' coefficients together"),
        "precision_fusion": (_WEIGHT, "draws users' precision matrices together"),
        "sparsity": (_WEIGHT, "removes links between items"),
        "tau": (_WEIGHT, "where tlp stops growing"),
        "criterion": ({"choices": ("rmse", "likelihood")}, "what the search goes by"),
    },
    "solver": {
        "solver": ({"choices": ("auto", "admm")}, "admm is the published algorithm"),
        "tol": (_NUMBER, "stop at this optimality"),
        "max_iter": ({"type": int, "metavar": "N"}, "stop after this many outer steps"),
        "n_jobs": ({"type": int, "metavar": "N"}, "threads, if not all cores; results do not depend on it"),
        "random_state": ({"type": int, "metavar": "SEED"}, "seed of the hold-out and the factor stage"),
    },
}


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--verbose",
        action=argparse.BooleanOptionalAction,
        help="show progress bars, or do not (default: when standard error is a terminal)",
    )
    for title, options in GROUPS.items():
        group = parser.add_argument_group(title)
        for name, (kind, about) in options.items():
            about += f" (default: {DEFAULTS[name]})" if name in DEFAULTS else ""
            group.add_argument("--" + name.replace("_", "-"), default=argparse.SUPPRESS, help=about, **kind)


def given_options(args: argparse.Namespace) -> dict[str, Any]:
    given = {name: getattr(args, name) for options in GROUPS.values() for name in options if name in args}
    return {name: dict(value) if name == "feature_kinds" else value for name, value in given.items()}
