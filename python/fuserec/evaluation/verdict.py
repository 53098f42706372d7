"""What a table of scores comes to, in plain words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fuserec.evaluation.formatting import decimals_for
from fuserec.evaluation.rating_scores import MODEL, Vector

CLEAR = 2.0  # A gap of this many standard errors is beyond chance.
FEWEST_USERS = 10  # The standard error of fewer cannot be trusted.
COUNTS_ADVICE = (
    "These ratings look like counts of views, plays or purchases, which say nothing of dislike. "
    "Give them as --events with --count-col (in Python, `events` with count_col=)."
)
_SUBSETS = {"known ids": "known users", "new user": "new users"}


@dataclass(frozen=True)
class Comparison:
    """The model beside the best baseline."""

    rival: str
    own: float
    theirs: float
    sign: int  # 1 if the model is better beyond chance, -1 if it is worse, and else 0

    @property
    def outcome(self) -> str:
        return {1: "beats", 0: "does not clearly beat", -1: "loses to"}[self.sign]

    @property
    def change(self) -> str:
        """The model's score against the baseline's, if that says something."""
        if self.sign == 0 or self.theirs == 0:
            return "within chance" if self.sign == 0 else "beyond chance"
        ratio = self.own / self.theirs
        if ratio >= 2:
            return f"{ratio:.1f} times as high"
        return f"{abs(ratio - 1):.{int(abs(ratio - 1) < 0.1)}%} {'higher' if ratio > 1 else 'lower'}"


def compare(scores: pd.DataFrame, of_lists: bool) -> Comparison | None:
    """By recall or else by RMSE, for the rows of one split and subset. None if that was not measured."""
    name, error, users, better = (
        ("recall_at_10", "recall_gap_se", "n_list_users", 1)
        if of_lists
        else ("rmse", "rmse_gap_se", "n_users", -1)
    )
    rows = scores.dropna(subset=name).set_index("method")
    if rows.empty:
        return None
    merit = better * rows[name]
    rival = str(merit.drop(MODEL).idxmax())
    gap = merit[MODEL] - merit[rival]
    is_clear = rows[users][MODEL] >= FEWEST_USERS and abs(gap) > CLEAR * rows[error][rival] + 1e-9 * abs(
        merit[rival]
    )
    return Comparison(rival, rows[name][MODEL], rows[name][rival], int(np.sign(gap)) if is_clear else 0)


def headline_split(scores: pd.DataFrame) -> str:
    return "forward" if (scores["split"] == "forward").any() else str(scores["split"].iloc[0])


def verdict(scores: pd.DataFrame) -> list[str]:
    """A paragraph on lists and one on ratings, as far as they were measured. No loss goes unsaid."""
    is_headline = scores["split"] == headline_split(scores)
    others, paragraphs = scores[~is_headline & (scores["rows"] == "all")], []
    for name, of_lists in (("Lists", True), ("Ratings", False)):
        text, other = judge(scores[is_headline], of_lists), compare(others, of_lists)
        if other and other.sign < 0:
            text += f" On the {others['split'].iloc[0]} split it loses to {other.rival} ({other.change})."
        paragraphs += [f"{name}: {text.strip()}"] * bool(text)
    return paragraphs


def judge(scores: pd.DataFrame, of_lists: bool) -> str:
    """Sentences on one split's lists or ratings. Known and new users get their own if they fare otherwise."""
    overall = compare(scores[scores["rows"] == "all"], of_lists)
    if overall is None:
        return ""
    text = f"fuserec {overall.outcome} the best baseline, {overall.rival}. {_evidence(overall, of_lists)}"
    for subset, who in _SUBSETS.items():
        rows = scores[scores["rows"] == subset]
        part = compare(rows, of_lists)
        if (
            part
            and part.sign != overall.sign
            and rows["n_list_users" if of_lists else "n_users"].max() >= FEWEST_USERS
        ):
            text += f" For {who} it {part.outcome} {part.rival} ({part.change})."
    return text


def _evidence(found: Comparison, of_lists: bool) -> str:
    if of_lists:
        own, theirs = (
            f"{value:.{1 if max(found.own, found.theirs) > 0.02 else 2}%}"
            for value in (found.own, found.theirs)
        )
        return f"Its top ten holds {own} of a user's held-out choices, against {theirs} ({found.change})."
    own, theirs = (
        f"{value:.{max(decimals_for(found.theirs) - 1, 0)}f}" for value in (found.own, found.theirs)
    )
    return f"Its typical error (RMSE) is {own}, against {theirs} ({found.change})."


def looks_like_counts(values: Vector) -> bool:
    """Whole numbers that are all 1, or else mostly small with a long tail, which no rating scale has."""
    if values.min() < 0 or (values != np.round(values)).any():
        return False
    if values.min() == values.max():
        return bool(values[0] == 1)
    low, middle, high = np.quantile(values, [0, 0.5, 1])
    skewness = np.mean((values - values.mean()) ** 3) / values.std() ** 3
    return bool(high > 10 and middle - low <= 0.2 * (high - low) and skewness > 1.5)
