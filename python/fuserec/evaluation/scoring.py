"""How a model does on ratings that it has not seen, beside simple baselines."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from fuserec import metrics
from fuserec.baselines import BiasBaseline, MeanBaseline
from fuserec.estimator import FusedRecommender
from fuserec.evaluation.events import event_frame, events_beside, held_out_pairs
from fuserec.fitting.settings import read_settings
from fuserec.model_selection import split_by_time, split_per_user
from fuserec.model_selection.splits import rated_rows
from fuserec.tables import Columns, IdIndex, prepare_pairs, rated_pairs
from fuserec.tables.cells import to_numbers

MODEL, POPULAR = "fuserec", "most popular"
BASELINES = {"user and item biases": BiasBaseline, "overall mean": MeanBaseline}
LIST_LENGTH = 10
COLUMNS = ["split", "rows", "method", "n", "rmse", "mae", "log_likelihood", "coverage", "recall_at_10"]
_MOST_SCALE_POINTS = 25

Vector = NDArray[np.float64]
Scores = dict[str, Any]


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

    split: "random" holds out `test_size` of each user's ratings, or "test" is the table `test`. With a
        `time_col` there is also "forward", which holds out the latest ratings.
    rows: "all". Outside the random split also "known ids", "new user" (of any item) and "new item".
    coverage: the share of ratings inside their 90% interval.
    recall_at_10: of the test items rated `liked` or more, by default `liked_threshold` of the ratings.
    on_fitted: is called with each split's name and its fitted model.
    events: beside ratings they are only fitted on, less those that would give held-out ratings away. Alone
        they are split in the ratings' place, and only recall is measured.
    """
    features = {"user_features": user_features, "item_features": item_features}
    if ratings is None:
        return _evaluate_events(estimator, events, features, test, test_size, on_fitted)
    seed = read_settings(estimator.get_params(deep=False)).options.seed
    frame, columns = rated_rows(ratings, Columns.of(estimator.get_params(deep=False)))
    values = to_numbers(frame[columns.rating], "the rating column")
    liked = liked_threshold(values) if liked is None else liked
    if not -np.inf < liked <= values.max():
        raise ValueError(f"liked must be a number up to the highest rating, {values.max():g}, not {liked:g}")
    if test is None:
        splits = {"random": split_per_user(frame, test_size, random_state=seed, columns=columns)}
    else:
        splits = {"test": (frame, test)}
    if columns.time is not None:
        with _perhaps_no_forward_split():
            splits["forward"] = split_by_time(frame, test_size, columns=columns)

    rows = []
    for name, (train, held) in splits.items():
        pairs, truth = rated_pairs(held, columns)
        if len(truth) == 0:
            raise ValueError("the test table has no ratings")
        known_events = events_beside(events, pairs, columns, estimator.count_col, name == "forward")
        model = clone(estimator).fit(train, events=known_events, **features)
        if on_fitted is not None:
            on_fitted(name, model)
        scores = _score_split(model, train, pairs, truth, liked, by_novelty=name != "random")
        rows += [{"split": name, **row} for row in scores]
    table = pd.DataFrame(rows, columns=COLUMNS)
    table.attrs["liked"] = liked
    return table


def _evaluate_events(
    estimator: FusedRecommender,
    events: Any,
    features: dict[str, Any],
    test: Any,
    test_size: float,
    on_fitted: Callable[[str, FusedRecommender], None] | None,
) -> pd.DataFrame:
    if events is None:
        raise ValueError("evaluate needs ratings, events or both")
    params, count_col = estimator.get_params(deep=False), estimator.count_col
    seed = read_settings(params).options.seed
    frame, table = event_frame(events, Columns.of(params), count_col)
    splits = (
        {"random": held_out_pairs(table, test_size, seed, forward=False)} if test is None else {"test": test}
    )
    if table.time is not None:
        with _perhaps_no_forward_split():
            splits["forward"] = held_out_pairs(table, test_size, seed, forward=True)
    rows = []
    for name, held in splits.items():
        train = (
            frame
            if name == "test"
            else events_beside(frame, held, table.columns, count_col, name == "forward")
        )
        model = clone(estimator).fit(events=train, **features)
        if on_fitted is not None:
            on_fitted(name, model)
        for method, recall in _recall(model, train, held, replace(table.columns, time=None)).items():
            rows.append(
                {"split": name, "rows": "all", "method": method, "n": len(held), "recall_at_10": recall}
            )
    if not rows:
        raise ValueError("no held-out event is of an item that is new to its user")
    scores = pd.DataFrame(rows, columns=COLUMNS)
    scores.attrs["liked"] = None
    return scores


@contextmanager
def _perhaps_no_forward_split() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        warnings.warn(f"there is no forward split: {error}", stacklevel=4)


