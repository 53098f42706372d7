import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from fuserec import FusedRecommender
from fuserec.evaluation import evaluate
from fuserec.tables import (
    Columns,
    IdIndex,
    prepare_features,
    prepare_new_ratings,
    prepare_ratings,
    to_seconds,
)
from sklearn.model_selection import GridSearchCV

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
STARS = [1, 2, 3, 4, 5, 4, 3, 4] * 10


def table(ratings):
    return pd.DataFrame({"user": np.arange(len(ratings)) // 8, "item": np.arange(len(ratings)) % 8}).assign(
        rating=ratings
    )


def read(ratings, **params):
    return prepare_ratings(table(ratings), None, Columns.of(FusedRecommender(**params).get_params()))


@pytest.mark.parametrize("strays", [[55], [11, 55], [99] * 60, [-99, 44]])
def test_a_rating_far_off_the_scale_is_refused(strays):
    with pytest.raises(ValueError, match=r"row 80, which is far off .* 1 to 5.*missing_rating"):
        read(STARS + strays)
    assert read(STARS + strays, missing_rating=strays).n_skipped == len(strays)
    assert len(read(STARS + strays, rating_range=None)) == 80 + len(strays)


def test_long_tails_and_scales_with_a_zero_pass_in_silence():
    rng = np.random.default_rng(0)
    for ratings in (
        rng.zipf(2, 2000),
        rng.lognormal(0, 2, 2000),
        rng.poisson(0.5, 500),
        rng.integers(-1, 4, 500),
        rng.integers(11, size=500),
        [1] + [9, 10] * 20,
    ):
        assert len(read(ratings)) == len(ratings)


def test_a_stated_range_refuses_what_is_outside_and_vouches_for_zeros():
    with pytest.raises(ValueError, match="row 4, which is outside rating_range"):
        read(STARS, rating_range=(1, 4))
    with pytest.warns(UserWarning, match="many of 0.*missing_rating"):
        read(STARS + [0] * 50)
    assert len(read(STARS + [0] * 50, rating_range=(0, 5))) == 130


def test_missing_ratings_are_left_out_of_scores_and_history():
    model = FusedRecommender(effort="quick", missing_rating=99)
    assert evaluate(model, table(STARS + [99] * 40)).equals(evaluate(model, table(STARS)))
    model.fit(table(STARS))
    assert model.predict([("new", 1)], history=[("new", 2, 99)]) == model.predict([("new", 1)])


@pytest.mark.parametrize(
    ("words", "params", "expected"),
    [
        (["Strongly Agree", "disagree", "Neither agree nor disagree"], {}, [5, 2, 3]),
        (["Somewhat agree", "Strongly agree", "Agree"], {}, [5, 7, 6]),
        (["5 - Loved it", "2 stars", "3"], {}, [5, 2, 3]),
        (["Hot", "cold", "No idea"], {"rating_levels": ["Cold", "Hot"], "missing_rating": "no idea"}, [2, 1]),
        (pd.Categorical(["b", "a"], ["b", "c", "a"], ordered=True), {}, [1, 3]),
    ],
)
def test_words(words, params, expected):
    fitted = read(words, **params)
    assert fitted.rating.tolist() == expected
    assert prepare_new_ratings(table(words[1:2]), fitted.columns).rating.tolist() == expected[1:2]


def test_an_unknown_word_is_named():
    with pytest.raises(ValueError, match=r"'Pass' in row 2.*rating_levels"):
        read(["Agree", "Disagree", "Pass"])


def test_grids_in_python(samples):
    grid = pd.read_csv(samples / "wide_sheet_user_by_title.csv", index_col=0)
    with pytest.warns(UserWarning, match="each row is taken as a user"):
        assert len(prepare_ratings(grid)) == grid.count().sum()
    assert len(prepare_ratings(grid.rename_axis(columns="title"))) == grid.count().sum()
    survey = grid.add_prefix("Q1_").assign(age=40)
    with pytest.raises(ValueError, match="'age' is not on the others' scale"):
        prepare_ratings(survey)
    assert len(prepare_ratings(survey, None, Columns(rating="Q1_*"))) == grid.count().sum()


def test_sparse_formats_agree():
    matrix = scipy.sparse.csr_array(np.array([[1.0, 0, 0, 2], [0, 3, 0, 0]]))
    for other in (matrix.tobsr((2, 2)), matrix.todia(), matrix.tocoo()):
        assert prepare_ratings(other).rating.tolist() == [1, 2, 3]
    repeated = scipy.sparse.coo_array(([1.0, 2, 4], ([0, 0, 1], [0, 0, 1])))
    with pytest.warns(UserWarning, match="adds up"):
        assert prepare_ratings(repeated).rating.tolist() == prepare_ratings(repeated.tocsr()).rating.tolist()


def test_scikit_learn_may_not_split_a_matrix():
    matrix = scipy.sparse.csr_array(np.reshape(STARS, (10, 8)))
    with pytest.raises(ValueError, match="renumbers the users"):
        GridSearchCV(FusedRecommender(), {"n_factors": [0]}, cv=2).fit(matrix)


@pytest.mark.parametrize(
    "text",
    ["2024-01-01 03:00 UTC+3", "2024/01/01 5:30:00 AM GMT+5:30", "Dec 31, 2023 19:00 GMT-0500", "01 1, 2024"],
)
def test_zones_are_ahead_of_utc_by_their_offset(text):
    assert to_seconds([text]).tolist() == [1704067200]


def test_the_id_column_must_be_beyond_doubt():
    rated, ids = IdIndex.encode(range(20))[0], np.arange(20)
    with pytest.raises(ValueError, match="could be in 'book_id', 'id'"):
        prepare_features({"id": ids, "book_id": ids[::-1]}, "book_id", "item", rated=rated)
    with pytest.raises(ValueError, match=r"only 4 of the 20 ids .* 'book_id'"):
        prepare_features({"book_id": ids * 5}, "book_id", "item", rated=rated).matched_rows(rated)
    assert prepare_features({"id": ids, "item": ids[::-1]}, "item", "item", rated=rated).id_name == "item"
