import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from fuserec.tables import ContextEncoder, FeatureEncoder, IdIndex, as_frame, prepare_features

NAN = np.nan
ITEMS = pd.DataFrame({"movieId": ["3", "1"], "Title": ["C", "A"], "year": [1990, 2000]})


def restored(encoder):
    return type(encoder).from_state(json.loads(json.dumps(encoder.state(), allow_nan=False)))


@pytest.mark.parametrize(
    "table",
    [
        ITEMS,
        ITEMS.rename(columns={"movieId": "what"}),
        ITEMS.set_index("movieId"),
        ITEMS.set_index("movieId").rename_axis(None),
        ITEMS.rename_axis("row"),
        pd.concat([ITEMS, ITEMS]),
        pl.from_pandas(ITEMS),
    ],
)
def test_ids_labels_and_features_are_told_apart(table):
    features = prepare_features(table, "what", "item", None)
    assert features.frame.to_dict("list") == {"year": [2000, 1990]}
    assert features.labels.tolist() == ["A", "C"]
    assert features.matched_rows(IdIndex.encode([1, 2, 3])[0]).tolist() == [0, -1, 1]


def test_tables_that_cannot_be_about_the_ratings_are_refused():
    rated = IdIndex.encode([1, 2])[0]
    with pytest.raises(ValueError, match="no id of the item features matches"):
        prepare_features(ITEMS.assign(movieId=["x", "y"]), "item", "item").matched_rows(rated)
    with pytest.raises(ValueError, match="no id column"):
        prepare_features(ITEMS[["year"]], "item", "item").matched_rows(rated)
    with pytest.raises(ValueError, match="'3' more than once, with different values of 'year'"):
        prepare_features(ITEMS.assign(movieId=[3, "3"]), "item", "item")
    assert prepare_features(np.eye(3), "item", "item").matched_rows(rated).tolist() == [1, 2]


def test_numbers_stay_as_they_are():
    frame = pd.DataFrame(
        {
            "a": [1.5, NAN],
            "constant": [2, 2],
            "text": ["0.1", "#DIV/0!"],
            "flag": [True, None],
            "said": ["TRUE", "false"],
            "empty": [None, None],
            "day": ["1970-01-01", None],
        }
    )
    frame = pd.concat([frame, frame[["a"]]], axis=1)
    encoder = restored(FeatureEncoder.fit(frame))
    assert encoder.names == ["a", "constant", "text", "flag", "said", "empty", "day", "a.1"]
    matrix = encoder.transform(frame)
    assert matrix.flags.c_contiguous
    np.testing.assert_array_equal(
        matrix, [[1.5, 2, 0.1, 1, 1, NAN, 1970, 1.5], [NAN, 2, NAN, NAN, 0, NAN, NAN, NAN]]
    )


def test_categories_pool_rare_levels():
    frame = pd.DataFrame({"job": ["b"] * 6 + ["a"] * 5 + list("vwxyz"), "sex": ["M", "F"] * 8, "all": "x"})
    encoder = restored(FeatureEncoder.fit(frame))
    assert encoder.names == ["job=a", "job=b", "job=(other)", "sex=F", "sex=M"]
    assert encoder.sources == ["job"] * 3 + ["sex"] * 2
    np.testing.assert_array_equal(
        encoder.transform(pd.DataFrame({"JOB": ["b", "new", None], "sex": ["F", "new", ""]})),
        [[0, 1, 0, 1, 0], [0, 0, 1, NAN, NAN], [NAN] * 5],
    )
    np.testing.assert_array_equal(encoder.transform(pd.DataFrame({"sex": ["M"]})), [[NAN, NAN, NAN, 0, 1]])
    assert encoder.transform(frame.head(0)).shape == (0, 5)
    with pytest.raises(ValueError, match="the model knows"):
        encoder.transform(pd.DataFrame({"height": [1]}))


@pytest.mark.parametrize(
    "table",
    [
        {"g": ["a|b", "b | b", "|", None] * 5},
        {"g": [["a", "b"], ("b",), [], None] * 5},
        pl.DataFrame({"g": [["a", "b"], ["b"], [], None] * 5}),
    ],
)
def test_lists(table):
    frame = as_frame(table)
    encoder = FeatureEncoder.fit(frame)
    assert encoder.names == ["g=a", "g=b"]
    np.testing.assert_array_equal(encoder.transform(frame)[:4], [[1, 1], [0, 1], [0, 0], [NAN, NAN]])


def test_many_levels_and_free_text_stay_small_in_any_row_order():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "city": [f"c{k}" for k in rng.zipf(1.2, 20000) % 5000],
            "url": [f"page/{k}" for k in range(19990)] + ["none"] * 10,
            "zip": [f"{k:05}" for k in range(20000)],
            "age": [str(k % 60) for k in range(19999)] + ["unknown"],
        }
    )
    encoder = FeatureEncoder.fit(frame)
    assert encoder.sources == ["city"] * 51 + ["age"]
    assert [source.name for source in encoder.columns if not source.names] == ["url", "zip"]
    assert FeatureEncoder.fit(frame[::-1]).state() == encoder.state()
    np.testing.assert_array_equal(encoder.transform(frame.tail(2))[:, -1], [19998 % 60, NAN])


def test_limits():
    frame = pd.DataFrame({"size": [1, np.inf]})
    with pytest.raises(ValueError, match=r"'size'.*not finite"):
        FeatureEncoder.fit(frame).transform(frame)
    with pytest.raises(ValueError, match="limit is 2,000"):
        FeatureEncoder.fit(pd.DataFrame(np.zeros((2, 2001))))
    with pytest.raises(ValueError, match="limit is 2,000"):
        prepare_features(scipy.sparse.coo_array((10**6, 10**6)), "item", "item")


def test_ldos_comoda_is_small(data_folder):
    items = prepare_features(pd.read_csv(data_folder / "ldos-comoda/items.csv"), "item", "item")
    assert 20 < len(FeatureEncoder.fit(items.frame).names) < 130


def test_context():
    frame = pd.DataFrame({"day": [10, 2, None, 2] * 25, "heat": np.arange(100.0), "none": None})
    encoder = restored(ContextEncoder.fit(frame))
    assert encoder.columns == ["day", "heat", "none"]
    assert encoder.levels == [["2", "10"], ["up to 19", "19 to 39", "39 to 59", "59 to 79", "above 79"], []]
    assert np.bincount(encoder.transform(frame, 100)[:, 1]).tolist() == [20] * 5
    codes = encoder.transform(pd.DataFrame({"day": ["10", 3, 2], "heat": ["500", None, -1]}), 3)
    assert codes.dtype == np.int32
    assert codes.tolist() == [[1, 4, -1], [-1, -1, -1], [0, 0, -1]]
    assert encoder.transform(None, 1).tolist() == [[-1, -1, -1]]
    assert len(ContextEncoder.fit(pd.DataFrame({"c": [f"c{k % 99}" for k in range(999)]})).levels[0]) == 50
