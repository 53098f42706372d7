import numpy as np
import pandas as pd
import pytest
from fuserec import FusedRecommender
from fuserec.datasets import make_films
from fuserec.evaluation import evaluate
from fuserec.model_selection import split_per_user

TRAIN, TEST = split_per_user(make_films(40).ratings)
COPIES = TRAIN.sample(100, random_state=0)
MODEL = FusedRecommender(effort="quick")


@pytest.mark.parametrize("columns", [list(TRAIN), ["user", "item", "rating"]])
@pytest.mark.parametrize("held", [COPIES, pd.concat([TEST, COPIES]).astype({"user": str})])
def test_copies_of_training_rows_are_refused(columns, held):
    with pytest.raises(ValueError, match=f"test rows overlap the training rows: 100 of {len(held)}"):
        evaluate(MODEL, TRAIN[columns], test=held[columns])
    with pytest.raises(ValueError, match="validation rows overlap"):
        FusedRecommender().fit(TRAIN[columns], validation=held[columns])


@pytest.mark.parametrize("columns", [["user", "item", "timestamp"], ["user", "item"]])
def test_copies_of_events_are_refused(columns):
    model = FusedRecommender(effort="quick", time_col="timestamp" if "timestamp" in columns else None)
    with pytest.raises(ValueError, match="overlap"):
        evaluate(model, events=TRAIN[columns], test=COPIES[columns])


@pytest.mark.parametrize(
    ("held", "context"),
    [
        (COPIES.assign(timestamp=COPIES["timestamp"] + 86_400), None),
        (COPIES.assign(mood="good"), "mood"),
        (
            COPIES.drop(columns="timestamp").assign(
                rating=np.where(np.arange(100) < 70, COPIES["rating"], 3)
            ),
            None,
        ),
    ],
    ids=["later", "in another context", "often alike"],
)
def test_pairs_that_are_rated_again_are_allowed(held, context):
    model = FusedRecommender(effort="quick", context_cols=context)
    assert evaluate(model, TRAIN.assign(mood="bad"), test=held).loc[0, "n"] == 100


def test_repeats_as_common_as_within_train_are_allowed():
    rows = pd.concat([TRAIN] * 3).drop(columns="timestamp").sample(frac=1, random_state=0)
    assert evaluate(MODEL, rows[200:], test=rows[:200]).loc[0, "n"] == 200
