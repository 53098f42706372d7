import re
import subprocess
import sys

import fuserec
import pytest
from fuserec.cli import COMMANDS, build_parser
from fuserec.cli.options import DEFAULTS
from fuserec.cli.training import build_estimator


def estimator_for(*options):
    return build_estimator(build_parser().parse_args(["evaluate", "ratings.csv", *options]))


@pytest.mark.parametrize("command", ["evaluate", "fit"])
def test_every_parameter_is_an_option_that_shows_the_estimators_default(run, command):
    entries = [" ".join(entry.split()) for entry in re.split(r"\n  (?=--)", run(command, "--help").out)]
    for name, default in fuserec.FusedRecommender().get_params().items():
        [entry] = [entry for entry in entries if re.match(f"--{name.replace('_', '-')}[ ,]", entry)]
        assert default is None or name == "verbose" or f"(default: {default})" in entry


def test_the_help_has_no_other_defaults_than_the_estimator():
    assert DEFAULTS.items() <= fuserec.FusedRecommender().get_params().items()


def test_no_options_give_the_default_estimator():
    assert estimator_for().get_params() == fuserec.FusedRecommender().get_params()


@pytest.mark.parametrize(
    ("options", "name", "value"),
    [
        ("--n-factors 0", "n_factors", 0),
        ("--n-factors auto", "n_factors", "auto"),
        ("--user-fusion 0.1,1e1", "user_fusion", [0.1, 10]),
        ("--sparsity inf", "sparsity", float("inf")),
        ("--rating-range -10,10", "rating_range", (-10, 10)),
        ("--rating-range none", "rating_range", None),
        ("--context-cols a,b --context-cols c", "context_cols", ["a", "b", "c"]),
        (
            "--feature-kinds a=text,b=tags --feature-kinds c=date",
            "feature_kinds",
            {"a": "text", "b": "tags", "c": "date"},
        ),
        ("--no-standardize", "standardize", False),
        ("--n-jobs -1", "n_jobs", -1),
        ("--verbose", "verbose", True),
    ],
)
def test_options_reach_the_estimator(options, name, value):
    assert getattr(estimator_for(*options.split()), name) == value


def test_a_known_precision_comes_from_a_file(tmp_path):
    (tmp_path / "omega.csv").write_text(",1,007\n1,2,-0.5\n007,-0.5,3\n")
    matrix = estimator_for("--precision", str(tmp_path / "omega.csv")).precision
    assert matrix.to_dict() == {"1": {"1": 2, "007": -0.5}, "007": {"1": -0.5, "007": 3}}


@pytest.mark.parametrize(
    "options",
    ["--n-factors 1.5", "--penalty l2", "--tau 1,,2", "--rating-range 5", "--precision ful", "--n-fac 2"],
)
def test_a_malformed_option_is_a_usage_error(run, options):
    assert options.split()[0] in run("evaluate", "ratings.csv", *options.split()).error(code=2)


def test_an_impossible_value_is_refused_before_the_ratings_are_read(run):
    assert "--user-fusion must be at least 0" in run("evaluate", "absent.csv", "--user-fusion", "-1").error()


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(run, command):
    assert f"  fuserec {command}" in run(command, "--help").out.split("examples:")[1]


def test_no_command_is_a_usage_error(run):
    result = run()
    assert (result.code, result.out) == (2, "") and "examples:" in result.err


def output_and_imports(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "fuserec", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize("arguments", ["--help", "--version", "fit --help"])
def test_help_does_not_wait_for_heavy_imports(arguments):
    output, imported = output_and_imports(*arguments.split())
    assert "fuserec" in output and "argparse" in imported
    assert not imported & {"numpy", "pandas"}


@pytest.mark.parametrize("command", ["recommend", "similar", "graph"])
def test_answering_from_a_model_does_not_wait_for_what_only_a_fit_needs(saved, command):
    output, imported = output_and_imports(command, saved, "-n", "1")
    assert "item" in output and "pandas" in imported
    assert not imported & {"sklearn", "scipy.sparse", "joblib"}
