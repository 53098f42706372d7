"""The usual orders of a survey's answers."""

from collections.abc import Iterable

from fuserec.tables.levels import level_key


def _two_sided(bad: str, good: str, most: str) -> list[tuple[str, ...]]:
    low, high, some = f"{most} {bad}", f"{most} {good}", (f"somewhat {bad}", "neutral", f"somewhat {good}")
    return [(low, bad, "neutral", good, high), (low, *some, high), (low, bad, *some, good, high)]


_OPPOSITES = (("dissatisfied", "satisfied"), ("unlikely", "likely"), ("bad", "good"), ("poor", "good"))
_SCALES = [
    *_two_sided("disagree", "agree", "strongly"),
    *_two_sided("dislike", "like", "strongly"),
    *(scale for pair in _OPPOSITES for most in ("very", "extremely") for scale in _two_sided(*pair, most)),
    ("poor", "fair", "good", "very good", "excellent"),
    ("very poor", "poor", "fair", "good", "excellent"),
    ("very poor", "poor", "fair", "good", "very good"),
    ("terrible", "poor", "average", "very good", "excellent"),
    ("terrible", "poor", "average", "good", "excellent"),
    ("never", "rarely", "sometimes", "often", "always"),
]


def answer_key(text: str) -> str:
    """The spelling by which an answer is matched. All ways to name the middle of a scale are one."""
    key = " ".join(level_key(text).replace("slightly", "somewhat").split())
    return "neutral" if key.startswith("neither ") or key == "undecided" else key


def usual_levels(keys: Iterable[str], fewest: int = 2) -> tuple[str, ...]:
    """The first scale that has the most of these answers, or none unless it has over half of them."""
    answers = set(keys)
    best = max(_SCALES, key=lambda scale: len(answers.intersection(scale)))
    n_known = len(answers.intersection(best))
    return best if n_known >= fewest and 2 * n_known > len(answers) else ()
