"""From an estimator's parameters and a user's tables to a fitted model."""
