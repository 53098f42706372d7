import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender


def test_terms_add_up_to_the_prediction(case):
    history = pd.DataFrame({"user": [3, 900, 900], "item": ["i000", "i001", "i229"], "rating": [5, 1, 4]})
    pairs = pd.DataFrame(
        [(user, item) for user in (0, 3, 900, 901) for item in ("i000", "i050", "i229", "unknown")],
        columns=["user", "item"],
    )
    for (user, item), expected in zip(pairs.to_numpy(), case.predict(pairs, history=history)[0], strict=True):
        terms = case.model.explain(user, item, history=history, **case.occasion)
        assert list(terms) == ["term", "contribution"]
        assert terms.term.is_unique
        assert terms.contribution.sum() == pytest.approx(expected, abs=1e-9)


def test_terms_speak_of_features_titles_context_and_time(case_of):
    case = case_of("thesis with all")
    terms = case.model.explain(0, "i001", **case.occasion).term.tolist()
    assert terms[0] == "average rating"
    assert f"item feature: genre={case.items.genre[1]}" in terms
    assert f"user feature: age={case.users.age[0]}" in terms
    assert "context: place=out" in terms
    assert any(term.startswith("time") for term in terms)
    taste = (
        case_of("default").model.explain(0, "i001").term.str.extract(r'rated "Film (\w+)" as (\d)').dropna()
    )
    own = case_of("default").ratings.query("user == 0").set_index("item").rating
    assert len(taste) >= 5
    assert own[taste[0]].tolist() == taste[1].astype(float).tolist()


@pytest.mark.parametrize(("n_factors", "kind"), [("auto", "taste|correlation"), (0, "correlation")])
def test_a_sequel_is_explained_by_the_original(n_factors, kind):
    rng = np.random.default_rng(1)
    values = 3 + rng.normal(0, 0.5, (400, 12))
    values[:, :2] += rng.normal(size=(400, 1))
    values[0] = [6, np.nan, *[3] * 10]
    terms = FusedRecommender(n_factors).fit(values).explain(0, 1)
    by_items = terms[terms.term.str.contains("rated item ")]
    assert by_items.term.str.fullmatch(f"({kind}): rated item 0 as 6").iloc[0]
    assert by_items.contribution.iloc[0] > 1


def test_unknown_ids_are_named_as_such(case_of):
    assert case_of("default").model.explain("who", "i001").term[0] == "average rating (unknown user)"
