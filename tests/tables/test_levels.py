import numpy as np
import pandas as pd
import pytest
from fuserec.files import read_features
from fuserec.tables import Columns, ContextEncoder, FeatureEncoder, prepare_features, prepare_ratings

SPELLINGS = pd.DataFrame({"with": ["family"] * 3 + ["Family", "family.", "\uff46amily"] + ["alone"] * 5})


def test_spellings_of_a_category_are_one_level():
    encoder = FeatureEncoder.fit(SPELLINGS)
    assert encoder.names == ["with=alone", "with=family"]
    np.testing.assert_array_equal(encoder.transform(SPELLINGS), [[0, 1]] * 6 + [[1, 0]] * 5)
    np.testing.assert_array_equal(encoder.transform(pd.DataFrame({"with": ["ALONE"]})), [[1, 0]])


def test_spellings_of_a_context_are_one_level():
    encoder = ContextEncoder.fit(SPELLINGS)
    assert encoder.levels == [["alone", "family"]]
    assert encoder.transform(SPELLINGS, 11).ravel().tolist() == [1] * 6 + [0] * 5
    assert (
        len(prepare_ratings(SPELLINGS.assign(user=1, item=1, rating=3), None, Columns(context="with"))) == 2
    )


def test_a_bad_feature_is_named_by_the_users_own_row(tmp_path):
    items = pd.DataFrame({"item": [3, 2, 1], "price": [np.inf, 1, 2]})
    frame = prepare_features(items, "item", "item").frame
    with pytest.raises(ValueError, match="row 0,"):
        FeatureEncoder.fit(frame).transform(frame)
    items.to_csv(tmp_path / "items.csv", index=False)
    with pytest.raises(ValueError, match=r"items\.csv.*row 2,"):
        read_features(tmp_path / "items.csv")
