import fuserec
import numpy as np
import pandas as pd
import pytest
from fuserec.insight import correlations


@pytest.mark.parametrize("block", [7, 10**6])
def test_they_equal_those_of_pandas(block, monkeypatch):
    monkeypatch.setattr(correlations, "PRODUCTS_PER_BLOCK", block)
    rng = np.random.default_rng(0)
    matrix = pd.DataFrame(rng.integers(3, size=(25, 12)) + 1e6, columns=list("abcdefghijkl"))
    matrix = matrix.assign(c=0.1).where(rng.random(matrix.shape) < 0.45)
    ratings = matrix.rename_axis(index="user", columns="item").stack().dropna().rename("rating").reset_index()
    expected = matrix.corr(min_periods=4).stack().dropna()
    together = matrix.notna().astype(int).T @ matrix.notna().astype(int)

    pairs = fuserec.item_correlations(ratings, min_users=4)
    found = pairs.set_index(["item_a", "item_b"])["correlation"].to_dict()
    assert found == pytest.approx({(a, b): value for (a, b), value in expected.items() if a < b}, abs=1e-8)
    assert list(pairs["n_users"]) == [together.loc[pair] for pair in found]
    assert (pairs["correlation"].abs() * np.sqrt(pairs["n_users"])).is_monotonic_decreasing
    assert fuserec.item_correlations(ratings, min_users=4, n=5).equals(pairs.head(5))


def test_many_rare_items_need_no_square_matrix():
    rows = np.arange(300_000)
    ratings = pd.DataFrame({"user": rows // 2, "item": rows, "rating": rows % 5})
    pairs = fuserec.item_correlations(ratings, min_users=2)
    assert list(pairs.columns) == ["item_a", "item_b", "correlation", "n_users"]
    assert pairs.empty


def test_too_many_pairs_are_refused(monkeypatch):
    monkeypatch.setattr(correlations, "MOST_PAIRS", 10)
    with pytest.raises(ValueError, match="raise min_users"):
        fuserec.item_correlations(np.random.default_rng(0).normal(size=(9, 6)))


def test_star_wars(data_folder):
    quoted = fuserec.reproduce.correlations(data_folder / "ml-100k" / "raw").tables["quoted"]
    assert list(quoted["correlation"].round(3)[:3]) == [0.748, 0.721, 0.673]
    assert list(quoted["n_users"][:3]) == [345, 317, 480]
