"""The choice model's signals, on data with planted structure."""

import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.evaluation import most_popular
from pandas.testing import assert_frame_equal

N_GENRES, PER_GENRE = 6, 40
N_ITEMS = N_GENRES * PER_GENRE
ITEMS = pd.DataFrame({"item": range(N_ITEMS), "genre": [f"g{k % N_GENRES}" for k in range(N_ITEMS)]})


def genre_events(n_users=600, n_each=10, seed=0):
    """User u chooses items of the genre u % 6 nine times in ten, and low numbers more often."""
    rng = np.random.default_rng(seed)
    user = np.repeat(np.arange(n_users), n_each)
    genre = np.where(rng.random(len(user)) < 0.9, user, rng.integers(0, N_GENRES, len(user))) % N_GENRES
    item = N_GENRES * (PER_GENRE * rng.random(len(user)) ** 1.5).astype(int) + genre
    return pd.DataFrame({"user": user, "item": item})


def share_in_genre(lists, genre, column="item"):
    return (lists[column].astype(int) % N_GENRES == genre).mean()


@pytest.fixture(scope="module")
def shop():
    return FusedRecommender().fit(events=genre_events(), item_features=ITEMS)


@pytest.fixture(scope="module")
def stars():
    ratings = genre_events().drop_duplicates()
    values = np.random.default_rng(1).choice([1, 2, 3, 4, 5], len(ratings), p=[0.05, 0.1, 0.2, 0.35, 0.3])
    return FusedRecommender().fit(ratings.assign(rating=values))


@pytest.mark.parametrize("effort", ["normal", "quick"])
def test_lists_follow_taste_and_leave_out_what_was_seen(effort):
    events = genre_events()
    lists = FusedRecommender(effort=effort).fit(events=events).recommend()
    assert list(lists) == ["user", "rank", "item", "score"] and len(lists) == 6000
    assert share_in_genre(lists, lists.user % N_GENRES) > 0.9
    assert lists.merge(events).empty


def test_scores_are_about_log_probabilities(shop):
    totals = np.exp(shop.recommend(range(100), N_ITEMS).set_index("user").score).groupby("user").sum()
    assert totals.between(0.5, 2).mean() > 0.9


def test_a_guests_events_count_as_those_of_the_fit_do(shop):
    own = genre_events().query("user == 7")
    guest = shop.recommend("guest", events=own.assign(user="guest"))
    assert_frame_equal(guest.drop(columns="user"), shop.recommend(7).drop(columns="user"), check_exact=True)


def test_dislikes_bring_no_more_of_the_same(stars):
    def listed(rating):
        return stars.recommend("new", history=[("new", item, rating) for item in (2, 8, 14, 20)])

    assert share_in_genre(listed(5), 2) >= 0.9
    for rating in (1, 2):
        assert share_in_genre(listed(rating), 2) <= 0.3
        assert not listed(rating).item.isin([2, 8, 14, 20]).any()


def walks(n_users=500, n_steps=6):
    """Each user walks along a ring of items from a random start, so only the order tells what comes next."""
    start = np.random.default_rng(0).integers(0, 100, n_users)
    user, step = np.divmod(np.arange(n_users * n_steps), n_steps)
    return pd.DataFrame({"user": user, "item": (start[user] + step) % 100, "when": step})


def test_the_order_of_a_history_counts():
    events = walks()
    first = FusedRecommender(time_col="when").fit(events=events).recommend(n=1)
    assert (first.item.to_numpy() == (events.groupby("user").item.last().to_numpy() + 1) % 100).mean() > 0.95


def test_new_events_without_a_time_are_the_latest():
    model = FusedRecommender(time_col="when").fit(events=walks())
    visit = pd.DataFrame({"user": [0], "item": [50]})
    untimed, late, early = (
        model.recommend(0, events=rows) for rows in (visit, visit.assign(when=99), visit.assign(when=-1))
    )
    assert untimed.equals(late) and not untimed.equals(early)


def test_a_stranger_gets_what_is_trending_at_the_time_asked_for():
    rng = np.random.default_rng(0)
    day = rng.integers(0, 100, 6000)
    item = np.where(
        rng.random(6000) < 0.3, 200 + day // 20, rng.integers(0, 200, 6000)
    )  # a hit every 20 days
    events = pd.DataFrame({"user": rng.integers(0, 1500, 6000), "item": item, "day": day})
    model = FusedRecommender(time_col="day").fit(events=events)
    assert model.recommend("stranger", 1).item[0] == 204
    assert model.recommend("stranger", 1, at=35).item[0] == 201
    assert (model.recommend(n=1).item == 204).mean() > 0.6


def test_a_stranger_gets_the_better_liked_of_equally_popular_items():
    user, item = np.divmod(np.arange(2000), 10)
    rating = np.where(item < 5, 2, 4) + np.random.default_rng(0).integers(-1, 2, 2000)
    model = FusedRecommender().fit(pd.DataFrame({"user": user, "item": item, "rating": rating}))
    assert set(model.recommend("stranger", 5).item) == {5, 6, 7, 8, 9}


