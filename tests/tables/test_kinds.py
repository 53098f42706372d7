import json

import numpy as np
import pandas as pd
import pytest
from fuserec import read_features
from fuserec.tables import FeatureEncoder, prepare_features
from fuserec.tables.words import WordEncoder

GENRES = ["genres=Comedy", "genres=Crime", "genres=Drama", "genres=War"]
PEOPLE = [f"{last}, {first}" for last in ("Ash", "Birch", "Fir") for first in ("Ana", "Bo")]


def encoder_of(cells, name="x", **kinds):
    return FeatureEncoder.fit(pd.DataFrame({name: cells}), kinds.items())


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("items_comma_separated_genres.csv", GENRES),
        ("items_python_list_text_genres.csv", GENRES),
        ("items_long_one_row_per_tag.csv", ["genre=Comedy", "genre=Crime", "genre=Drama"]),
        ("items_integer_codes_brand_id.csv", ["brand_id=12", "brand_id=455", "brand_id=907"]),
        ("items_embedding_list_column.parquet", [f"embedding[{k}]" for k in range(4)]),
    ],
)
def test_exported_columns(samples, file, names):
    assert (
        FeatureEncoder.fit(prepare_features(read_features(samples / file), "item", "item").frame).names
        == names
    )


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["a; b", "b", "c;a"] * 5, "tags"),
        (['[{"id": 1, "name": "a"}]', "[]"] * 5, "tags"),
        ([[3, 17], [17, 4]] * 5, "tags"),
        (PEOPLE * 5, "category"),
        (["New York", "San Jose"] * 5, "category"),
        ([f"A tale of {k} cities, told by | nobody at all in {k} parts" for k in range(60)] * 2, "text"),
        ([f"東京の物語その{k}" for k in range(20)], "text"),
        (["[0.5 -1.  2e-3]", None] * 5, "vector"),
        ([[0, 1, 1], [1, 0, 0]] * 5, "vector"),
    ],
)
def test_kinds_are_detected(cells, kind):
    assert encoder_of(cells).columns[0].kind == kind


def test_a_stated_kind_overrules_the_detected_one():
    assert encoder_of([1, 2] * 5, x="category").names == ["x=1", "x=2"]
    assert encoder_of([1, 2] * 5, "size_id", size_id="number").names == ["size_id"]
    assert encoder_of(["a b", "c"] * 5, x="tags").names == ["x=a", "x=b", "x=c"]
    assert encoder_of([1, 2] * 5, x="ignore").names == []


def test_long_vectors_keep_their_distances_in_fewer_components():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(100, 5)) @ rng.normal(size=(5, 300))
    frame = pd.DataFrame({"x": [*vectors, None]})
    state = json.loads(json.dumps(FeatureEncoder.fit(frame).state(), allow_nan=False))
    encoded = FeatureEncoder.from_state(state).transform(frame)
    assert encoded.shape == (101, 64) and np.isnan(encoded[-1]).all()
    distances = [np.linalg.norm(matrix[1:100] - matrix[0], axis=1) for matrix in (encoded, vectors)]
    np.testing.assert_allclose(*distances, rtol=1e-3)
    with pytest.raises(ValueError, match="row 0, which does not have 300 numbers"):
        FeatureEncoder.from_state(state).transform(pd.DataFrame({"x": [[0.5, 1]]}))


@pytest.mark.parametrize(
    "texts",
    [
        ["The red DRAGON", "a dragon", "blue sea"],
        ["Красный дракон", "ДРАКОН летит", "синее море"],
        ["紅色巨龍的故事", "巨龍來了", "藍色大海"],
        ["มังกรแดง", "เรื่องมังกร", "ทะเล"],
        ["लाल किताब", "नई किताब", "कातिब बोला"],
    ],
)
def test_texts_share_words_in_any_script(texts):
    frame = pd.DataFrame({"x": texts})
    encoder = WordEncoder.fit(frame, FeatureEncoder.fit(frame, [("x", "text")]).columns, np.ones(3, bool))
    for matrix in encoder.transform(frame):
        overlap = (matrix @ matrix.T).toarray()
        assert overlap[0, 1] > 0 == overlap[0, 2]
