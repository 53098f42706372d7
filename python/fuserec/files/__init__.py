"""Users' files in, and tables out."""

from fuserec.files.atomic import atomic_write
from fuserec.files.reading import read_features, read_matrix, read_ratings, read_table
from fuserec.files.writing import write_table

__all__ = ["atomic_write", "read_features", "read_matrix", "read_ratings", "read_table", "write_table"]
