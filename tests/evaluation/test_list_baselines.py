import numpy as np
import pytest
from fuserec.evaluation import neighbours
from fuserec.evaluation.list_baselines import Choices, popular_lists, trending_lists
from fuserec.evaluation.list_scores import baseline_lists


def random_choices(seed):
    """The last user and the last item have no rows, and pairs repeat."""
    rng = np.random.default_rng(seed)
    return Choices(rng.integers(39, size=300), rng.integers(29, size=300), rng.random(300), (40, 30))


@pytest.mark.parametrize("exponent", [0.25, 0.5])
@pytest.mark.parametrize("k", [4, 40])
def test_neighbours_match_brute_force(exponent, k, monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK_WORK", 100)
    seen, users = random_choices(k), np.arange(40)
    chosen = seen.matrix.toarray()
    n = chosen.sum(axis=0)
    similarity = (
        chosen.T @ chosen / np.outer(n.clip(1) ** (1 - exponent), (n + neighbours.SHRINKAGE) ** exponent)
    )
    np.fill_diagonal(similarity, 0)
    [(items, values)] = neighbours.nearest_items(seen, k, [exponent])
    np.testing.assert_allclose(values[:, :30], -np.sort(-similarity)[:, :k], rtol=1e-5)

    # Ties make several sets of neighbours right, so the lists are checked against those that were kept.
    kept = np.array([np.isin(np.arange(30), row) for row in items])
    scores = np.where(chosen, -1, chosen @ (similarity * kept))
    lists = neighbours.neighbour_lists(seen, users, 5, (items, values), k)
    np.testing.assert_allclose(np.take_along_axis(scores, lists, 1), -np.sort(-scores)[:, :5], rtol=1e-5)
    assert lists[-1].tolist() == popular_lists(seen, users, 5)[-1].tolist()


def test_trending_matches_brute_force():
    seen = random_choices(0)
    rows = list(zip(seen.user, seen.item, seen.time >= np.quantile(seen.time, 0.8), strict=True))

    def n_users(item, only_late):
        return len({u for u, i, is_late in rows if i == item and is_late >= only_late})

    order = sorted(range(29), key=lambda item: (-n_users(item, True), -n_users(item, False)))
    for user, listed in enumerate(trending_lists(seen, np.arange(40), 30, 0.2)):
        unseen = [item for item in order if item not in seen.item[seen.user == user]]
        assert listed.tolist() == unseen + [-1] * (30 - len(unseen))


def test_trending_follows_a_fashion_that_all_time_popularity_misses():
    rng = np.random.default_rng(0)
    time = np.sort(rng.random(6000))
    item = np.where(time < 0.7, rng.integers(10, size=6000), rng.integers(10, 20, 6000))
    seen = Choices(rng.integers(3000, size=6000), item, time, (3001, 20))
    lists = dict(baseline_lists(seen, np.array([3000]), is_forward=True))
    assert lists["most popular"].max() == 9 and lists["trending"].min() == 10
