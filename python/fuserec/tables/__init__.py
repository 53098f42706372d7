"""From the user's tables to the indices and numbers that the core takes."""

from fuserec.tables.columns import Columns
from fuserec.tables.context import ContextEncoder
from fuserec.tables.encoding import FeatureEncoder
from fuserec.tables.features import FeatureTable, prepare_features
from fuserec.tables.frames import as_frame
from fuserec.tables.ids import IdIndex
from fuserec.tables.new_ratings import prepare_new_ratings, rated_pairs
from fuserec.tables.pairs import PairTable, prepare_pairs
from fuserec.tables.ratings import RatingTable, prepare_ratings
from fuserec.tables.times import to_seconds

__all__ = [
    "Columns",
    "ContextEncoder",
    "FeatureEncoder",
    "FeatureTable",
    "IdIndex",
    "PairTable",
    "RatingTable",
    "as_frame",
    "prepare_features",
    "prepare_new_ratings",
    "prepare_pairs",
    "prepare_ratings",
    "rated_pairs",
    "to_seconds",
]
