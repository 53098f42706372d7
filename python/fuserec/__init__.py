"""A recommender for explicit ratings that says how sure it is, and why."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fuserec import baselines as baselines
    from fuserec import datasets as datasets
    from fuserec import evaluation as evaluation
    from fuserec import metrics as metrics
    from fuserec import model_selection as model_selection
    from fuserec import plot as plot
    from fuserec import report as report
    from fuserec import reproduce as reproduce
    from fuserec._core import ModelFileError as ModelFileError
    from fuserec._core import build_info as build_info
    from fuserec.estimator import FusedRecommender as FusedRecommender
    from fuserec.estimator import load as load
    from fuserec.files import read_features as read_features
    from fuserec.files import read_ratings as read_ratings
    from fuserec.insight.correlations import item_correlations as item_correlations
    from fuserec.parallel.batch import recommend_in_batches as recommend_in_batches
    from fuserec.persistence.arrays import export_arrays as export_arrays

__version__ = "0.1.0"

if sys.platform == "darwin":
    # Wheels for macOS each carry LLVM's OpenMP runtime, which otherwise aborts on meeting a second copy.
    os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "True")

# Names load on first use, so that `import fuserec` and `fuserec --help` do not wait for pandas.
_MODULES = (
    "baselines",
    "datasets",
    "evaluation",
    "metrics",
    "model_selection",
    "reproduce",
    "plot",
    "report",
)
_HOMES = {
    "FusedRecommender": "estimator",
    "ModelFileError": "_core",
    "build_info": "_core",
    "export_arrays": "persistence.arrays",
    "item_correlations": "insight.correlations",
    "load": "estimator",
    "read_features": "files",
    "read_ratings": "files",
    "recommend_in_batches": "parallel.batch",
}
__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"fuserec.{name}")
    if name in _HOMES:
        return getattr(import_module(f"fuserec.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'fuserec' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
