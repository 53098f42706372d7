"""Whether predictions and their error bars hold on unseen ratings."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import PercentFormatter

from fuserec.estimator import FusedRecommender
from fuserec.metrics import interval_coverage
from fuserec.plot.canvas import BLUE, GREY, canvas, note, panels
from fuserec.tables import rated_pairs

_LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_RATINGS_PER_BIN, _MOST_BINS = 50, 10


def calibration(model: FusedRecommender, ratings: Any = None, *, figure: FigureBase | None = None) -> Any:
    """What was predicted against what happened: ratings, errors and the coverage of intervals.

    `ratings` are some that the fit did not see. Without them, it shows each rating as the others predict
    it or, for the thesis's model, the hold-out of the search.
    """
    model._fitted.require_ratings("plot.calibration")
    if ratings is not None:
        pairs, truth = rated_pairs(ratings, model._fitted.codebook.columns)
        return draw_calibration(truth, *model.predict(pairs, return_std=True), figure=figure)
    held, core = model._fitted.held_out, model._fitted.model
    if held is not None:
        return draw_calibration(held.rating, held.prediction, held.std, figure=figure)
    if core.summary.n_factors > 0:
        return draw_calibration(core.ratings()[2], *core.leave_one_out(), figure=figure)
    return note(figure, "The fit held out no ratings. Pass some that it did not see.")


def draw_calibration(truth: Any, mean: Any, std: Any, *, figure: FigureBase | None = None) -> Any:
    coverage = [interval_coverage(truth, mean, std, level) for level in _LEVELS]
    drawn = canvas(figure, 2.9)
    ratings, errors, intervals = panels(drawn, 3)
    predicted, given = _binned(mean, truth)
    _against_diagonal(ratings, predicted, given, "predicted rating", "mean rating given")
    variance, squared_error = _binned(std**2, (truth - mean) ** 2)
    _against_diagonal(errors, np.sqrt(variance), np.sqrt(squared_error), "predicted std", "RMSE")
    _against_diagonal(intervals, _LEVELS, coverage, "interval", "ratings inside it")
    for axis in (intervals.xaxis, intervals.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return drawn


def _binned(x: Any, y: Any) -> np.ndarray:
    """The means of x and of y in quantile bins of x."""
    n_bins = np.clip(len(x) // _RATINGS_PER_BIN, 1, _MOST_BINS)
    bins = np.searchsorted(np.quantile(x, np.arange(1, n_bins) / n_bins), x)
    return pd.DataFrame({"x": x, "y": y}).groupby(bins).mean().to_numpy().T


def _against_diagonal(axes: Axes, x: Any, y: Any, x_label: str, y_label: str) -> None:
    axes.plot(x, y, color=BLUE, marker="o", markersize=4, zorder=3)
    ends = (*axes.get_xlim(), *axes.get_ylim())
    limits = (min(ends), max(ends))
    axes.plot(limits, limits, color=GREY, linestyle="--", linewidth=1)
    axes.set(xlim=limits, ylim=limits, xlabel=x_label, ylabel=y_label, box_aspect=1)
    axes.locator_params(nbins=5)
