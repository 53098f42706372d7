"""The estimator's parameters as options. One that is not given is not passed on, and so keeps its default."""

import argparse
import ast
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

PRECISIONS = ("full", "diagonal", "identity")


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


def comma_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


_WHOLE = {"type": _auto_or(int, "a whole number"), "metavar": "N"}
_NUMBER = {"type": _auto_or(float, "a number"), "metavar": "X"}
_WEIGHT = {"type": _auto_or(_numbers, "numbers such as 0.1,1,10"), "metavar": "X[,X...]"}
_NAME = {"metavar": "NAME"}

GROUPS: dict[str, dict[str, tuple[dict[str, Any], str]]] = {
    "columns (the usual names are found; time and context are used only when named)": {
        "user_col": (_NAME, "the column of user ids"),
        "item_col": (_NAME, "the column of item ids"),
        "rating_col": (_NAME, "the column of ratings"),
        "time_col": (_NAME, "the column of dates or timestamps"),
        "context_cols": (
            {"type": comma_list, "action": "extend", "metavar": "NAME[,NAME...]"},
            "columns that describe the occasion of a rating",
        ),
        "label_col": (_NAME, "the column of the items' file to show beside ids"),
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
        "rating_range": (
            {"type": _auto_or(_ends, "LOW,HIGH or none"), "metavar": "LOW,HIGH"},
            "clip predictions to this scale, or none",
        ),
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
            default = _defaults()[name]
            about += "" if default is None else f" (default: {default})"
            group.add_argument("--" + name.replace("_", "-"), default=argparse.SUPPRESS, help=about, **kind)


def given_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for options in GROUPS.values() for name in options if name in args}


@cache
def _defaults() -> dict[str, Any]:
    """The estimator's defaults, read from its source: to import it would make `--help` wait for pandas."""
    module = ast.parse((Path(__file__).parent.parent / "estimator.py").read_bytes())
    members = (member for node in module.body if isinstance(node, ast.ClassDef) for member in node.body)
    signature = next(f.args for f in members if isinstance(f, ast.FunctionDef) and f.name == "__init__")
    names = [argument.arg for argument in signature.args[1:] + signature.kwonlyargs]
    values = [ast.literal_eval(value) for value in signature.defaults + signature.kw_defaults if value]
    return dict(zip(names, values, strict=True))
