"""Progress bars, with the share done and the time left.

A fit stops when it converges, so its share is an estimate from the stage that it has reached.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from typing import Any

from tqdm import tqdm

from fuserec.fitting.settings import Settings
from fuserec.fitting.trials import OnProgress

USUAL_TRIALS, USUAL_SWEEPS, USUAL_STEPS = 20, 25, 15
# The share of the usual time that has passed when a stage starts. The choice model then runs its first two
# stages again, on all rows.
RATING_STAGES = {"links": 0.7, "time": 0.9}
CHOICE_STAGES = {"item precision": 0.05, "transitions and taste": 0.2, "examples": 0.3, "ranker": 0.6}
CHOICE_REFIT = {"item precision": 0.75, "transitions and taste": 0.92}


def progress_bar(title: str, total: float, shown: bool) -> Any:
    """It is cleared when done, so that it leaves nothing between the results."""
    layout = "{desc} {percentage:3.0f}%|{bar:24}| {elapsed} gone, about {remaining} left{postfix}"
    return tqdm(
        desc=title, total=total, disable=not shown, bar_format=layout, leave=False, smoothing=0, miniters=0
    )


@contextmanager
def fit_progress(
    settings: Settings, has_ratings: bool, has_events: bool, shown: bool
) -> Iterator[OnProgress]:
    """A bar, and the callback that moves it. It never goes back, and is full only at the end."""
    n_trials = prod(map(len, settings.given.values())) + USUAL_TRIALS * settings.tunes
    search_share = 0.7 if settings.searches else 0.0
    rating_share = has_ratings / (has_ratings + has_events)
    n_scored, of_ratings, of_choices = 0, 0.0, 0.0

    def on_progress(stage: str, iteration: int) -> None:
        nonlocal n_scored, of_ratings, of_choices
        n_scored += stage == "scored"
        if settings.searches:
            done = search_share * _share(n_scored, n_trials)
            # The steps of a trial are few, so only the final fit gets far here.
            done += (
                (0.95 - done)
                * _share(iteration, 4 * USUAL_STEPS)
                * (stage == "mean" and n_scored >= n_trials)
            )
        elif stage == "factors":
            done = RATING_STAGES["links"] * _share(iteration, USUAL_SWEEPS)
        else:
            done = _share(iteration, USUAL_STEPS) if stage == "mean" else RATING_STAGES.get(stage, 0)
        of_ratings = max(of_ratings, done)
        stages = CHOICE_REFIT if of_choices >= CHOICE_STAGES["ranker"] else CHOICE_STAGES
        of_choices = max(of_choices, stages.get(stage, 0))
        bar.set_postfix_str(f"{stage} {iteration or ''}".strip(), refresh=False)
        bar.update(max(rating_share * of_ratings + (1 - rating_share) * of_choices - bar.n, 0))

    with progress_bar("fitting" if has_ratings else "fitting lists", 1, shown) as bar:
        yield on_progress
        bar.update(1 - bar.n)
        bar.refresh()


def _share(count: int, usual: int) -> float:
    """Rises evenly at first, and slows so as never to reach 1."""
    return count / max(1.1 * usual, count + 0.2 * usual)
