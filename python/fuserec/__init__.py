"""A recommender for explicit ratings that says how sure it is, and why."""
