"""The short paper's figure, and the two of the thesis's appendix B."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

SMALL = (5.0, 3.2)  # inches


def paper_figure(errors: pd.DataFrame) -> Figure:
    """Each method's errors in each setting, with standard errors."""
    figure = Figure(figsize=(8.5, 3.2), layout="constrained")
    settings, methods = errors["setting"].unique(), errors["method"].unique()
    for axes, (metric, label) in zip(
        figure.subplots(1, 2), {"wrmse": "wRMSE", "rmse": "RMSE"}.items(), strict=True
    ):
        for k, method in enumerate(methods):
            own = errors[errors["method"] == method]
            places = np.arange(len(settings)) + (k - (len(methods) - 1) / 2) / (len(methods) + 1)
            axes.bar(places, own[metric], 1 / (len(methods) + 1), yerr=own[f"{metric}_se"], label=method)
        axes.set(xticks=range(len(settings)), xticklabels=settings, ylabel=label)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


def correlation_histogram(pairs: pd.DataFrame) -> Figure:
    figure = Figure(figsize=SMALL, layout="constrained")
    axes = figure.subplots()
    axes.hist(pairs["correlation"], bins=41, range=(-1, 1))
    axes.set(xlabel="correlation of two films' ratings", ylabel="pairs of films")
    return figure


def correlation_scatter(pairs: pd.DataFrame) -> Figure:
    figure = Figure(figsize=SMALL, layout="constrained")
    axes = figure.subplots()
    cells = axes.hexbin(
        pairs["n_users"], pairs["correlation"], gridsize=60, bins="log", mincnt=1, linewidths=0
    )
    axes.set(xlabel="users who rated both films", ylabel="correlation")
    figure.colorbar(cells, label="pairs of films")
    return figure
