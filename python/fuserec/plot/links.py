"""The item graph, as arcs between rows, which leaves room for long titles."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D
from matplotlib.patches import Arc
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

from fuserec.estimator import FusedRecommender
from fuserec.plot.canvas import BLUE, ORANGE, canvas, label_rows, note


def item_graph(model: FusedRecommender, n: int = 20, *, figure: FigureBase | None = None) -> Any:
    """The `n` best supported links between items. An arc's width is the partial correlation."""
    model._fitted.require_ratings("plot.item_graph")
    graph = model.item_graph(n)
    if graph.empty:
        return note(figure, "The model has no links between items.")
    codes = pd.factorize(graph[["item_a", "item_b"]].to_numpy().ravel())[0].reshape(-1, 2)
    ends = _rows(codes)[codes]
    names = np.empty(ends.max() + 1, dtype=object)
    names[ends] = linked_names(graph).to_numpy()

    drawn = canvas(figure, 0.5 + 0.2 * len(names))
    axes = drawn.subplots()
    correlation, spans = graph["partial_correlation"].to_numpy(), np.ptp(ends, axis=1)
    largest = np.abs(correlation).max()
    for middle, span, value in zip(ends.mean(axis=1), spans, correlation, strict=True):
        look = {"color": BLUE if value > 0 else ORANGE, "linewidth": 0.3 + 4 * abs(value) / largest}
        axes.add_patch(Arc((0, middle), 2 * span**0.7, span, theta1=-90, theta2=90, alpha=0.8, **look))
    axes.scatter(np.zeros(len(names)), range(len(names)), s=24, color="#30343b", zorder=3, clip_on=False)
    label_rows(axes, names)
    axes.set(xlim=(-0.05, max(spans.max() ** 0.7 * 1.7, 9)), ylim=(len(names) - 0.5, -0.5), xticks=[])
    axes.spines[:].set_visible(False)
    keys = [(BLUE, "liked together", correlation > 0), (ORANGE, "one or the other", correlation < 0)]
    lines = [Line2D([], [], color=colour, linewidth=3, label=text) for colour, text, has in keys if has.any()]
    axes.legend(handles=lines, loc="upper right", frameon=False, fontsize=9)
    return drawn


def linked_names(graph: pd.DataFrame) -> pd.DataFrame:
    """Both ends of each link, by label or else by id."""
    names = {}
    for end in "ab":
        ids = graph[f"item_{end}"].map("item {}".format).astype(object)
        labels = graph.get(f"label_{end}", ids).astype(object)
        names[end] = labels.where(labels.notna(), ids)
    return pd.DataFrame(names)


def _rows(links: np.ndarray) -> np.ndarray:
    """Each item's row: linked items close together, and the component with the best link on top."""
    size = links.max() + 1
    adjacency = coo_array((np.ones(len(links)), tuple(links.T)), shape=(size, size)).tocsr()
    order = reverse_cuthill_mckee(adjacency)
    component = connected_components(adjacency, directed=False)[1]
    return np.argsort(order[np.argsort(component[order], kind="stable")])
