"""Top-N lists in the user's own ids."""
