"""How a model does on rows that it has not seen, beside simple baselines."""

import warnings
from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from tqdm import tqdm

from fuserec.estimator import FusedRecommender
from fuserec.evaluation.list_scores import score_lists
from fuserec.evaluation.rating_scores import Scores, Vector, score_ratings
from fuserec.evaluation.splits import Split, split_events, split_ratings
from fuserec.evaluation.verdict import COUNTS_ADVICE, looks_like_counts, verdict
from fuserec.fitting.inputs import rating_columns
from fuserec.fitting.progress import progress_bar
from fuserec.model_selection.splits import rated_rows
from fuserec.tables import IdIndex, prepare_pairs

COLUMNS = [
    *("split", "rows", "method", "n", "rmse", "mae", "log_likelihood", "coverage", "recall_at_10"),
    *("recall_se", "ndcg_at_10", "ndcg_se", "catalogue_coverage", "catalogue_se", "log_loss", "auc"),
    *("rmse_gap_se", "recall_gap_se", "n_users", "n_list_users"),
]
_MOST_SCALE_POINTS = 25


def evaluate(
    estimator: FusedRecommender,
    ratings: Any = None,
    *,
    events: Any = None,
    user_features: Any = None,
    item_features: Any = None,
    test: Any = None,
    test_size: float = 0.2,
    liked: float | None = None,
    on_fitted: Callable[[str, FusedRecommender], None] | None = None,
) -> pd.DataFrame:
    """Fits clones of the estimator and of the baselines, and gives scores per split, rows and method.

    `.attrs["verdict"]` says in words how the model compares, on the forward split if there is one.

    split: "random" holds out `test_size` of each user's ratings, or "test" is the table `test`. With a
        `time_col` there is also "forward", which holds out the latest ratings.
    rows: "all". Outside the random split also "known ids", "new user" (of any item) and "new item".
    coverage: the share of ratings inside their 90% interval.
    recall_at_10, ndcg_at_10, auc: of the test items rated `liked` or more, by default `liked_threshold`.
    *_se: standard errors over users. A gap is the difference between that row's method and the model.
    on_fitted: is called with each split's name and its fitted model.
    events: beside ratings they are only fitted on, less those that would give held-out ratings away. Alone
        they are split in the ratings' place, and only lists are measured.
    """
    are_counts = False
    if ratings is not None:
        frame, columns = rated_rows(
            ratings, rating_columns(estimator.get_params(deep=False), ratings, events)
        )
        values = frame[columns.rating].to_numpy(dtype=float)
        liked = liked_threshold(values) if liked is None else liked
        if not -np.inf < liked <= values.max():
            raise ValueError(
                f"liked must be a number up to the highest rating, {values.max():g}, not {liked:g}"
            )
        if are_counts := looks_like_counts(values):
            warnings.warn(COUNTS_ADVICE, stacklevel=2)
        splits = split_ratings(estimator, frame, columns, events, test, test_size)
    elif events is not None:
        splits, liked = split_events(estimator, events, test, test_size), None
    else:
        raise ValueError("evaluate needs ratings, events or both")

    rows = []
    with progress_bar("evaluating", 2 * len(splits), bool(estimator.verbose)) as bar:
        for split in splits:
            model = clone(estimator).fit(
                split.ratings, events=split.events, user_features=user_features, item_features=item_features
            )
            if on_fitted is not None:
                with tqdm.external_write_mode():
                    on_fitted(split.name, model)
            bar.update()
            rows += score_split(model, split, liked)
            bar.update()
    if not rows:
        raise ValueError(
            "the held-out events overlap the training events: none is of an item new to its user"
        )
    table = score_table(rows, liked)
    table.attrs["verdict"] = "\n".join([*verdict(table), *[COUNTS_ADVICE] * are_counts])
    return table


def score_table(rows: list[Scores], liked: float | None) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"n_list_users": float})
    table.attrs["liked"] = liked
    return table


def liked_threshold(ratings: Vector) -> float:
    """The lowest rating in the top quarter of the scale: 4 on a scale of 1 to 5.

    A continuous scale is taken to end at the 1st and the 99th percentile, so that outliers do not stretch it.
    """
    points = np.unique(ratings)
    low, high = points[[0, -1]] if len(points) <= _MOST_SCALE_POINTS else np.quantile(ratings, [0.01, 0.99])
    return float(points[np.searchsorted(points, high - (0.25 + 1e-9) * (high - low))])


def score_split(model: FusedRecommender, split: Split, liked: float | None) -> list[Scores]:
    """A row per subset and method, for a model that was fitted on the split."""
    user_known, item_known = model.known(split.held).to_numpy().T
    subsets = {"all": np.ones(len(split.held), dtype=bool)}
    if split.name != "random" and not (user_known & item_known).all():
        subsets |= {"known ids": user_known & item_known, "new user": ~user_known}
        subsets |= {"new item": user_known & ~item_known}
    subsets = {name: rows for name, rows in subsets.items() if rows.any()}

    of_ratings: Any = ()
    wanted = subsets["all"]
    if split.ratings is not None and split.truth is not None and liked is not None:
        of_ratings = score_ratings(model, split.ratings, split.held, split.truth, liked, subsets)
        wanted = split.truth >= liked
    # The baselines cannot list an item that nobody has chosen, so new items alone make no comparison.
    listed = {name: rows & wanted for name, rows in subsets.items() if name != "new item"}
    found: dict[str, dict[str, Scores]] = {name: {} for name in subsets}
    for subset, method, scores in chain(of_ratings, score_lists(model, split.held, listed)):
        found[subset].setdefault(method, {}).update(scores)

    user = IdIndex.encode(prepare_pairs(split.held, model.fitted_.codebook.columns).user)[1]
    sizes = {name: {"n": rows.sum(), "n_users": len(pd.unique(user[rows]))} for name, rows in subsets.items()}
    return [
        {"split": split.name, "rows": subset, "method": method, **sizes[subset], **scores}
        for subset, methods in found.items()
        for method, scores in methods.items()
    ]