def liked_threshold(ratings: Vector) -> float:
    """The lowest rating in the top quarter of the scale: 4 on a scale of 1 to 5.

    A continuous scale is taken to end at the 1st and the 99th percentile, so that outliers do not stretch it.
    """
    points = np.unique(ratings)
    low, high = points[[0, -1]] if len(points) <= _MOST_SCALE_POINTS else np.quantile(ratings, [0.01, 0.99])
    return float(points[np.searchsorted(points, high - (0.25 + 1e-9) * (high - low))])


def most_popular(seen: Any, users: Any, n: int = LIST_LENGTH, columns: Columns | None = None) -> pd.DataFrame:
    """For each of the users, the `n` items most often in the pairs `seen`, less their own."""
    pairs = prepare_pairs(seen, columns)
    wanted = IdIndex.encode(users, "user id")[0]
    items, item = IdIndex.encode(pairs.item, "item id")
    by_popularity = np.argsort(-np.bincount(item), kind="stable")
    user, width = wanted.lookup(pairs.user).astype(np.int64), len(items) + n
    taken = np.unique((user * width + np.argsort(by_popularity)[item])[user >= 0])
    starts = np.searchsorted(taken, np.arange(len(wanted)) * width)
    # A user's k-th free place is k, plus their taken places that have at most k free ones before them.
    free_before = taken - (np.arange(len(taken)) - starts[taken // width])
    owner, k = np.divmod(np.arange(len(wanted) * n), n)
    place = k + np.searchsorted(free_before, owner * width + k, side="right") - starts[owner]
    left = place < len(items)
    listed = items.take(by_popularity[place[left]])
    return pd.DataFrame({"user": wanted.take(owner[left]), "rank": k[left] + 1, "item": listed})


def baseline_predictions(train: Any, pairs: Any, columns: Columns) -> dict[str, tuple[Vector, Vector]]:
    """Each simple baseline's mean and std for the pairs, when fitted on `train`."""
    fitted = {name: kind(columns=columns).fit(train) for name, kind in BASELINES.items()}
    return {name: model.predict(pairs, return_std=True) for name, model in fitted.items()}


def accuracy(truth: Vector, mean: Vector, std: Vector) -> Scores:
    return {
        "n": len(truth),
        "rmse": metrics.rmse(truth, mean),
        "mae": metrics.mae(truth, mean),
        "log_likelihood": metrics.log_likelihood(truth, mean, std),
        "coverage": metrics.interval_coverage(truth, mean, std),
    }


def _score_split(
    model: FusedRecommender,
    train: pd.DataFrame,
    pairs: pd.DataFrame,
    truth: Vector,
    liked: float,
    by_novelty: bool,
) -> Iterator[Scores]:
    columns = model.fitted_.codebook.columns
    predictions = {MODEL: model.predict(pairs, return_std=True)} | baseline_predictions(train, pairs, columns)
    user_known, item_known = model.known(pairs).to_numpy().T
    subsets = {"all": np.ones(len(truth), dtype=bool)}
    if by_novelty and not (user_known & item_known).all():
        subsets |= {"known ids": user_known & item_known, "new user": ~user_known}
        subsets |= {"new item": user_known & ~item_known}
    recall = _recall(model, train, pairs[truth >= liked], replace(columns, time=None, context=()))
    for rows, chosen in subsets.items():
        for method, (mean, std) in predictions.items() if chosen.any() else ():
            scores = {"rows": rows, "method": method, **accuracy(truth[chosen], mean[chosen], std[chosen])}
            yield scores | {"recall_at_10": recall.get(method, np.nan) if rows == "all" else np.nan}
        if rows == "all" and recall:
            yield {"rows": rows, "method": POPULAR, "n": len(truth), "recall_at_10": recall[POPULAR]}


def _recall(model: FusedRecommender, train: Any, liked: pd.DataFrame, columns: Columns) -> dict[str, float]:
    """Recall of the model's lists and of the most popular items. No list can hold a pair that is in train."""
    seen, wanted = prepare_pairs(train, columns), prepare_pairs(liked, columns)
    codebook = model.fitted_.codebook
    seen_cells, wanted_cells = (
        # One more per user than there are items, so that an unknown item (-1) is no other user's cell.
        codebook.users.ids.lookup(pairs.user).astype(np.int64) * (len(codebook.items.ids) + 1)
        + codebook.items.ids.lookup(pairs.item)
        for pairs in (seen, wanted)
    )
    fresh = ~np.isin(wanted_cells, seen_cells)
    if not fresh.any():
        return {}
    targets = pd.DataFrame({"user": wanted.user[fresh], "item": wanted.item[fresh], "rating": 1.0})
    users = targets["user"].unique()
    lists = {
        MODEL: model.recommend(users, n=LIST_LENGTH),
        POPULAR: most_popular(train, users, columns=columns),
    }
    return {name: metrics.recall_at_k(top, targets, LIST_LENGTH, threshold=1) for name, top in lists.items()}
