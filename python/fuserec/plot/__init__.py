"""Pictures of a fitted model.

Each function returns a new matplotlib `Figure`, and touches neither pyplot nor matplotlib's settings. To draw
into a figure or subfigure of your own, such as `pyplot.figure()`, pass it as `figure`.
"""

from fuserec.plot.errors import calibration
from fuserec.plot.fitting import convergence, tuning_path
from fuserec.plot.groups import group_profiles
from fuserec.plot.links import item_graph

__all__ = ["calibration", "convergence", "group_profiles", "item_graph", "tuning_path"]
