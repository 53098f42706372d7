"""What a model or its data becomes on disk."""
