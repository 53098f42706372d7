"""Methods to compare with: two simple ones, and the four of the thesis. Each tunes itself."""

from fuserec.baselines.base import Baseline
from fuserec.baselines.rlfm import RLFM
from fuserec.baselines.rsvd import RSVD
from fuserec.baselines.simple import BiasBaseline, LinearModel, MeanBaseline
from fuserec.baselines.soft_impute import SoftImpute

__all__ = ["RLFM", "RSVD", "Baseline", "BiasBaseline", "LinearModel", "MeanBaseline", "SoftImpute"]
