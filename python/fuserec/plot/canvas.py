"""The look that the pictures share."""

import io
import re
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

BLUE, ORANGE, GREY = "#2166ac", "#d1600f", "#8a919c"
WIDTH = 8.6  # inches
_NOT_PRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


class Picture(Figure):
    """A figure that a notebook shows even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png")
        return file.getvalue()


def canvas(figure: FigureBase | None, height: float) -> Any:
    return Picture(figsize=(WIDTH, height), layout="constrained") if figure is None else figure


def panels(figure: FigureBase, n: int, **settings: Any) -> list[Axes]:
    row = list(figure.subplots(1, n, squeeze=False, **settings)[0])
    for axes in row:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(GREY)
        axes.tick_params(which="both", color=GREY, labelsize=9)
        axes.grid(color="#e8eaed", linewidth=0.7)
        axes.set_axisbelow(True)
    return row


def note(figure: FigureBase | None, message: str) -> Any:
    """Stands in for a picture that has nothing to show."""
    drawn = canvas(figure, 0.8)
    drawn.text(0.5, 0.5, message, ha="center", va="center", color="#555b66")
    return drawn


def label_rows(axes: Axes, labels: Any, longest: int = 48) -> None:
    """Puts users' text beside rows 0, 1, ...: on one line, cut to length, and never read as mathematics."""
    texts = [_NOT_PRINTABLE.sub(" ", str(label)).strip() for label in labels]
    texts = [text if len(text) <= longest else f"{text[: longest - 11]}\u2026{text[-10:]}" for text in texts]
    axes.set_yticks(range(len(texts)), texts, parse_math=False, usetex=False, fontsize=9)
    axes.tick_params(axis="y", length=0)
