"""The experiments of Fan Yang's thesis (2018), and of the short paper by Yang and Shen.

Replicates run through joblib, so `joblib.parallel_config(backend="dask")` spreads them over a cluster. The
same seed gives the same tables, however they are run.
"""

from fuserec.reproduce.movielens_study import correlations, movielens
from fuserec.reproduce.running import Result
from fuserec.reproduce.simulation_study import paper, simulation
from fuserec.reproduce.theory_study import theory

__all__ = ["Result", "correlations", "movielens", "paper", "simulation", "theory"]
