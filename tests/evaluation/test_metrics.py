import numpy as np
import pandas as pd
import pytest
from fuserec import metrics
from scipy import linalg, stats
from sklearn.metrics import ndcg_score


def test_errors_and_error_bars():
    truth, mean, std = [1, 2, 5], [1, 3, 1], [1, 0.5, 3]
    assert metrics.rmse(truth, mean) == pytest.approx(np.sqrt(17 / 3))
    assert metrics.mae(truth, np.array(mean)[:, None]) == pytest.approx(5 / 3)
    assert metrics.log_likelihood(truth, mean, std) == pytest.approx(
        stats.norm.logpdf(truth, mean, std).mean()
    )
    assert metrics.interval_coverage(truth, mean, std) == pytest.approx(2 / 3)
    assert metrics.interval_coverage(truth, mean, std, level=0.96) == 1


def test_wrmse_equals_the_dense_formula():
    a, b = np.array([[2, 0.5], [0.5, 1]]), np.array([[4.0]])
    errors = np.array([1.0, -2, 3])
    dense = np.sqrt(errors @ np.linalg.inv(linalg.block_diag(a, b)) @ errors / 3)
    assert metrics.wrmse([1, 3, -2], [0, 0, 0], [7, 5, 7], {"7": a, 5: b, 9: b}) == pytest.approx(dense)
    with pytest.raises(ValueError, match="user 5 needs a 1 x 1"):
        metrics.wrmse([1, 3, -2], [0, 0, 0], [7, 5, 7], {7: a})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(([1, 2], [1], 1), "1 predictions"), (([1], [np.nan], 1), "y_pred"), (([1], [1], 0), "positive")],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        metrics.log_likelihood(*arguments)


def test_lists_match_dense_references():
    rng = np.random.default_rng(0)
    stars = rng.integers(1, 6, (40, 30)) * (rng.random((40, 30)) < 0.15)
    stars[:, -1] = 0  # an item that is recommended, but not in the test rows
    scores = rng.random(stars.shape)
    top = np.argsort(-scores)[:, :8]
    lists = pd.DataFrame(
        {"user": np.repeat(range(40), 8).astype(str), "rank": np.tile(range(1, 9), 40), "item": top.ravel()}
    ).sample(frac=1, random_state=0)
    test, liked = np.where(stars > 0, stars, np.nan), stars >= 4
    some = liked.any(axis=1)
    recall = np.take_along_axis(liked, top[:, :5], 1).sum(1)[some] / liked.sum(1)[some]
    assert metrics.recall_at_k(lists, test, 5) == pytest.approx(recall.mean())
    assert metrics.ndcg_at_k(lists, test, 3) == pytest.approx(ndcg_score(liked[some], scores[some], k=3))
    assert metrics.recall_at_k(lists.head(0), test) == 0
    with pytest.raises(ValueError, match="threshold"):
        metrics.recall_at_k(lists, test, threshold=6)
