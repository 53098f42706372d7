import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import fuserec
import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.evaluation import evaluate
from fuserec.report import render_report
from fuserec.report.trial import held_out_trial

pytestmark = pytest.mark.filterwarnings("error")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.text += text


def text_of(model, **settings):
    return Page(render_report(model, **settings)).text


def test_the_page_is_self_contained_and_keeps_text_as_text(model, tmp_path):
    model.save(tmp_path / "model")
    html = render_report(fuserec.load(tmp_path / "model"), title="<u>May</u>")
    page = Page(html)
    for text in ("<u>May</u>", "<script>alert(1)</script>", "$x^$", "千と千尋"):
        assert text in page.text
    assert not page.tags & {"script", "u", "link"} and "\0" not in html
    assert len(page.links) == 3 and all(link.startswith("data:image/svg+xml;base64,") for link in page.links)
    for link in page.links:
        assert ElementTree.fromstring(base64.b64decode(link.split(",")[1])).tag.endswith("svg")

    order = ["Lists: ", "Ratings: ", "because of", "are similar?", "Segment 1", "go together?", "user_fusion"]
    places = [page.text.index(text) for text in order]
    assert places == sorted(places)
    unfolded = re.sub(r"<details>.*?</details>", "", html, flags=re.DOTALL)
    assert "<img" not in unfolded and "fusion" not in unfolded and "inf" not in page.text.split()


def test_a_shop_gets_lists_and_no_word_of_ratings(shop):
    text = text_of(shop)
    assert all(
        words in text for words in ("Lists: ", "trending", "latest fifth", "because of", "Most like it")
    )
    assert "rating" not in text.lower()


@pytest.mark.parametrize("time_col", [None, "timestamp"])
@pytest.mark.parametrize("kind", ["ratings", "events"])
def test_the_scores_are_those_of_evaluate_on_its_headline_split(films, kind, time_col):
    rows = {kind: films[0][films[0]["user"] < 150]}
    model = FusedRecommender(effort="quick", time_col=time_col)
    expected = evaluate(model, **rows).query("rows == 'all'").groupby("method", sort=False).last()
    found = held_out_trial(model.fit(**rows)).scores.query("rows == 'all'").set_index("method")
    names = ["split", "n", "rmse", "recall_at_10"]
    pd.testing.assert_frame_equal(found[names], expected[names], check_like=True, rtol=1e-3)


def test_a_refit_has_the_features_and_cannot_predict_noise():
    rng = np.random.default_rng(0)
    items = pd.DataFrame({"item": range(2000), "name": "x", "size": rng.normal(size=2000)})
    ratings = pd.DataFrame({"user": rng.integers(40, size=2000), "item": items["item"]})
    ratings["rating"] = 3 * items["size"] + rng.normal(size=2000)
    model = FusedRecommender(effort="quick", label_col="name").fit(ratings, item_features=items)
    assert held_out_trial(model).scores["rmse"][0] == pytest.approx(1, abs=0.15)


def test_a_refit_ignores_how_the_tables_were_read(films):
    ratings = films[0].assign(rating=films[0]["rating"].map(dict(enumerate("abcde", 1))))
    model = FusedRecommender(effort="quick", rating_levels=list("abcde"), feature_kinds={"genres": "tags"})
    assert "Segment 1" in text_of(model.fit(ratings, item_features=films[2]))


def test_only_the_events_may_have_times(films):
    ratings, events = films[0][::4].drop(columns="timestamp"), films[0][1::4].drop(columns="rating")
    model = FusedRecommender(effort="quick", time_col="timestamp")
    assert "trending" in evaluate(model, ratings, events=events)["method"].tolist()
    assert "trending" in held_out_trial(model.fit(ratings, events=events)).scores["method"].tolist()


def planted(sizes, n_items=60):
    """Each group has its own tastes. Each user rates about two thirds of the items."""
    rng, group = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    user, item = np.nonzero(rng.random((len(group), n_items)) < 0.67)
    rating = rng.normal(size=(len(sizes), n_items))[group[user], item] + 0.5 * rng.normal(size=len(user))
    return pd.DataFrame({"user": user, "item": item, "rating": rating})


