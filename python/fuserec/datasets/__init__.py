"""MovieLens, and simulated ratings with their truth."""

from fuserec.datasets.films import make_films
from fuserec.datasets.movielens import load_movielens
from fuserec.datasets.simulation import Simulation, make_planted, make_simulation
from fuserec.files.movielens import MovieLens

__all__ = ["MovieLens", "Simulation", "load_movielens", "make_films", "make_planted", "make_simulation"]
