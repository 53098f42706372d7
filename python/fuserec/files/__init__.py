"""Users' files in, and tables out."""
