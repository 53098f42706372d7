"""What the model is worth beside the baselines: the first screen, and the scores behind it."""

from typing import Any

import pandas as pd

from fuserec.estimator import FusedRecommender
from fuserec.evaluation.formatting import decimals_for, list_table, rating_table
from fuserec.evaluation.verdict import compare, judge
from fuserec.plot.errors import draw_calibration
from fuserec.report.trial import held_out_trial

_SUBSETS = {
    "all": "All users",
    "known ids": "Known users and items",
    "new user": "New users",
    "new item": "New items",
}
_OUTCOMES = {
    1: ("better", "Better than simple methods"),
    0: ("even", "No clear gain"),
    -1: ("worse", "Worse than a simple method"),
}


def worth(model: FusedRecommender) -> dict[str, Any] | None:
    trial = held_out_trial(model)
    if trial is None or trial.scores.empty:
        return None
    scores, split, codebook = trial.scores, trial.split, model.fitted_.codebook
    tables = {
        _SUBSETS[str(subset)]: [cells for cells in (list_table(rows, "±"), rating_table(rows)) if len(cells)]
        for subset, rows in scores.groupby("rows", sort=False)
    }
    calibration = None
    if split.truth is not None:
        calibration = draw_calibration(split.truth, *trial.model.predict(split.held, return_std=True))
    return {
        "cards": [card for of_lists in (True, False) if (card := _card(scores, of_lists))],
        "is_forward": split.name == "forward",
        "n": len(split.held),
        "n_users": scores["n_users"].iloc[0],
        "liked": scores.attrs["liked"],
        "lacks_text": bool(codebook.items.words.n_words or codebook.users.words.n_words),
        "tables": tables,
        "coverage": scores["coverage"].iloc[0],
        "calibration": calibration,
    }


def _card(scores: pd.DataFrame, of_lists: bool) -> dict[str, Any] | None:
    overall = scores[scores["rows"] == "all"]
    found = compare(overall, of_lists)
    if found is None:
        return None
    values = overall.set_index("method")["recall_at_10" if of_lists else "rmse"].dropna()
    layout = (
        f".{1 if values.max() > 0.02 else 2}%" if of_lists else f".{max(decimals_for(found.theirs) - 1, 0)}f"
    )
    return {
        "of_lists": of_lists,
        "style": _OUTCOMES[found.sign][0],
        "outcome": _OUTCOMES[found.sign][1],
        "text": judge(scores, of_lists),
        "bars": [(name, f"{value:{layout}}", value / (values.max() or 1)) for name, value in values.items()],
    }
