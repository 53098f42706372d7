"""The factor stage against exact answers: a Gibbs sampler, and refits that really leave a rating out."""

import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.baselines import BiasBaseline
from planted_factors import coverage, low_rank, rmse, split
from random_shapes import Shape, run
from sklearn.exceptions import ConvergenceWarning


def gibbs_moments(train, test, rank, noise, n_draws=1500):
    """The exact posterior mean and variance of each test rating, under the law that `low_rank` draws from."""
    rng = np.random.default_rng(0)
    table = train.pivot(index="user", columns="item", values="rating").to_numpy()
    sides = [(np.nan_to_num(t) / noise**2, np.isfinite(t) / noise**2) for t in (table, table.T)]
    vectors, draws = [rng.normal(size=(n, rank)) for n in table.shape], []
    for _ in range(n_draws):
        for side, (weighted, weight) in enumerate(sides):
            design = vectors[1 - side] / np.sqrt(rank)
            covariance = np.linalg.inv(np.einsum("ij,js,jt->ist", weight, design, design) + np.eye(rank))
            shock = np.linalg.cholesky(covariance) @ rng.normal(size=(len(weight), rank, 1))
            vectors[side] = (covariance @ (weighted @ design)[:, :, None] + shock)[:, :, 0]
        draws.append((vectors[0][test["user"]] * vectors[1][test["item"]]).sum(axis=1) / np.sqrt(rank))
    return np.mean(draws[300:], axis=0), np.var(draws[300:], axis=0) + noise**2


def test_predictions_match_a_long_gibbs_run_that_knows_the_true_variances():
    train, test = split(low_rank(60, 40, 1200, rank=2, noise=0.5))
    exact_mean, exact_variance = gibbs_moments(train, test, 2, 0.5)
    mean, std = FusedRecommender(2).fit(train).predict(test, return_std=True)
    assert rmse(mean, exact_mean) < 0.35 * rmse(exact_mean, test["truth"])
    assert np.mean(std / np.sqrt(exact_variance)) == pytest.approx(1, abs=0.07)
    assert np.corrcoef(std, np.sqrt(exact_variance))[0, 1] > 0.6


def test_leave_one_out_predictions_match_refits_without_the_rating():
    ratings = low_rank(60, 40, 900, rank=2, noise=0.5).sort_values(["user", "item"], ignore_index=True)
    model = FusedRecommender(2).fit(ratings)
    rows = ratings.index[::15]
    claimed = model.fitted_.model.leave_one_out()[0][rows]
    refitted = [FusedRecommender(2).fit(ratings.drop(row)).predict(ratings.loc[[row]])[0] for row in rows]
    assert rmse(claimed, refitted) < 0.25 * rmse(model.predict(ratings.loc[rows]), refitted)


def test_the_best_sweep_is_returned_and_a_cut_fit_says_so():
    ratings = low_rank()
    summary = FusedRecommender().fit(ratings).summary_
    assert summary.converged and not summary.has_fused_model
    assert summary.objective == min(summary.history) and summary.n_sweeps == len(summary.history)
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert FusedRecommender(max_iter=3).fit(ratings).summary_.status == "max_iter"


def test_a_default_model_answers_for_the_fused_one_which_runs_only_when_asked_for():
    ratings = low_rank(60, 40, 1200)
    model = FusedRecommender().fit(ratings)
    assert model.search_.empty and not model.user_coef_.any(axis=None) and model.user_groups().nunique() == 1
    again = FusedRecommender(**model.params_).fit(ratings)
    np.testing.assert_array_equal(again.predict(ratings), model.predict(ratings))
    loose = FusedRecommender(user_fusion=1e-4).fit(ratings)
    assert loose.summary_.has_fused_model and loose.user_groups().nunique() > 10
    assert len(FusedRecommender(user_fusion=[1e-4, 1]).fit(ratings).search_) == 2


SMALL_SHAPES = {
    seed: shape for seed in range(60) if (shape := Shape.draw(seed, 40_000)).n_users * shape.per_user >= 2000
}


@pytest.mark.parametrize("seed", SMALL_SHAPES)
def test_no_shape_of_data_ends_behind_offsets_or_misses_its_coverage(seed):
    outcome = run(SMALL_SHAPES[seed], seed)
    assert outcome.passes, (outcome, SMALL_SHAPES[seed])


def survey(n_users, first_item):
    """Everybody rates ten items on 1 to 10, so every tenth rating is of the first. Gives two draws."""
    rng = np.random.default_rng(0)
    user, item = np.divmod(np.arange(10 * n_users), 10)
    level = 4.5 + 1.5 * rng.normal(size=n_users)

    def draw():
        rating = np.clip(np.round(level[user] + 2 * rng.normal(size=len(user))), 1, 10)
        rating[item == 0] = rng.choice(first_item, n_users)
        return pd.DataFrame({"user": user, "item": item, "rating": rating})

    return draw(), draw().query("item > 0")


