import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.evaluation import evaluate
from fuserec.evaluation.rating_scores import _rmse_gap_error
from fuserec.evaluation.scoring import score_table
from fuserec.evaluation.verdict import looks_like_counts, verdict


def rows(split, subset, own, n_users=100):
    recalls = {"fuserec": own, "most popular": 0.1, "trending": 0.2}
    same = {"split": split, "rows": subset, "recall_gap_se": 0.01, "n_list_users": n_users}
    return [{"method": method, "recall_at_10": recall, **same} for method, recall in recalls.items()]


@pytest.mark.parametrize(
    ("own", "n_users", "said"),
    [
        (0.3, 100, "beats"),
        (0.21, 100, "does not clearly beat"),
        (0.15, 100, "loses to"),
        (0.3, 3, "does not clearly beat"),
    ],
)
def test_the_verdict_is_against_the_best_baseline_on_the_forward_split(own, n_users, said):
    [text] = verdict(score_table(rows("random", "all", 0.9) + rows("forward", "all", own, n_users), None))
    assert text.startswith(f"Lists: fuserec {said} the best baseline, trending.")


def test_a_win_does_not_hide_losses():
    table = rows("random", "all", 0.15) + rows("forward", "all", 0.3) + rows("forward", "new user", 0.1)
    [text] = verdict(score_table(table, None))
    assert "For new users it loses to trending (50% lower)" in text
    assert "On the random split it loses to trending (25% lower)" in text


def test_noise_gives_no_win():
    rng = np.random.default_rng(0)
    ratings = pd.DataFrame(rng.integers([300, 200, 5], size=(6000, 3)), columns=["user", "item", "rating"])
    said = evaluate(FusedRecommender(effort="quick"), ratings).attrs["verdict"]
    assert "Lists:" in said and "Ratings:" in said and "beats" not in said


def test_the_error_of_an_rmse_gap_allows_for_users():
    rng, user = np.random.default_rng(0), np.repeat(np.arange(100), 20)
    draws = [rng.normal(size=(2, 100))[:, user] + rng.normal(size=(2, 2000)) for _ in range(300)]
    gaps = [np.diff(np.sqrt(np.mean(errors**2, axis=1))) for errors in draws]
    assert np.mean([_rmse_gap_error(*errors, user) for errors in draws]) == pytest.approx(
        np.std(gaps), rel=0.12
    )


def test_counts_are_told_from_ratings_and_pointed_to_events():
    rng = np.random.default_rng(0)
    for scale in (rng.integers(101, size=999), rng.random(999) < 0.02, rng.geometric(0.7, 999).clip(1, 5)):
        assert not looks_like_counts(scale.astype(float))
    assert looks_like_counts(np.ones(9))
    plays = {"user": rng.integers(50, size=999), "item": rng.integers(80, size=999)}
    plays["rating"] = np.ceil(rng.lognormal(1, 1.2, 999))
    with pytest.warns(UserWarning, match="--events"):
        assert "--events" in evaluate(FusedRecommender(effort="quick"), plays).attrs["verdict"]
