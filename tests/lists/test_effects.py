import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from numpy.testing import assert_allclose

PLANTED = {"day": np.array([0.4, -0.1, -0.3]), "device": np.array([0.15, -0.15]), "idle": np.zeros(2)}


@pytest.mark.parametrize(("name", "error"), [("thesis", 1e-4), ("as given", 1e-4), ("default", 0.15)])
@pytest.mark.parametrize("side", ["user", "item"])
def test_feature_effects_are_the_slopes_of_the_predictions(case_of, name, error, side):
    case = case_of(name)
    items = case.items[case.items.item.isin(case.ratings.item)]
    pairs = case.users.merge(items, how="cross")
    table = case.model.predict(pairs, conditional=False).reshape(len(case.users), len(items))
    effects = case.model.feature_effects(side)
    if side == "user":
        found = effects["genre=a"] - effects["genre=b"]
        expected = table[:, items.genre == "a"].mean(axis=1) - table[:, items.genre == "b"].mean(axis=1)
    else:
        found, expected = effects.age, np.polyfit(case.users.age, table, 1)[0]
    assert np.linalg.norm(found - expected) <= error * np.linalg.norm(expected)


def test_nearly_equal_features_share_their_effect():
    rng = np.random.default_rng(0)
    size = rng.normal(size=60)
    items = pd.DataFrame({"size": size, "twin": size + rng.normal(0, 1e-3, 60)})
    model = FusedRecommender().fit(
        size + rng.normal(0, 0.3, 60) + rng.normal(0, 0.3, (50, 60)), item_features=items
    )
    assert_allclose(model.feature_effects().mean(), 0.5, atol=0.1)


def planted_contexts(seed):
    """Generous users rate on day 0 more often, and nobody changes their device."""
    rng = np.random.default_rng(seed)
    user, item = np.repeat(np.arange(150), 20), rng.integers(0, 60, 3000)
    level = rng.normal(0, 0.7, 150)[user]
    table = pd.DataFrame({"user": user, "item": item, "device": user % 2, "idle": rng.integers(0, 2, 3000)})
    table["day"] = np.where(level + rng.normal(size=3000) > 0.5, 0, rng.integers(1, 3, 3000))
    table["rating"] = 3 + level + rng.normal(0, 0.5, 60)[item] + rng.normal(0, 0.6, 3000)
    table["rating"] += sum(effects[table[name]] for name, effects in PLANTED.items())
    truth = np.concatenate([effects - effects[table[name]].mean() for name, effects in PLANTED.items()])
    return table, truth


def context_effects(table, **params):
    return FusedRecommender(effort="quick", context_cols=list(PLANTED), **params).fit(table).context_effects()


def test_intervals_cover_planted_effects_as_often_as_they_say():
    runs = [(context_effects(table), truth) for table, truth in map(planted_contexts, range(40))]
    errors = np.array([found.effect - truth for found, truth in runs])
    covered = np.array([(found.low < truth) & (truth < found.high) for found, truth in runs])
    assert 0.84 < covered.mean() < 0.97
    assert covered.mean(axis=0).min() >= 0.75
    assert np.abs(errors.mean(axis=0)).max() < 0.025


def test_context_effects_name_levels_and_leave_out_missing_values():
    table, truth = planted_contexts(0)
    table["idle"] = table.idle.mask(table.index % 3 == 0)
    found = context_effects(table, n_factors=0)
    assert found.column.tolist() == ["day"] * 3 + ["device"] * 2 + ["idle"] * 2
    assert found.level.tolist() == [*"0120101"]
    assert found.n_ratings[5:].sum() == table.idle.count()
    assert_allclose(found.effect, truth, atol=0.12)


def test_effects_that_cannot_be_told_apart_get_wide_intervals():
    table, _ = planted_contexts(0)
    found = context_effects(table.assign(idle=table.day))
    assert (found["std"][:3] > 0.3).all()


def test_context_effects_need_context(case_of):
    with pytest.raises(ValueError, match="context_cols"):
        case_of("default").model.context_effects()
