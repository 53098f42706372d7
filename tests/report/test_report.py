import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import fuserec
import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.model_selection import split_per_user
from fuserec.report import render_report
from fuserec.report.accuracy import Trial, held_out_trial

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


def test_the_page_is_self_contained_and_keeps_text_as_text(model, tmp_path):
    html = render_report(model, title="<i>May</i>")
    page = Page(html)
    assert "<i>May</i>" in page.text and "<script>alert(1)</script>" in page.text
    assert not page.tags & {"script", "i", "link"} and "\0" not in html
    assert len(page.links) == 5 and all(link.startswith("data:image/svg+xml;base64,") for link in page.links)
    pictures = [ElementTree.fromstring(base64.b64decode(link.split(",")[1])) for link in page.links]
    drawn = " ".join(text for picture in pictures for text in picture.itertext())
    for text in ("genres=$a_{$<i>ドラマ", "$x^$", "<script>alert(1)</script>", "千と千尋"):
        assert text in drawn
    held = model.fitted_.held_out
    assert f"{np.sqrt(np.mean((held.rating - held.prediction) ** 2)):.4f}" in page.text

    model.save(tmp_path / "model")
    scores = [held_out_trial(one).scores() for one in (model, fuserec.load(tmp_path / "model"))]
    pd.testing.assert_frame_equal(*scores, rtol=1e-5)


@pytest.mark.parametrize("effort", ["normal", "quick"])
def test_baselines_do_not_see_the_held_out_ratings(films, effort):
    ratings = pd.concat([films[0].assign(mood=mood) for mood in ("good", "bad")])
    trial = held_out_trial(
        FusedRecommender(0, precision="identity", effort=effort, context_cols="mood").fit(ratings)
    )
    rest = (ratings["rating"].sum() - trial.truth.sum()) / (len(ratings) - len(trial.truth))
    assert trial.source == {"normal": "hold-out", "quick": "refit"}[effort]
    np.testing.assert_allclose(trial.predictions["overall mean"][0], rest, rtol=1e-12)


def test_validation_ratings_take_nothing_from_the_baselines(films):
    train, tune = split_per_user(films[0])
    trial = held_out_trial(FusedRecommender().fit(train, validation=tune))
    assert trial.source == "validation"
    np.testing.assert_allclose(trial.predictions["overall mean"][0], train["rating"].mean())


def test_a_refit_has_the_features_and_cannot_predict_noise():
    rng = np.random.default_rng(0)
    items = pd.DataFrame({"item": range(2000), "name": "x", "size": rng.normal(size=2000)})
    ratings = pd.DataFrame({"user": rng.integers(40, size=2000), "item": items["item"]})
    ratings["rating"] = 3 * items["size"] + rng.normal(size=2000)
    model = FusedRecommender(effort="quick", label_col="name").fit(ratings, item_features=items)
    assert held_out_trial(model).scores()["rmse"][0] == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(("own_noise", "is_clear", "sign"), [(0.5, True, 1), (1, False, 0), (2, True, -1)])
def test_a_gain_is_claimed_only_beyond_chance(own_noise, is_clear, sign):
    own, rival, std = *np.random.default_rng(0).normal(size=(2, 500)), np.ones(500)
    gain = Trial("refit", np.zeros(500), {"fuserec": (own_noise * own, std), "mean": (rival, std)}).gain()
    assert gain["is_clear"] == is_clear and gain["share"] * sign >= 0


GRID = pd.DataFrame([(user, item) for user in range(12) for item in range(8)], columns=["user", "item"])
NOISE = GRID.assign(rating=np.random.default_rng(0).integers(1, 6, len(GRID)))


@pytest.mark.parametrize(
    ("ratings", "params", "said"),
    [
        (NOISE[:1], {}, "too few ratings"),
        (NOISE[NOISE["item"] == 0], {}, "too few ratings"),
        (GRID.assign(rating=3), {}, "do not show a clear difference"),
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
