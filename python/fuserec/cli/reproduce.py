"""`fuserec reproduce`: the experiments of the thesis and of the short paper."""

import argparse
from pathlib import Path
from typing import Any

from fuserec.cli.messages import say
from fuserec.cli.outputs import check_output
from fuserec.cli.parsing import add_command, positive

ABOUT = """\
Rerun an experiment of Fan Yang's thesis (2018), beside its published figures.

  simulation    Table 4.1: seven methods on 100 simulated data sets
  paper         the short paper's four simulated settings, and its figure
  movielens     Table 4.2: seven methods on five splits of MovieLens 100K
  theory        a Monte Carlo check that a known precision lowers variance and prediction error
  correlations  how films' ratings correlate in MovieLens 100K, and the figures of appendix B

The same seed gives the same tables, for any number of processes.
"""
EXAMPLES = """
    fuserec reproduce simulation --replicates 10
    fuserec reproduce movielens --data ml-100k.zip -o results
"""
ON_MOVIELENS = ("movielens", "correlations")


def register(subparsers: Any) -> None:
    parser = add_command(subparsers, "reproduce", run, ABOUT, EXAMPLES)
    parser.add_argument("experiment", choices=("simulation", "paper", "theory", *ON_MOVIELENS))
    parser.add_argument("--data", metavar="PATH", help="MovieLens folder or zip (default: download 100K)")
    parser.add_argument(
        "--replicates", type=positive, metavar="N", help="default: 100; movielens 5; theory 400"
    )
    parser.add_argument("--random-state", type=int, default=0, metavar="SEED", help="default: 0")
    parser.add_argument("--n-jobs", type=int, default=-1, metavar="N", help="processes (default: all cores)")
    parser.add_argument("--quiet", "-q", action="store_true", help="show no progress bar")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FOLDER",
        help="also write the tables and each replicate as CSV, and the figures",
    )


def run(args: argparse.Namespace) -> None:
    from fuserec import reproduce
    from fuserec.files import atomic_write, write_table

    options = _options(args)
    folder = None if args.output is None else Path(args.output).expanduser()
    if folder is not None:
        folder.mkdir(parents=True, exist_ok=True)
        check_output(str(folder / f"{args.experiment}-replicates.csv"))

    result = getattr(reproduce, args.experiment)(**options)
    for name, table in result.tables.items():
        print(f"{name}\n{table.to_string(index=False, na_rep='', float_format='{:.4g}'.format)}\n")
    if folder is None:
        if result.figures:
            say("To get the figures too, give -o FOLDER.")
        return
    for name, table in {**result.tables, "replicates": result.replicates}.items():
        if table is not None:
            write_table(table, folder / f"{args.experiment}-{name}.csv")
    for name, figure in result.figures.items():
        with atomic_write(folder / f"{name}.png") as file:
            figure.savefig(file, format="png", dpi=110)


def _options(args: argparse.Namespace) -> dict[str, Any]:
    if args.data is not None and args.experiment not in ON_MOVIELENS:
        raise ValueError(f"{args.experiment} draws its own data, so it takes no --data")
    options: dict[str, Any] = {"path": args.data} if args.experiment in ON_MOVIELENS else {}
    if args.experiment == "correlations":
        if args.replicates is not None:
            raise ValueError("correlations draws nothing at random, so it takes no --replicates")
        return options
    if args.replicates is not None:
        options["replicates"] = args.replicates
    return options | {"seed": args.random_state, "n_jobs": args.n_jobs, "verbose": not args.quiet}
