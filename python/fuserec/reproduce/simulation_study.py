"""The simulations of the thesis's section 4.1 and of the short paper."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from fuserec.baselines import SoftImpute
from fuserec.datasets import make_simulation
from fuserec.metrics import rmse, wrmse
from fuserec.model_selection.per_user import PARTS
from fuserec.reproduce.figures import paper_figure
from fuserec.reproduce.methods import FUSED, PUBLISHED, Split, baselines
from fuserec.reproduce.running import Result, Row, averages, gains, run_replicates

METRICS = ("wrmse", "rmse")
TABLE_4_1 = pd.DataFrame(
    {
        "method": ["LM", "SOFT", "RSVD", "RLFM", "s-L1", "g-L1", "g-TLP"],
        "published_wrmse": [33.781, 80.605, 66.853, 43.362, 27.494, 25.001, 24.752],
        "published_rmse": [5.983, 11.038, 10.785, 7.722, 10.636, 5.029, 5.021],
    }
)

# The thesis's grids. For s-L1 it gives only the ends.
LAMBDA_1: dict[str, list[float]] = {
    "s-L1": np.geomspace(0.05, 800, 8).tolist(),
    "g-L1": [10, 5, 1],
    "g-TLP": [5, 0.5, 0.2],
}
FUSIONS = ("user_fusion", "item_fusion", "precision_fusion")
LAMBDA_2 = [1, 0.1, 0.05]
TAU = [0.01, 0.005]

# The short paper's settings. It does not give its two scales.
SETTINGS = {
    f"{scale} {errors}": {"noise": noise, "correlated_splits": errors == "m1"}
    for scale, noise in (("s1", 1.0), ("s2", 3.0))
    for errors in ("m1", "m2")
}


def simulation(
    replicates: int = 100, *, seed: int = 0, n_jobs: int | None = -1, verbose: bool = False
) -> Result:
    """Table 4.1, with the thesis's objective and grids, and further rows with the estimator's own tuning."""
    scores = run_replicates(_thesis_replicate, replicates, seed, n_jobs, verbose)
    table = averages(scores, ["method"], METRICS).merge(TABLE_4_1, how="left")
    pairs = [
        *(("g-L1", other) for other in ("LM", "SOFT", "RSVD", "RLFM", "s-L1")),
        ("g-TLP", "g-L1"),
        *(("g-L1, self-tuned", other) for other in ("LM", "RLFM", "s-L1, self-tuned")),
        ("g-TLP, self-tuned", "g-L1, self-tuned"),
    ]
    claims = pd.concat([gains(scores, pairs, metric) for metric in METRICS], ignore_index=True)
    return Result({"errors": table, "gains": claims}, scores)


def paper(replicates: int = 100, *, seed: int = 0, n_jobs: int | None = -1, verbose: bool = False) -> Result:
    """The short paper's figure: two scales of noise (s1, s2), correlated across splits (m1) or not (m2).

    Its penalty has no sparsity. Its grids are not published, so the estimator tunes itself, with its prior.
    """
    scores = run_replicates(_paper_replicate, replicates, seed, n_jobs, verbose)
    table = averages(scores, ["setting", "method"], METRICS)
    pairs = [("g-L1", "SOFT"), ("g-L1", "s-L1"), ("g-TLP", "s-L1"), ("g-L1, conditional", "s-L1")]
    claims = {name: gains(part, pairs, "wrmse") for name, part in scores.groupby("setting")}
    by_setting = pd.concat(claims, names=["setting"]).reset_index("setting").reset_index(drop=True)
    return Result({"errors": table, "gains": by_setting}, scores, {"paper": paper_figure(table)})


def _thesis_replicate(seed: int) -> list[Row]:
    split = _draw(seed)
    return [
        *split.baseline_rows(baselines(rlfm_factors=6, clip=False)),
        *_published_rows(split),
        *split.self_tuned_rows(", self-tuned"),
    ]


def _paper_replicate(seed: int) -> list[Row]:
    rows = []
    for name, setting in SETTINGS.items():
        split = _draw(seed, **setting)
        soft = split.baseline_rows({"SOFT": SoftImpute(clip=False)})
        rows += [{"setting": name, **row} for row in (*soft, *split.self_tuned_rows(sparsity=0))]
    return rows


def _draw(seed: int, **setting: Any) -> Split:
    data = make_simulation(random_state=seed, **setting)
    train, tune, test = (data.ratings[data.ratings["split"] == part] for part in PARTS)
    covariances = data.covariances("test")

    def score(prediction: np.ndarray) -> Row:
        truth = test["rating"]
        return {"wrmse": wrmse(truth, prediction, test["user"], covariances), "rmse": rmse(truth, prediction)}

    return Split(train, tune, test, data.users, data.items, score)


def _published_rows(split: Split) -> Iterator[Row]:
    """Lambda 1 weighs all three fusions, and lambda 2 the sparsity."""
    for name, own in FUSED.items():
        common = {**PUBLISHED, **own, "sparsity": LAMBDA_2, "tau": TAU}
        tied = [dict.fromkeys(FUSIONS, weight) | common for weight in LAMBDA_1[name]]
        yield split.fused_row(name, split.best_of(tied))
