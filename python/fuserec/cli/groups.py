"""`fuserec groups`"""

import argparse
from typing import Any

from fuserec.cli import serving
from fuserec.cli.messages import counted, say
from fuserec.cli.outputs import check_output
from fuserec.cli.parsing import add_command, add_output, positive
from fuserec.cli.terminal import show_table

ABOUT = """\
Cut users or items into segments, and say what marks each.

Writes a row per segment or, with --members or another --by, each id and its group. Group 0 is the largest.
"""
EXAMPLES = """
fuserec groups model.fuserec -n 5
fuserec groups model.fuserec -n 5 --members -o segments.csv
fuserec groups model.fuserec --side item -n 8
fuserec groups thesis.fuserec --by coefficients --feature year
"""
N_GROUPS = 5


def register(subparsers: Any) -> None:
    parser = add_command(subparsers, "groups", run, ABOUT, EXAMPLES)
    serving.add_model_argument(parser)
    parser.add_argument(
        "-n", "--n-groups", type=positive, metavar="N", help=f"how many (default: {N_GROUPS})"
    )
    parser.add_argument("--side", choices=("user", "item"), default="user", help="default: %(default)s")
    parser.add_argument("--members", action="store_true", help="list each id's segment")
    parser.add_argument(
        "--by",
        choices=("taste", "coefficients", "precision"),
        help="the whole model's tastes (default), equal fused coefficients, or users' precision matrices",
    )
    parser.add_argument("--feature", metavar="NAME", help="group by equal coefficients of this one feature")
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    by = args.by or ("taste" if args.feature is None else "coefficients")
    if args.feature is not None and by != "coefficients":
        raise ValueError(f"--feature groups by coefficients, and not by {by}")
    if by == "coefficients" and args.n_groups is not None:
        raise ValueError("the fit decides how many groups of equal coefficients there are: leave out -n")
    if by == "precision" and args.side == "item":
        raise ValueError("only users have precision matrices: leave out --side")
    check_output(args.output, args.model)

    model, n_groups = serving.load_estimator(args), args.n_groups or N_GROUPS
    labels_of = model.user_groups if args.side == "user" else model.item_groups
    result: Any
    if by == "coefficients":
        result = labels_of(feature=args.feature)
    elif by == "precision":
        result = model.precision_groups(n_groups)
    else:
        result = labels_of(n_groups=n_groups) if args.members else model.describe_groups(args.side, n_groups)
    table = result.reset_index()
    found = f"Found {counted(table['group'].nunique(), 'group')}"
    stability = result.attrs.get("stability")
    say(f"{found}." if stability is None else f"{found}, with a stability of {stability:.2f} (from 0 to 1).")
    show_table(serving.with_labels(model, table), args.output, f"Groups of {args.side}s, by {by}")
