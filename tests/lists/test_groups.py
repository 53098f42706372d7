import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender, _core
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score


def planted_tastes(strength):
    """Three kinds of user, each fond of one genre, and all of different generosity."""
    rng = np.random.default_rng(0)
    kind, genre = np.repeat([0, 1, 2], [90, 60, 40]), np.arange(90) % 3
    values = (
        3 + rng.normal(0, 1, (190, 1)) + strength * (kind[:, None] == genre) + rng.normal(0, 0.5, (190, 90))
    )
    values[rng.random(values.shape) < 0.4] = np.nan
    users = pd.DataFrame({"age": 30 + 20 * (kind == 2) + rng.normal(0, 5, 190), "shoe": rng.normal(size=190)})
    items = pd.DataFrame(
        {"genre": np.array([*"abc"])[genre], "title": [f"{'abc'[g]}{k}" for k, g in enumerate(genre)]}
    )
    return values, {"user_features": users, "item_features": items}, kind, genre


@pytest.mark.parametrize("params", [{}, {"effort": "quick"}, {"n_factors": 0, "precision": "identity"}])
def test_planted_segments_are_found_described_and_stable(params):
    values, features, kind, genre = planted_tastes(1.0)
    model = FusedRecommender(**params).fit(values, **features)
    groups = model.user_groups(n_groups=3)
    assert groups.tolist() == kind.tolist()
    assert groups.attrs["stability"] > 0.9
    assert adjusted_rand_score(model.item_groups(n_groups=3), genre) == 1

    table = model.describe_groups("user", 3)
    assert table["size"].tolist() == [90, 60, 40]
    assert table.prefers.tolist() == ["genre=a", "genre=b", "genre=c"]
    assert table.favourites.str[1].tolist() == [*"abc"]
    assert table.typical[2].startswith("age")
    assert not table.typical.str.contains("shoe").any()
    assert model.group_effects("user", 3).idxmax(axis=1).tolist() == table.prefers.tolist()


@pytest.mark.filterwarnings("ignore:only 1 of 3 groups")
def test_segments_of_noise_are_not_called_stable():
    values, *_ = planted_tastes(0.0)
    groups = FusedRecommender().fit(values).user_groups(n_groups=3)
    assert groups.nunique() == 1 or groups.attrs["stability"] < 0.25


@pytest.mark.parametrize("role", [_core.Role.user, _core.Role.item])
@pytest.mark.parametrize("name", ["thesis", "as given", "default"])
def test_tastes_keep_the_distances_between_centred_predictions(case_of, name, role):
    core = case_of(name).model.fitted_.model
    counts = [core.user_rating_counts(), core.item_rating_counts()]
    user, item = np.meshgrid(*map(np.flatnonzero, counts), indexing="ij")
    table = core.predict(_core.Rows(user.ravel(), item.ravel()), conditional=False)[0].reshape(user.shape)
    if role == _core.Role.item:
        table, counts = table.T, counts[::-1]
    weights = counts[1][counts[1] > 0] / counts[1].sum()
    expected = pdist((table - (table @ weights)[:, None]) * np.sqrt(weights))
    distances = pdist(core.tastes(role)[0][counts[0] > 0])
    if name == "default":  # the link is taken as straight
        assert np.corrcoef(distances, expected)[0, 1] > 0.95
    else:
        assert_allclose(distances, expected, atol=1e-4)


@pytest.mark.filterwarnings("ignore:only . of . groups")
@pytest.mark.parametrize("side", ["user", "item"])
def test_every_configuration_has_a_description(case, side):
    table = case.model.describe_groups(side, 4)
    assert table["size"].sum() == case.ratings[side].nunique()
    assert table.stability.between(0, 1).all()


@pytest.mark.parametrize("n_factors", ["auto", 0])
def test_equal_tastes_are_not_parted(n_factors):
    model = FusedRecommender(n_factors).fit(np.full((6, 5), 3.0))
    with pytest.warns(UserWarning, match="only 1 of 3 groups"):
        assert model.describe_groups("user", 3)["size"].tolist() == [6]


@pytest.mark.filterwarnings("ignore:only . of . groups")
@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (2, 2), (5, 3)])
def test_tiny_data_has_groups(shape):
    features = {"user_features": pd.DataFrame({"x": np.arange(shape[0]), "none": np.nan})}
    model = FusedRecommender().fit(np.random.default_rng(0).integers(1, 6, shape).astype(float), **features)
    for side, n in zip(("user", "item"), shape, strict=True):
        assert model.describe_groups(side, n)["size"].sum() == n
        assert np.isfinite(model.feature_effects(side)).all(axis=None)


@pytest.mark.parametrize("n_groups", [0, 2.5, 10**6, "five"])
def test_an_impossible_number_of_groups_is_refused(case_of, n_groups):
    with pytest.raises(ValueError, match="n_groups must be a whole number from 1 to 120"):
        case_of("default").model.user_groups(n_groups=n_groups)


def test_precision_groups_part_noisy_users_from_steady_ones():
    rng = np.random.default_rng(0)
    noisy = np.arange(60) < 20
    values = rng.normal(size=(60, 30)) * np.where(noisy, 3, 0.5)[:, None]
    model = FusedRecommender(0, precision="diagonal", precision_fusion=0.002).fit(values)
    assert adjusted_rand_score(model.precision_groups(2), noisy) > 0.9
    with pytest.warns(UserWarning, match="share their precision matrices"):
        assert model.set_params(precision_fusion=1e9).fit(values).precision_groups(2).nunique() == 1


@pytest.mark.parametrize("name", ["coat", "ml-100k"])
def test_real_data_has_five_sizeable_segments(data_folder, name):
    ratings, users, items = (
        pd.read_csv(data_folder / name / f"{part}.csv") for part in ("ratings", "users", "items")
    )
    table = FusedRecommender().fit(ratings, user_features=users, item_features=items).describe_groups()
    assert len(table) == 5
    assert table.share.between(0.08, 0.4).all()
    assert table.favourites.is_unique
    assert table.attrs["stability"] > 0.2