def segment_sizes(text):
    return [int(size) for size in re.findall(r"Segment \d+ (\d+) users", text)]


@pytest.mark.parametrize("sizes", [[70, 50], [60, 50, 40, 30]])
def test_the_number_of_segments_is_the_planted_one_unless_given(sizes):
    model = FusedRecommender(effort="quick").fit(planted(sizes))
    assert segment_sizes(text_of(model)) == sizes
    assert "cut into 3 segments" in text_of(model, n_groups=3)


def test_a_shop_has_its_planted_segments():
    rng, group = np.random.default_rng(0), np.repeat(np.arange(3), [90, 70, 50])
    user, item = np.nonzero(rng.random((210, 90)) < np.where(group[:, None] == np.arange(90) % 3, 0.6, 0.02))
    model = FusedRecommender(effort="quick").fit(events={"user": user, "item": item})
    assert segment_sizes(text_of(model)) == [90, 70, 50]


@pytest.mark.parametrize("n_groups", [None, 4])
@pytest.mark.parametrize("kind", ["ratings", "events"])
def test_segments_of_noise_are_not_described(kind, n_groups):
    text = text_of(FusedRecommender(effort="quick").fit(**{kind: planted([200])}), n_groups=n_groups)
    assert "no more stable than chance" in text and not segment_sizes(text)


def test_nothing_that_rests_on_fewer_than_ten_people_is_shown():
    ratings = planted([60, 50, 9])
    is_few = ratings["user"] >= 110
    ratings["note"] = np.where(is_few, "a private note", np.where(ratings["item"] % 2, "home", "away"))
    ratings.loc[is_few & (ratings["item"] < 20), "item"] += 60
    ratings.loc[0, "rating"] = 6.789
    items = pd.DataFrame({"item": range(80), "title": ["common"] * 60 + ["secret"] * 20})
    users = pd.DataFrame({"user": range(119), "job": ["clerk"] * 60 + ["nurse"] * 50 + ["spy"] * 9})
    ratings["user"], users["user"] = (table["user"].map("person{}".format) for table in (ratings, users))
    model = FusedRecommender(context_cols="note").fit(ratings, user_features=users, item_features=items)
    text = text_of(model, n_groups=3)
    assert segment_sizes(text) == [60, 50] and all(word in text for word in ("home", "job=nurse", "common"))
    assert not re.findall(r"private|secret|spy|person\d|6\.789", text)


def test_no_figure_is_one_salary():
    salaries = np.r_[np.arange(40) * 50 + 30_000, np.arange(10) ** 2 * 100 + 60_000]
    users = pd.DataFrame({"user": range(50), "salary": salaries})
    text = text_of(FusedRecommender().fit(planted([40, 10]), user_features=users), n_groups=2)
    shown = [float(figure.replace(",", "")) for figure in re.findall(r"salary (\d\S*)", text)]
    assert max(shown) > 60_000 and max(shown) not in salaries


@pytest.mark.parametrize("n_groups", [0, 2.5, True])
def test_a_bad_number_of_segments_is_refused(shop, n_groups):
    with pytest.raises(ValueError, match="n_groups must be a whole number"):
        render_report(shop, n_groups=n_groups)


GRID = pd.DataFrame([(user, item) for user in range(12) for item in range(8)], columns=["user", "item"])
NOISE = GRID.assign(rating=np.random.default_rng(0).integers(1, 6, len(GRID)))


@pytest.mark.parametrize(
    ("ratings", "params", "said"),
    [
        (NOISE[:1], {}, "too few ratings"),
        (NOISE[NOISE["item"] == 0], {}, "too few ratings"),
        (GRID.assign(rating=3), {}, "too few ratings or people"),
        (NOISE, {"n_factors": 0, "precision": "identity"}, "its settings allow none"),
        (
            NOISE.assign(day=GRID.index, mood=GRID.index % 3),
            {"time_col": "day", "context_cols": "mood"},
            "occasion",
        ),
    ],
)
def test_degenerate_models_get_an_honest_page(ratings, params, said):
    text = Page(render_report(FusedRecommender(**params).fit(ratings))).text
    assert said in text and not {"nan", "nan%", "inf", "None"} & set(text.split())
