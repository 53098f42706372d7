import pytest
from fuserec import FusedRecommender
from fuserec.datasets import make_films

MARKS = ["$x^$", "<script>alert(1)</script>", "千と千尋", "A & <b>\x00\n", "$\\oops{$"]


@pytest.fixture(scope="session")
def films():
    """Titles and a genre hold what could be taken for HTML, XML or mathematics."""
    ratings, users, items = make_films(500)
    items["title"] = [f"{MARKS[k % len(MARKS)]} {k}" for k in range(len(items))]
    items["genres"] = items["genres"].str.replace("Drama", "$a_{$<i>ドラマ")
    return ratings, users, items


@pytest.fixture(scope="session")
def model(films):
    ratings, users, items = films
    return FusedRecommender(sparsity=[0.03, 0.02]).fit(ratings, user_features=users, item_features=items)


@pytest.fixture(scope="session")
def shop(films):
    events = films[0].drop(columns="rating")
    return FusedRecommender(effort="quick", time_col="timestamp").fit(events=events, item_features=films[2])
