import json
import pickle
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from fuserec.tables import IdIndex

NUMBERS = [196, 7, 1000, 7, -3]
SPELLINGS = [
    NUMBERS,
    [str(n) for n in NUMBERS],
    np.array(NUMBERS, dtype=float),
    np.array(NUMBERS, dtype=np.int16),
    np.array(NUMBERS).astype("S"),
    pd.Series(NUMBERS, dtype="Int64"),
    pd.Series(NUMBERS, dtype="category"),
    pd.Categorical([str(n) for n in NUMBERS]),
    pl.Series(NUMBERS),
    pa.array([str(n) for n in NUMBERS]),
    [196.0, "7", 1000, 7, "-3"],
]


@pytest.mark.parametrize("values", SPELLINGS)
def test_type_changes_neither_order_nor_matching(values):
    index, codes = IdIndex.encode(values)
    assert index.as_text() == ["-3", "7", "196", "1000"]
    assert codes.dtype == np.int32
    assert codes.tolist() == [2, 1, 3, 1, 0]
    for other in SPELLINGS:
        assert index.lookup(other).tolist() == codes.tolist()


@pytest.mark.parametrize("copies", [1, 20])
def test_text_ids_stay_as_written(copies):
    ids = ["007", "7", "7.0", "NA", "1e3", "1000", "9223372036854775807", "9223372036854775808", "é"]
    index, codes = IdIndex.encode(ids)
    assert index.take(codes).tolist() == ids
    assert index.lookup(ids * copies).tolist() == codes.tolist() * copies
    assert index.lookup([7, 2**63, 8] * copies).tolist() == [codes[1], codes[7], -1] * copies


@pytest.mark.parametrize("copies", [1, 20])
def test_lookup_among_integers(copies):
    index, _ = IdIndex.encode([7, 1234567890123456789, 1234567890123456788])
    probes = ["007", "7", "7.0", "x", "1234567890123456789", 10**30, "9999999999999999999"]
    assert index.lookup(probes * copies).tolist() == [-1, 0, 0, -1, 2, -1, -1] * copies
    assert IdIndex.encode(["7.0", "8.0"])[0].lookup([8] * copies).tolist() == [1] * copies
    assert index.lookup([]).tolist() == []
    assert index.lookup(7).tolist() == [0]


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, "", " "])
def test_missing_id_names_its_row(gap):
    with pytest.raises(ValueError, match="missing in row 2"):
        IdIndex.encode([1, 2, gap])
    with pytest.raises(ValueError, match="missing in row 1"):
        IdIndex.encode([1])[0].lookup([1, gap])


def test_floats_that_have_lost_digits_are_refused():
    with pytest.raises(ValueError, match="every digit"):
        IdIndex.encode(np.array([1.0, 1234567890123456789]))


def test_extended_keeps_positions_and_shares_the_old_ids():
    index, _ = IdIndex.encode([30, 10])
    longer = index.extended(["20", 10, 5, 20])
    assert longer.take([0, 1, 2, 3]).tolist() == [10, 30, 5, 20]
    assert longer.kind == "int"
    assert longer._keys is index._keys
    assert len(index) == 2
    longest = longer.extended(["bob"])
    assert longest.lookup(np.tile(np.array(["bob", 5, 30, 6], dtype=object), 9)).tolist() == [4, 2, 1, -1] * 9
    assert longest.take([4, 0]).tolist() == ["bob", 10]
    assert longer.lookup(["bob"]).tolist() == [-1]


@pytest.mark.parametrize("ids", [[3, 1], ["3", "1"], ["b", "007"], [1.5, 2.0], [2**63 + 1, 4]])
def test_round_trips(ids):
    index = IdIndex.encode(ids)[0].extended([0])
    texts, kind = json.loads(json.dumps([index.as_text(), index.kind]))
    for restored in (IdIndex.from_text(texts, kind), pickle.loads(pickle.dumps(index))):
        assert restored.take(restored.lookup(ids)).tolist() == ids
        assert restored.lookup([*ids, 0]).tolist() == index.lookup([*ids, 0]).tolist()


def test_other_objects_match_their_text():
    ids = [uuid.UUID(int=2), uuid.UUID(int=1)]
    index, codes = IdIndex.encode(ids)
    assert index.take(codes).tolist() == ids
    assert index.lookup([str(ids[0])]).tolist() == [1]
