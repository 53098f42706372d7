"""Baselines that add a user's effect to an item's."""

import numpy as np

from fuserec.baselines.base import Baseline, Choice, Params, candidates
from fuserec.baselines.sample import Bilinear, Sample
from fuserec.tables import Columns

MOST_SWEEPS = 200


class MeanBaseline(Baseline):
    """The mean of all ratings."""

    def _solve(self, sample: Sample, params: Params, warm: Bilinear | None) -> Bilinear:
        return Bilinear(sample.mean, sample.users.features[:, :0], sample.items.features[:, :0])


class BiasBaseline(Baseline):
    """The mean, plus an effect per user and per item, each shrunk by `shrinkage` average ratings."""

    def __init__(
        self,
        shrinkage: Choice = "auto",
        *,
        columns: Columns | None = None,
        clip: bool = True,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(columns=columns, clip=clip, random_state=random_state)
        self.shrinkage = shrinkage

    def _paths(self, sample: Sample) -> list[list[Params]]:
        values = candidates("shrinkage", self.shrinkage, 2.0 ** np.arange(-3, 7))
        return [[{"shrinkage": value} for value in values]]

    def _solve(self, sample: Sample, params: Params, warm: Bilinear | None) -> Bilinear:
        users, items = sample.users, sample.items
        user_total, item_total = users.sums.sum(axis=1), items.sums.sum(axis=1)
        user_weight, item_weight = (side.n_ratings + params["shrinkage"] for side in (users, items))
        user_effect = np.zeros(len(user_total)) if warm is None else warm.users[:, 0]
        for _ in range(MOST_SWEEPS):
            item_effect = (item_total - items.counts @ user_effect) / item_weight
            previous, user_effect = user_effect, (user_total - users.counts @ item_effect) / user_weight
            if np.abs(user_effect - previous).max() < 1e-5:
                break
        return Bilinear.additive(sample.mean, user_effect, item_effect)


class LinearModel(Baseline):
    """LM: least squares of the rating on a constant, the user's features and the item's."""

    def _solve(self, sample: Sample, params: Params, warm: Bilinear | None) -> Bilinear:
        users, items = sample.users, sample.items
        x, y = np.column_stack([np.ones(len(users.features)), users.features]), items.features
        cross = x.T @ (users.counts @ y)
        gram = np.block([[x.T * users.n_ratings @ x, cross], [cross.T, y.T * items.n_ratings @ y]])
        moments = np.concatenate([users.sums.sum(axis=1) @ x, items.sums.sum(axis=1) @ y])
        of_user, of_item = np.split(np.linalg.lstsq(gram, moments, rcond=1e-10)[0], [x.shape[1]])
        return Bilinear.additive(sample.mean, x @ of_user, y @ of_item)
