"""What a fitted model has learned, as tables in the user's own terms."""
