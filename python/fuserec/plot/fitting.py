"""How the search and the final fit went."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator

from fuserec.estimator import FusedRecommender
from fuserec.fitting.settings import WEIGHTS
from fuserec.plot.canvas import BLUE, ORANGE, canvas, note, panels


def searched_weights(model: FusedRecommender) -> list[str]:
    search = model.search_
    return [name for name in WEIGHTS if name in search and search[name].nunique() > 1]


def tuning_path(model: FusedRecommender, *, figure: FigureBase | None = None) -> Any:
    """Each candidate's held-out score against each weight that the search varied."""
    model._fitted.require_ratings("plot.tuning_path")
    search, names = model.search_, searched_weights(model)
    if not names:
        return note(figure, "No weights were searched.")
    drawn, chosen = canvas(figure, 2.8), search["chosen"].to_numpy(dtype=bool)
    row = panels(drawn, len(names), sharey=True)
    for axes, name in zip(row, names, strict=True):
        places = _log_axis(axes, search[name].to_numpy(dtype=float))
        axes.scatter(places[~chosen], search["score"][~chosen], s=22, color=BLUE, alpha=0.6, label="tried")
        axes.scatter(places[chosen], search["score"][chosen], s=130, marker="*", color=ORANGE, label="chosen")
        axes.set_xlabel(name)
        axes.margins(0.12)
    row[0].set_ylabel("held-out RMSE" if model.criterion == "rmse" else "negative log-likelihood")
    row[0].ticklabel_format(axis="y", useOffset=False)
    drawn.legend(*row[0].get_legend_handles_labels(), loc="upper right" if figure else "outside upper right",
                 ncols=2, frameon=False, fontsize=9)  # fmt: skip
    return drawn


def convergence(model: FusedRecommender, *, figure: FigureBase | None = None) -> Any:
    """The objective after each step of the final fit: the fused model's, or else the factor stage's.

    After many steps it shows the excess over the last value, on a logarithmic axis.
    """
    model._fitted.require_ratings("plot.convergence")
    history = np.asarray(model.summary_.history)
    steps, excess = np.arange(len(history)) + 1, history - history[-1:]
    drawn = canvas(figure, 2.3)
    [axes] = panels(drawn, 1)
    look: dict[str, Any] = {"color": BLUE, "marker": "o", "markersize": 4}
    if np.count_nonzero(excess > 0) > 3:
        axes.semilogy(steps[excess > 0], excess[excess > 0], **look)
        axes.set_ylabel("objective, less its last")
    else:
        axes.plot(steps, history, **look)
        axes.set_ylabel("objective")
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.margins(y=0.15)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(
        xlabel="outer step" if model.summary_.has_fused_model else "sweep",
        xlim=(0.5, max(len(history), 1) + 0.5),
    )
    return drawn


def _log_axis(axes: Axes, values: np.ndarray) -> np.ndarray:
    """Each weight's place on a logarithmic axis that also has room for 0 and infinity, at its ends."""
    is_usual = np.isfinite(values) & (values > 0)
    usual = np.log10(values[is_usual]) if is_usual.any() else np.zeros(1)
    low, high = usual.min(), usual.max()
    gap = max(high - low, 0.1) / 2
    places = np.where(values == 0, low - gap, high + gap)
    places[is_usual] = np.log10(values[is_usual])
    ticks = {place: f"{10**place:.2g}" for place in (low, high) if is_usual.any()}
    ticks |= {place: "\u221e" if place > high else "0" for place in places[~is_usual]}
    axes.set_xticks(list(ticks), list(ticks.values()))
    return places
