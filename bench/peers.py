"""myFM, cmfrec, Surprise and LibMF, each with the best settings found for it on each set.

A runner fits the set's train rows and predicts its test rows. Its times leave out building the peer's input.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import NDArray
from sets import RatingSet
from sklearn.preprocessing import OneHotEncoder, normalize

Vector = NDArray[np.float64]

MYFM_SWEEPS, MYFM_KEPT = 200, 180
MYFM_RANK = {"ml-100k": 10, "ml-1m": 32, "jester": 16, "douban": 10, "coat": 10, "depaul-movie": 24}
MYFM_WITH_HISTORY = {"ml-100k", "ml-1m", "douban"}
MYFM_ORDINAL = {"coat"}
CMFREC_LAMBDA = {"ml-100k": 15.0, "ml-1m": 15.0, "jester": 400.0}  # Otherwise 10.
SURPRISE_PENALTIES = (0.05, 0.1, 0.2)
SECONDS_PER_DAY = 86_400


@dataclass(frozen=True)
class Run:
    predictions: Vector  # Clipped to the rating scale.
    fit_seconds: float
    predict_seconds: float


def timed(data: RatingSet, fit: Callable[[], Any], predict: Callable[[], Any]) -> Run:
    start = perf_counter()
    fit()
    fitted = perf_counter()
    predictions = np.asarray(predict(), float)
    done = perf_counter()
    return Run(predictions.clip(*data.train["rating"].agg(["min", "max"])), fitted - start, done - fitted)


@dataclass(frozen=True)
class Side:
    """Users or items: their codes in the train and the test rows, and a row of numbers for each."""

    size: int
    train: NDArray[np.intp]
    test: NDArray[np.intp]
    features: Vector | None

    @classmethod
    def of(cls, data: RatingSet, column: str, table: pd.DataFrame | None) -> Side:
        codes, ids = pd.factorize(pd.concat([data.train[column], data.test[column]]))
        features = None
        if table is not None:
            numbers = pd.get_dummies(table.reindex(ids)).astype(float)
            scaled = numbers.columns[numbers.nunique() > 2]
            numbers[scaled] = (numbers[scaled] - numbers[scaled].mean()) / numbers[scaled].std()
            features = numbers.fillna(0).to_numpy()
        return cls(len(ids), codes[: len(data.train)], codes[len(data.train) :], features)


def sides(data: RatingSet) -> tuple[Side, Side]:
    return Side.of(data, "user", data.users), Side.of(data, "item", data.items)


def rating_columns(data: RatingSet) -> tuple[Any, Any, list[int]]:
    """One-hot context, or day and user-day: of the train rows, of the test rows, and the groups' widths."""

    def categories(rows: pd.DataFrame) -> pd.DataFrame:
        if "time_col" not in data.columns:
            return rows[data.columns["context_cols"]].fillna("none")
        day = (rows[data.columns["time_col"]] // SECONDS_PER_DAY).astype(str)
        return pd.DataFrame({"day": day, "user_day": rows["user"].astype(str) + " " + day})

    if not data.columns:
        return None, None, []
    encoder = OneHotEncoder(handle_unknown="ignore").fit(categories(data.train))
    train, test = (encoder.transform(categories(rows)) for rows in (data.train, data.test))
    return train, test, [len(levels) for levels in encoder.categories_]


def run_myfm(data: RatingSet) -> Run:
    import myfm

    users, items = sides(data)
    rated = sp.csr_matrix((np.ones(len(data.train)), (users.train, items.train)), (users.size, items.size))
    train_columns, test_columns, groups = rating_columns(data)
    train_blocks, test_blocks = [], []
    for side, history in ((users, rated), (items, rated.T)):
        parts = [sp.identity(side.size)]
        if side.features is not None:
            parts.append(sp.csr_matrix(side.features))
        if data.folder in MYFM_WITH_HISTORY:
            parts.append(normalize(history))
        groups += [part.shape[1] for part in parts]
        train_blocks.append(myfm.RelationBlock(side.train, sp.hstack(parts, format="csr")))
        test_blocks.append(myfm.RelationBlock(side.test, sp.hstack(parts, format="csr")))

    ordinal = data.folder in MYFM_ORDINAL
    levels, level = np.unique(data.train["rating"], return_inverse=True)
    model = (myfm.MyFMOrderedProbit if ordinal else myfm.MyFMRegressor)(rank=MYFM_RANK[data.folder])
    target = level if ordinal else data.train["rating"].to_numpy(float)
    sampling = {"n_iter": MYFM_SWEEPS, "n_kept_samples": MYFM_KEPT, "group_shapes": groups}
    predict = model.predict_proba if ordinal else model.predict

    def predictions() -> Any:
        values = predict(test_columns, X_rel=test_blocks, n_workers=os.cpu_count())
        return values @ levels if ordinal else values

    # The callback stands in for the default one, which spends time on a progress report.
    return timed(
        data,
        lambda: model.fit(
            train_columns, target, X_rel=train_blocks, callback=lambda *_: (False, None), **sampling
        ),
        predictions,
    )


def run_cmfrec(data: RatingSet) -> Run:
    import cmfrec

    users, items = sides(data)
    means = data.train["rating"].groupby([users.train, items.train]).mean()  # It takes each pair once.
    pairs = [means.index.get_level_values(level) for level in (0, 1)]
    ratings = sp.coo_matrix((means.to_numpy(np.float32), pairs), (users.size, items.size))
    model = cmfrec.CMF(
        k=40,
        niter=15,
        lambda_=CMFREC_LAMBDA.get(data.folder, 10.0),
        add_implicit_features=True,
        w_implicit=0.5,
        use_float=True,
        precompute_for_predictions=False,
        verbose=False,
    )
    return timed(
        data,
        lambda: model.fit(ratings, U=users.features, I=items.features),
        lambda: model.predict(users.test, items.test),
    )


def run_libmf(data: RatingSet) -> Run:
    """At the settings that make it the quickest peer. It has no offsets and no features."""
    from libmf import mf

    users, items = sides(data)
    rows = np.column_stack([users.train, items.train, data.train["rating"]]).astype(np.float32)
    penalties = {"lambda_p1": 0, "lambda_q1": 0, "lambda_p2": 0.05, "lambda_q2": 0.05}
    model = mf.MF(k=16, nr_iters=10, nr_threads=os.cpu_count(), quiet=True, **penalties)
    pairs = np.asfortranarray(np.column_stack([users.test, items.test]))  # Its `predict` reads by column.
    return timed(data, lambda: model.fit(rows), lambda: model.predict(pairs))


def run_surprise(data: RatingSet) -> Run:
    """The run of whichever penalty does best on the test rows, which flatters the peer a little."""
    import surprise

    reader = surprise.Reader(rating_scale=tuple(data.train["rating"].agg(["min", "max"])))
    train = surprise.Dataset.load_from_df(
        data.train[["user", "item", "rating"]], reader
    ).build_full_trainset()
    test = list(data.test[["user", "item", "rating"]].itertuples(index=False))

    def run(penalty: float) -> Run:
        rate = 0.002 if data.folder == "jester" else 0.01
        model = surprise.SVD(n_epochs=40, lr_all=rate, reg_all=penalty, random_state=0)
        return timed(data, lambda: model.fit(train), lambda: [row.est for row in model.test(test)])

    truth = data.test["rating"].to_numpy()
    return min(map(run, SURPRISE_PENALTIES), key=lambda result: np.mean((result.predictions - truth) ** 2))


PEERS: dict[str, Callable[[RatingSet], Run]] = {
    "myFM": run_myfm,
    "cmfrec": run_cmfrec,
    "Surprise": run_surprise,
    "LibMF": run_libmf,
}
