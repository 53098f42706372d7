"""`fuserec effects`"""

import argparse
from typing import Any

from fuserec.cli import serving
from fuserec.cli.outputs import check_output
from fuserec.cli.parsing import add_command, add_output
from fuserec.cli.terminal import show_table

ABOUT = """\
List what features or contexts add to ratings.

For users: each one's preference for each item feature, per unit of it. For items: each one's appeal to each
user feature. For context: each level's effect, with a 90% interval.
"""
EXAMPLES = """
fuserec effects model.fuserec -o preferences.xlsx
fuserec effects model.fuserec --of context
"""


def register(subparsers: Any) -> None:
    parser = add_command(subparsers, "effects", run, ABOUT, EXAMPLES)
    serving.add_model_argument(parser)
    parser.add_argument("--of", choices=("users", "items", "context"), default="users", help="default: users")
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    check_output(args.output, args.model)

    model = serving.load_model(args)
    codebook = model.fitted_.codebook
    if args.of == "context":
        show_table(model.context_effects(), args.output, "What each context adds to a rating")
        return
    other = codebook.items if args.of == "users" else codebook.users
    if not other.encoder.names:
        raise ValueError(f"the model has no {other.name} features: fit it with --{other.name}s")
    effects = model.feature_effects(args.of.removesuffix("s")).reset_index(allow_duplicates=True)
    show_table(serving.with_labels(model, effects), args.output, "What each feature adds to a rating")