@pytest.mark.parametrize("effort", ["normal", "quick"])
@pytest.mark.parametrize(
    ("n_users", "first_item"), [(9500, [9, 10, 10]), (20_000, [9, 10, 10]), (9500, [10])]
)
def test_a_survey_with_one_extreme_item_converges_to_the_noise(n_users, first_item, effort):
    train, test = survey(n_users, first_item)
    model = FusedRecommender(effort=effort).fit(train)
    mean, std = model.predict(test, return_std=True)
    assert rmse(mean, test["rating"]) < 1.98 and 0.87 < coverage(test["rating"], mean, std) < 0.93
    assert model.summary_.converged and model.summary_.n_sweeps < 60


def test_a_fitted_rating_given_again_as_history_changes_nothing():
    train, test = split(low_rank())
    model = FusedRecommender().fit(train)
    again = model.predict(test, return_std=True, history=train.groupby("user").head(1))
    np.testing.assert_allclose(again, model.predict(test, return_std=True), atol=1e-4)


def repeated(n_draws):
    """Gives n_draws ratings of each pair, and one more draw."""
    rng = np.random.default_rng(0)
    pairs = low_rank(300, 100, 4000, rank=1)
    draws = [
        pairs.assign(rating=np.clip(np.round(3 + 0.5 * pairs["truth"] + rng.normal(size=4000)), 1, 5))
        for _ in range(n_draws + 1)
    ]
    return pd.concat(draws[1:]), draws[0]


@pytest.mark.parametrize("n_draws", [2, 20])
def test_repeated_ratings_of_a_pair_keep_their_noise(n_draws):
    train, test = repeated(n_draws)
    model = FusedRecommender().fit(train)
    assert model.summary_.n_ratings == len(train)
    assert 0.87 < coverage(test["rating"], *model.predict(test, return_std=True)) < 0.93


@pytest.mark.parametrize(("n_draws", "pasted"), [(1, [4000]), (1, [4000, 1500]), (1, [300]), (3, [12_000])])
def test_rows_pasted_in_again_change_nothing(n_draws, pasted):
    train, test = repeated(n_draws)
    model = FusedRecommender().fit(pd.concat([train, *map(train.head, pasted)]))
    assert model.summary_.n_merged == sum(pasted)
    np.testing.assert_array_equal(
        *(m.predict(test, return_std=True) for m in (model, FusedRecommender().fit(train)))
    )


def test_with_times_the_latest_rating_replaces_the_rest():
    train, _ = repeated(3)
    train["when"] = np.repeat([np.nan, 2, 1], 4000)
    kept = FusedRecommender(time_col="when", effort="quick").fit(train).training_ratings()
    np.testing.assert_array_equal(kept["rating"], train[4000:8000].sort_values(["user", "item"])["rating"])


@pytest.mark.parametrize("noise_first", [True, False])
def test_useless_columns_do_not_crowd_out_the_features_that_users_disagree_about(noise_first):
    rng = np.random.default_rng(0)
    rows, flags = low_rank(400, 3000, 16_000, rank=0, noise=0.5), 1.0 * (rng.random((3000, 12)) < 0.3)
    rows["rating"] += (0.5 * rng.normal(size=(400, 12))[rows["user"]] * (flags[rows["item"]] - 0.3)).sum(
        axis=1
    )
    train, test = split(rows)
    signal, noise = (
        pd.DataFrame(flags).add_prefix("x"),
        pd.DataFrame(rng.normal(size=(3000, 30))).add_prefix("n"),
    )
    tables = (signal, noise.join(signal) if noise_first else signal.join(noise))
    alone, crowded = (
        rmse(FusedRecommender().fit(train, item_features=t.rename_axis("item")).predict(test), test["rating"])
        for t in tables
    )
    assert crowded < 1.015 * alone < 0.8 * rmse(BiasBaseline().fit(train).predict(test), test["rating"])


def test_an_unseen_item_of_a_long_tail_is_predicted_like_the_rarest_ones():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"user": rng.integers(500, size=20_000), "item": rng.zipf(1.2, 20_000)}
    ).drop_duplicates()
    train, test = split(
        rows.assign(rating=np.where(rows["item"] < 300, 4, 3) + rng.normal(0, 0.5, len(rows)))
    )
    unseen = test[~test["item"].isin(train["item"])]
    assert FusedRecommender().fit(train).predict(unseen).mean() == pytest.approx(3, abs=0.2)
