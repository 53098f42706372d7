"""Fills the page's template. The template escapes all text, and pictures are images, which cannot run."""

import base64
import io
import os
import re
import threading
import warnings
from numbers import Integral
from typing import Any

import jinja2
import matplotlib

from fuserec import __version__
from fuserec.estimator import FusedRecommender
from fuserec.evaluation.list_scores import choices_of
from fuserec.files import atomic_write
from fuserec.report import facts, items
from fuserec.report.privacy import FEWEST_PEOPLE
from fuserec.report.segments import segments
from fuserec.report.worth import worth

_NOT_IN_HTML = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\ud800-\udfff]")
# Text stays text, so that the browser's fonts show any script. The salt makes the page reproducible.
_SVG: Any = {"svg.fonttype": "none", "svg.hashsalt": "fuserec"}
_saving = threading.Lock()  # matplotlib takes those two only as global settings


def write_report(
    model: FusedRecommender,
    path: str | os.PathLike[str],
    *,
    title: str = "Model report",
    n_groups: int | None = None,
) -> None:
    """Writes `render_report` to a file, atomically."""
    page = render_report(model, title=title, n_groups=n_groups)
    with atomic_write(path) as file:
        file.write(page.encode())


def render_report(
    model: FusedRecommender, *, title: str = "Model report", n_groups: int | None = None
) -> str:
    """The page: the model against baselines, example lists, similar items, segments, links and the fit.

    Users are cut into `n_groups` segments, by default the most stable number. Nothing on the page rests on
    fewer than ten people.
    """
    if n_groups is not None and (
        isinstance(n_groups, bool) or not isinstance(n_groups, Integral) or n_groups < 1
    ):
        raise ValueError(f"n_groups must be a whole number from 1, or None, not {n_groups!r}")
    seen = choices_of(model._fitted.model)
    data = facts.data(model, seen)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("fuserec.report", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    templates.filters |= {"count": "{:,}".format, "percent": "{:.0%}".format, "svg": _as_image}
    page = templates.get_template("page.html").render(
        title=title,
        version=__version__,
        fewest=FEWEST_PEOPLE,
        data=data,
        worth=worth(model),
        examples=items.examples(model, seen, data["top_rating"]),
        groups=segments(model, seen, n_groups, facts.mean_rating_format(model, data["is_binary"])),
        links=items.links(model) if data["has_ratings"] else None,
        context=facts.context(model),
        fit=facts.fit(model),
    )
    return _NOT_IN_HTML.sub("\ufffd", page)


def _as_image(figure: Any) -> str:
    file = io.BytesIO()
    with _saving, matplotlib.rc_context(_SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()
