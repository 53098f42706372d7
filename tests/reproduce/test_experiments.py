import numpy as np
import pandas as pd
import pytest
from fuserec import reproduce
from fuserec.cli import main
from fuserec.reproduce import simulation_study, theory_study
from fuserec.reproduce.running import gains
from scipy import stats

SEVEN = ["LM", "SOFT", "RSVD", "RLFM", "s-L1", "g-L1", "g-TLP"]


def test_a_replicate_depends_only_on_the_seed_and_its_place():
    local = reproduce.theory(4, sizes=[10], n_jobs=1)
    assert reproduce.theory(2, sizes=[10], n_jobs=1).replicates.equals(local.replicates.head(4))
    assert not reproduce.theory(4, sizes=[10], seed=1, n_jobs=1).replicates.equals(local.replicates)


def test_the_formulas_are_those_of_least_squares_on_the_true_groups():
    design = theory_study.Design.draw(12, seed=0)
    root, n = np.linalg.cholesky(design.covariance), theory_study.GROUP_SIZE
    errors = root @ np.random.default_rng(0).normal(size=(12, 100_000, n)).mean(axis=2)
    for fit, whiten in (("independent", np.eye(12)), ("correlated", np.linalg.inv(root))):
        estimates = np.linalg.lstsq(whiten @ design.features, whiten @ errors)[0]
        assert estimates.var(axis=1) == pytest.approx(design.formula(fit), rel=0.02)


def test_gains_are_a_paired_t_test():
    a, b = np.array([1.0, 2.0, 4.0, 1.0]), np.array([2.0, 2.5, 4.0, 1.5])
    scores = pd.DataFrame({"replicate": [0, 1, 2, 3] * 2, "method": list("aaaabbbb"), "rmse": [*a, *b]})
    row = gains(scores, [("a", "b")], "rmse").iloc[0]
    assert (row["gain_percent"], row["p_value"]) == pytest.approx((20, stats.ttest_rel(a, b).pvalue))


def test_the_simulation_has_every_method():
    table = reproduce.simulation(1, n_jobs=1).tables["errors"]
    assert list(table["method"][:7]) == SEVEN
    assert table["published_rmse"].notna().sum() == 7
    assert table["rmse"].between(1, 26).all()  # The ratings' standard deviation is about 26.


def test_the_command_prints_tables_and_writes_files(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(simulation_study, "SETTINGS", {"small": {"n_users": 25, "n_items": 12}})
    assert (
        main(["reproduce", "paper", "--replicates", "1", "--n-jobs", "1", "-o", str(tmp_path / "new")]) == 0
    )
    output = capsys.readouterr()
    assert "g-TLP" in output.out
    assert "1/1" in output.err
    assert (tmp_path / "new" / "paper.png").read_bytes().startswith(b"\x89PNG")
    assert set(pd.read_csv(tmp_path / "new" / "paper-errors.csv")["method"]) >= {"SOFT", *SEVEN[4:]}


def test_movielens_drops_rare_items_and_reports_the_shares(tmp_path):
    rng = np.random.default_rng(0)
    user, item = np.nonzero(rng.random((60, 10)) < 0.8)
    ratings = pd.DataFrame(
        {"userId": user, "movieId": item, "rating": 1 + user % 3 + item % 3, "timestamp": 0}
    )
    ratings.loc[len(ratings)] = [0, 99, 1000, 0]
    ratings.to_csv(tmp_path / "ratings.csv", index=False)
    movies = pd.DataFrame({"movieId": range(10), "title": "Film (1990)", "genres": "Drama"})
    movies.to_csv(tmp_path / "movies.csv", index=False)
    tables = reproduce.movielens(tmp_path, 1, n_jobs=1).tables
    errors = tables["errors"].set_index("method")["rmse"]
    assert errors["s-L1"] < 0.5 < errors["LM"] < 1.5
    assert tables["shares"].iloc[0].tolist() == pytest.approx([0.6, 0.2, 0.2], abs=0.05)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["theory", "--data", "x"], "--data"),
        (["theory", "--random-state", "-1"], "seed"),
        (["correlations", "--replicates", "2"], "--replicates"),
        (["movielens", "--data", "no-such-folder"], "no-such-folder"),
    ],
)
def test_bad_arguments_are_named(arguments, cause, capsys, monkeypatch):
    monkeypatch.delenv("FUSEREC_TRACEBACK", raising=False)
    assert main(["reproduce", *arguments]) == 1
    assert cause in capsys.readouterr().err
