"""Fills the page's template. The template escapes all text, and pictures are images, which cannot run."""

import base64
import io
import os
import re
import threading
import warnings
from typing import Any

import jinja2
import matplotlib
import numpy as np
import pandas as pd

from fuserec import __version__, plot
from fuserec.estimator import FusedRecommender
from fuserec.evaluation.formatting import decimals_for, readable_scores
from fuserec.evaluation.scoring import MODEL
from fuserec.files import atomic_write
from fuserec.fitting.feature_report import describe_columns
from fuserec.fitting.pipeline import rescales_std
from fuserec.insight.view import View
from fuserec.plot.errors import draw_calibration
from fuserec.plot.fitting import searched_weights
from fuserec.plot.links import linked_names
from fuserec.report.accuracy import held_out_trial

N_LINKS = 15
USERS_PER_SEGMENT = 5  # at least, on average
_NOT_IN_HTML = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\ud800-\udfff]")
# Text stays text, so that the browser's fonts show any script. The salt makes the page reproducible.
_SVG: Any = {"svg.fonttype": "none", "svg.hashsalt": "fuserec"}
_saving = threading.Lock()  # matplotlib takes those two only as global settings


def write_report(
    model: FusedRecommender, path: str | os.PathLike[str], *, title: str = "Model report", n_groups: int = 5
) -> None:
    """Writes `render_report` to a file, atomically."""
    page = render_report(model, title=title, n_groups=n_groups)
    with atomic_write(path) as file:
        file.write(page.encode())


def render_report(model: FusedRecommender, *, title: str = "Model report", n_groups: int = 5) -> str:
    """The page: held-out accuracy, calibration, `n_groups` segments of users, linked items and the fit."""
    model._fitted.require_ratings("the report")
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("fuserec.report", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"count": "{:,}".format, "percent": "{:.0%}".format, "svg": _as_image}
    page = templates.get_template("page.html").render(
        title=title,
        version=__version__,
        data=_data(model),
        accuracy=_accuracy(model),
        groups=_groups(model, n_groups),
        links=_links(model),
        context=_context(model),
        fit=_fit(model),
    )
    return _NOT_IN_HTML.sub("\ufffd", page)


def _data(model: FusedRecommender) -> dict[str, Any]:
    core, codebook = model._fitted.model, model._fitted.codebook
    rating = core.ratings()[2]
    sides, used = (codebook.users, codebook.items), describe_columns(codebook).query("used")
    return {
        "summary": model.summary_,
        "n_users": np.count_nonzero(core.user_rating_counts()),
        "n_items": np.count_nonzero(core.item_rating_counts()),
        "scale": f"{rating.min():.4g} to {rating.max():.4g}, mean {rating.mean():.3g}",
        "features": {side.name: used.loc[used["side"] == side.name, "column"].tolist() for side in sides},
        "dropped": describe_columns(codebook).query("not used")["column"].tolist(),
        "columns": codebook.columns,
    }


def _accuracy(model: FusedRecommender) -> dict[str, Any] | None:
    trial = held_out_trial(model)
    if trial is None:
        return None
    scores = trial.scores()
    return {
        **trial.gain(),
        "source": trial.source,
        "set_the_width": trial.source != "refit"
        and rescales_std(model.params_["n_factors"] > 0, has_more=trial.source == "hold-out"),
        "n": len(trial.truth),
        "mae": f"{scores['mae'][0]:.{_decimals(model)}f}",
        "coverage": scores["coverage"][0],
        "table": readable_scores(scores),
        "picture": draw_calibration(trial.truth, *trial.predictions[MODEL]),
    }


def _groups(model: FusedRecommender, n_groups: int) -> dict[str, Any] | None:
    n_groups = min(n_groups, len(View(model.fitted_, "user").rated) // USERS_PER_SEGMENT)
    if n_groups < 2:
        return None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"only \d+ of")  # the page says how many there are
        table = model.describe_groups("user", n_groups)
        if len(table) == 1:
            return None
        picture = plot.group_profiles(model, n_groups)
    return {
        "segments": table.reset_index().to_dict("records"),
        "stability": table.attrs["stability"],
        "picture": picture if picture.axes else None,
        "by_feature": bool(model.fitted_.codebook.items.encoder.names),
    }


def _links(model: FusedRecommender) -> dict[str, Any] | None:
    graph = model.item_graph()
    if graph.empty:
        return None
    best = graph.head(N_LINKS)
    table = linked_names(best).set_axis(["item", "and item"], axis=1)
    table["partial correlation"] = best["partial_correlation"].map("{:.2g}".format)
    table["standard error"] = best["std_error"].map("{:.2g}".format)
    table["q-value"] = best["q_value"].map("{:.1g}".format)
    table["users"] = best["n_users"].map("{:,}".format)
    largest = f"{best['partial_correlation'].abs().max():.2g}"
    return {"n": len(graph), "table": table, "largest": largest, "picture": plot.item_graph(model, N_LINKS)}


def _context(model: FusedRecommender) -> pd.DataFrame | None:
    if not model.fitted_.codebook.context.columns:
        return None
    effects = model.context_effects()
    signed = f"{{:+z.{_decimals(model)}f}}".format
    table = {
        "column": effects["column"].mask(effects["column"].duplicated(), ""),
        "level": effects["level"],
        "effect": effects["effect"].map(signed),
        "90% interval": effects["low"].map(signed) + " to " + effects["high"].map(signed),
        "ratings": effects["n_ratings"].map("{:,}".format),
    }
    return pd.DataFrame(table)


def _fit(model: FusedRecommender) -> dict[str, Any]:
    summary = model.summary_
    kinds = {name: getattr(model, name) for name in ("effort", "penalty", "precision")}
    values = {name: kind if isinstance(kind, str) else "given" for name, kind in kinds.items()}
    params = model.params_ if summary.has_fused_model else {"n_factors": model.params_["n_factors"]}
    values |= {
        name: f"{value:.3g}".replace("inf", "\u221e") for name, value in params.items() if value != "auto"
    }
    return {
        "summary": summary,
        "params": values,
        "n_candidates": len(model.search_),
        "tuning": plot.tuning_path(model) if searched_weights(model) else None,
        "convergence": plot.convergence(model),
    }


def _decimals(model: FusedRecommender) -> int:
    """For an amount of rating in prose: two, for stars."""
    return max(decimals_for(model.fitted_.model.ratings()[2].std()) - 2, 0)


def _as_image(figure: Any) -> str:
    file = io.BytesIO()
    with _saving, matplotlib.rc_context(_SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()
