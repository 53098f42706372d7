"""Scores of a model on held-out rows, beside simple baselines."""

from fuserec.evaluation.list_baselines import most_popular
from fuserec.evaluation.scoring import evaluate, liked_threshold

__all__ = ["evaluate", "liked_threshold", "most_popular"]
