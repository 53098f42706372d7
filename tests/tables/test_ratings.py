import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from fuserec.tables import Columns, prepare_pairs, prepare_ratings, to_seconds
from fuserec.tables.repeats import sort_cells

DATA = {"user": [2, 0, 0], "item": [1, 1, 0], "rating": [0.0, 4.0, 2.5]}
TRIPLES = [(0, 0, 2.5), (0, 1, 4.0), (2, 1, 0.0)]


def triples(table):
    return list(zip(table.users.take(table.user), table.items.take(table.item), table.rating, strict=True))


@pytest.mark.parametrize(
    ("ratings", "y"),
    [
        (DATA, None),
        (pl.DataFrame(DATA), None),
        (pa.table(DATA), None),
        (pd.DataFrame(DATA).set_axis(["User ID", "movieId", "STARS"], axis=1), None),
        (pd.DataFrame(DATA).set_index(["user", "item"]), None),
        (pd.DataFrame(DATA).convert_dtypes(dtype_backend="pyarrow"), None),
        (TRIPLES, None),
        (scipy.sparse.csr_array((DATA["rating"], (DATA["user"], DATA["item"]))), None),
        (np.array([[2.5, 4], [np.nan, np.nan], [np.nan, 0]]), None),
        (np.ma.masked_equal([[2.5, 4], [9, 9], [9, 0]], 9), None),
        (np.array([DATA["user"], DATA["item"]]).T, DATA["rating"]),
        (pd.DataFrame(DATA).assign(rating=1), pd.Series(DATA["rating"], index=[7, 8, 9])),
    ],
)
def test_every_layout_gives_the_same_table(ratings, y):
    before = repr(ratings)
    assert triples(prepare_ratings(ratings, y, Columns())) == TRIPLES
    assert repr(ratings) == before


@pytest.mark.parametrize("time", [None, "at"])
@pytest.mark.parametrize("context", [(), ("mood",)])
def test_repeats_match_brute_force_in_any_row_order(time, context):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "user": rng.integers(12, size=400),
            "item": rng.integers(12, size=400),
            "rating": np.where(rng.random(400) < 0.1, np.nan, rng.normal(size=400)),
            "at": rng.choice([1, 2, np.nan], 400),
            "mood": rng.choice(np.array(["a", "b", None]), 400),
        }
    )
    columns = Columns(time=time, context=context)
    table = prepare_ratings(frame, None, columns)
    rated = frame.dropna(subset="rating").fillna({"at": -1, "mood": ""})
    expected = [
        (group[group["at"] == group["at"].max()] if time else group).rating.mean()
        for _, group in rated.groupby(["user", "item", *context])
    ]
    np.testing.assert_allclose(table.rating, expected, atol=1e-14)
    assert (table.n_skipped, table.n_merged) == (400 - len(rated), len(rated) - len(expected))
    shuffled = prepare_ratings(frame.sample(frac=1, random_state=1), None, columns)
    assert triples(shuffled) == triples(table)
    np.testing.assert_array_equal(shuffled.time, table.time)
    assert not context or shuffled.context.equals(table.context)


def test_cells_too_large_to_pack_are_sorted_too():
    cell = np.array([2**62, 5, 2**61])
    assert sort_cells(cell).tolist() == [1, 2, 0]
    assert cell.tolist() == [5, 2**61, 2**62]


def test_ratings_as_text_and_long_ids_beside_empty_rows():
    ids = [1234567890123456789, None, 1234567890123456788]
    data = {"user": ids, "item": ["a", None, "a"], "rating": [" 4", "NA", "0.1"]}
    for ratings in (data, pl.DataFrame(data), list(zip(*data.values(), strict=True))):
        assert triples(prepare_ratings(ratings)) == [(ids[2], "a", 0.1), (ids[0], "a", 4)]


@pytest.mark.parametrize(
    ("ratings", "message"),
    [
        (DATA | {"rating": [1, "good", 2]}, "'good' in row 1"),
        (DATA | {"rating": [1, 2, np.inf]}, "row 2, which is not finite"),
        (DATA | {"rating": [None] * 3}, "no row has a rating"),
        (DATA | {"item": [1, None, 2]}, "item id is missing in row 1"),
        (pd.DataFrame(DATA).head(0), "empty"),
        ({"who": [1], "item": [1], "rating": [1]}, "no user column among 'who', 'item', 'rating'"),
        ({"User": [1], "USER": [1], "item": [1], "rating": [1]}, "more than one column"),
        (np.array([[k, 2 * k, 3] for k in range(30)]), "looks like rows"),
    ],
)
def test_errors_name_the_cause(ratings, message):
    with pytest.raises(ValueError, match=message):
        prepare_ratings(ratings)


def test_time_is_used_only_when_named():
    assert prepare_ratings(DATA | {"timestamp": [1, 2, 3]}).time is None
    with pytest.raises(ValueError, match="'when' is not among"):
        prepare_ratings(DATA, None, Columns(time="when"))


@pytest.mark.parametrize(
    "values",
    [
        ["2024-02-01", "2024-02-13", None],
        ["2024-02-01T01:00:00+01:00", "2024-02-13 00:00", ""],
        ["01/02/2024", "13/02/2024", "NA"],
        ["02/01/2024", "02/13/2024", None],
        ["2/1/24", "2/13/24", None],
        ["2/1/2024 12:00 AM", "2/13/2024 12:00 AM", None],
        ["01.02.2024", "13.02.2024", None],
        ["01-Feb-2024", "13-Feb-2024", None],
        ["Feb 1, 2024", "Feb 13, 2024", None],
        ["2024/02/01", "2024/02/13", None],
        ["1706745600", "1707782400", None],
        [datetime.date(2024, 2, 1), datetime.date(2024, 2, 13), None],
        np.array(["2024-02-01", "2024-02-13", "NaT"], dtype="datetime64[D]"),
        pd.to_datetime(["2024-02-01 09:00", "2024-02-13 09:00", None]).tz_localize("Asia/Tokyo"),
    ],
)
def test_times(values):
    np.testing.assert_array_equal(to_seconds(values), [1706745600, 1707782400, np.nan])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["01/02/2024", "03/02/2024"], "day or month first"),
        (["13/02/2024", "02/13/2024", "01/02/2024"], "day or month first"),
        (["2024-01-02", "soon"], "'soon' in row 1"),
        (["Weekend"], "neither"),
    ],
)
def test_unclear_times_are_refused(values, message):
    with pytest.raises(ValueError, match=message):
        to_seconds(values)


def test_pairs():
    fitted = Columns(user="who", item="what", time="at", context=("mood", "place"))
    for pairs in ([(1, 5)], (1, 5), np.array([[1, 5]]), {"what": [5], "who": [1]}, {"uid": [1], "item": [5]}):
        table = prepare_pairs(pairs, fitted)
        assert (table.user.tolist(), table.item.tolist(), table.time, table.context) == ([1], [5], None, None)
    table = prepare_pairs({"user": [1], "item": [5], "AT": ["1970-01-02"], "Mood": ["x"]}, fitted)
    assert table.time.tolist() == [86400]
    assert table.context.to_dict("list") == {"mood": ["x"]}
    assert len(prepare_pairs([], fitted)) == 0