def test_results_depend_on_neither_row_order_nor_threads():
    events = genre_events(300).assign(day=lambda t: t.index % 3, times=lambda t: 1 + t.index % 4)

    def lists(rows, n_jobs):
        model = FusedRecommender(time_col="day", count_col="times", n_jobs=n_jobs)
        return model.fit(events=rows, item_features=ITEMS).recommend(reasons=True, diversity=0.2)

    assert_frame_equal(lists(events, 1), lists(events.sample(frac=1, random_state=0), 3), check_exact=True)


@pytest.mark.parametrize("n_users", [15, 60, 300])
def test_without_any_taste_lists_are_as_good_as_popularity(n_users):
    chance = 1 / np.arange(1, 101)
    chance /= chance.sum()
    ours = popular = 0
    for seed in range(4):
        item = np.random.default_rng(seed).choice(100, 5 * n_users, p=chance)
        events = pd.DataFrame({"user": np.arange(len(item)) // 5, "item": item})
        ours += chance[FusedRecommender().fit(events=events).recommend().item].sum()
        popular += chance[most_popular(events, range(n_users)).item].sum()
    assert ours > 0.95 * popular


def test_a_user_with_very_many_events_neither_stalls_nor_swamps_the_fit():
    robot = pd.DataFrame({"user": -1, "item": np.arange(20_000)})
    model = FusedRecommender().fit(events=pd.concat([genre_events(), robot]))
    lists = model.recommend(range(100))
    assert share_in_genre(lists, lists.user % N_GENRES) > 0.9
    assert model.recommend(-1).empty


def test_a_reason_is_the_item_whose_removal_costs_the_most(shop):
    own = [0, 1, 2]  # of three genres
    lists = shop.recommend("guest", 12, events=[("guest", item) for item in own], reasons=True)
    scores_without = {
        gone: shop.recommend(
            "guest", 12, events=[("guest", k) for k in own if k != gone], candidates=lists.item
        )
        .set_index("item")
        .score
        for gone in own
    }
    assert lists.because.tolist() == pd.DataFrame(scores_without).idxmin(axis=1)[lists.item].tolist()


def test_nothing_and_dislikes_are_no_reasons(stars):
    assert stars.recommend("stranger", reasons=True).because.isna().all()
    lists = stars.recommend("new", 60, history=[("new", 0, 5), ("new", 1, 1)], reasons=True)
    assert set(lists.because.dropna()) == {0}


def test_diversity_brings_in_other_genres_and_keeps_the_best_item(shop):
    plain, some, most = (shop.recommend(range(60), diversity=d) for d in (0, 0.3, 1))
    shares = [share_in_genre(lists, lists.user % N_GENRES) for lists in (plain, some, most)]
    assert shares[0] > shares[1] > shares[2]
    assert most.item[most["rank"] == 1].tolist() == plain.item[plain["rank"] == 1].tolist()
    assert (most.groupby("user").score.diff().dropna() <= 0).all()


def test_similar_items_share_a_genre_and_are_not_just_popular():
    similar = FusedRecommender().fit(events=genre_events()).similar_items(n=5)
    assert list(similar) == ["item", "rank", "similar_item", "score"] and len(similar) == 5 * N_ITEMS
    assert share_in_genre(similar, similar.item % N_GENRES, "similar_item") > 0.9
    assert (similar.item != similar.similar_item).all() and similar.score.between(0, 1).all()
    assert similar.similar_item.nunique() > 0.75 * N_ITEMS


def test_new_items_are_placed_by_their_content(shop):
    new = pd.DataFrame({"item": 600 + np.arange(N_GENRES), "genre": [f"g{k}" for k in range(N_GENRES)]})
    first = shop.recommend(range(120), 1, candidates=new.item, item_features=new)
    assert share_in_genre(first, first.user % N_GENRES) > 0.95
    lists = shop.recommend(range(120), 30, item_features=new).query("item >= 600")
    assert len(lists) > 60 and share_in_genre(lists, lists.user % N_GENRES) > 0.95
    assert share_in_genre(shop.similar_items(603, item_features=new), 3, "similar_item") == 1


def test_titles_tie_an_item_that_nobody_chose_to_its_namesake():
    titles = [f"Film number{k}" for k in range(N_ITEMS)] + ["Return of number17"]
    items = pd.DataFrame({"item": range(N_ITEMS + 1), "title": titles})
    similar = (
        FusedRecommender().fit(events=genre_events(), item_features=items).similar_items([N_ITEMS, 17], 1)
    )
    assert similar.title.tolist() == ["Film number17", "Return of number17"]


def test_the_precision_tells_a_direct_tie_from_an_indirect_one():
    """In the chain a - b - c, a and c go together only through b."""
    rng = np.random.default_rng(0)
    chosen = np.empty((4000, 30), bool)
    chosen[:, 0] = rng.random(4000) < 0.2
    for k in range(1, 30):
        chosen[:, k] = np.where(rng.random(4000) < 0.6, chosen[:, k - 1], rng.random(4000) < 0.2)
    events = pd.DataFrame(np.argwhere(chosen), columns=["user", "item"])
    similar = FusedRecommender().fit(events=events).similar_items(range(1, 29), 2)
    assert ((similar.item - similar.similar_item).abs() == 1).all()
