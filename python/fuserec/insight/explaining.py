"""One prediction, taken apart in the user's own terms."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from fuserec import _core
from fuserec.codebook import Codebook
from fuserec.fitting.pipeline import Fitted
from fuserec.tables.sides import Side

MOST_NAMED_ITEMS = 5  # of each kind
NEGLIGIBLE = 1e-9  # of the largest term: what rounding leaves of terms that cancel

Reason = tuple[int, float, float]  # index, value, contribution
Terms = list[tuple[str, float]]

PLAIN_TERMS = {
    "baseline": "average rating",
    "user_offset": "this user's usual level",
    "item_offset": "this item's usual level",
    "other_taste": "taste: from the rest of what is known of this user",
    "same_item": "this user's earlier ratings of this item",
    "time": "time: this user's ratings around then",
}
RATED_ITEM_TERMS = {"similar_item": "taste", "linked_item": "correlation"}


def explain(
    fitted: Fitted, user: Any, item: Any, additions: tuple[Any, Any, Any], occasion: _core.Occasion
) -> pd.DataFrame:
    if pd.api.types.is_list_like(user) or pd.api.types.is_list_like(item):
        raise ValueError("explain takes one user and one item")
    codebook, added = fitted.codebook.extended(*additions)
    user_code = int(codebook.users.ids.lookup([user], "user id")[0])
    item_code = int(codebook.items.ids.lookup([item], "item id")[0])
    reasons: dict[str, list[Reason]] = defaultdict(list)
    for kind, index, value, contribution in fitted.model.explain(user_code, item_code, added, occasion):
        reasons[kind.name].append((index, value, contribution))

    (_, baseline, _), *terms = [
        (term, contribution, kind)
        for kind, found in reasons.items()
        for term, contribution in _terms(codebook, kind, found)
    ]
    least = NEGLIGIBLE * max((abs(term[1]) for term in terms), default=0)
    baseline += sum(term[1] for term in terms if abs(term[1]) <= least)
    terms = sorted((term for term in terms if abs(term[1]) > least), key=lambda term: -abs(term[1]))
    unknown = [side for side, code in (("user", user_code), ("item", item_code)) if code < 0]
    title = PLAIN_TERMS["baseline"] + (f" (unknown {' and '.join(unknown)})" if unknown else "")
    rows = [(title, baseline), *(term[:2] for term in terms)]
    return pd.DataFrame(rows, columns=["term", "contribution"])


def _terms(codebook: Codebook, kind: str, reasons: list[Reason]) -> Terms:
    if kind in PLAIN_TERMS:
        return [(PLAIN_TERMS[kind], reasons[0][2])]
    if kind in RATED_ITEM_TERMS:
        return _rated_item_terms(codebook.items, RATED_ITEM_TERMS[kind], reasons)
    if kind == "context":
        columns, levels = codebook.context.columns, codebook.context.levels
        return [
            (f"context: {columns[c]}" + (f"={levels[c][int(level)]}" if level >= 0 else " not given"), amount)
            for c, level, amount in reasons
        ]
    return _feature_terms(codebook.items if kind == "item_feature" else codebook.users, reasons)


def _rated_item_terms(items: Side, prefix: str, reasons: list[Reason]) -> Terms:
    reasons = sorted(reasons, key=lambda reason: -abs(reason[2]))
    n_named = MOST_NAMED_ITEMS + (len(reasons) == MOST_NAMED_ITEMS + 1)
    named, rest = reasons[:n_named], reasons[n_named:]
    names = item_names(items, np.array([reason[0] for reason in named]))
    terms = [
        (f"{prefix}: rated {name} as {_number(rating)}", amount)
        for name, (_, rating, amount) in zip(names, named, strict=True)
    ]
    if rest:
        terms.append((f"{prefix}: {len(rest)} other rated items", sum(reason[2] for reason in rest)))
    return terms


def _feature_terms(side: Side, reasons: list[Reason]) -> Terms:
    """A term per number and per present level. A category's absent levels count with its present one."""
    by_source: dict[str, list[Reason]] = defaultdict(list)
    for reason in reasons:
        by_source[side.encoder.sources[reason[0]]].append(reason)
    names, terms = side.encoder.names, []
    for source, found in by_source.items():
        if names[found[0][0]] == source:
            terms.append((f"{source}={_number(found[0][1])}", found[0][2]))
            continue
        if names[found[0][0]].startswith(f"{source}["):  # The components of a vector mean nothing apart.
            terms.append((source, sum(amount for _, _, amount in found)))
            continue
        present = [(names[index], amount) for index, value, amount in found if np.isclose(value, 1)]
        absent = sum(amount for _, value, amount in found if not np.isclose(value, 1))
        if len(present) == 1:
            terms.append((present[0][0], present[0][1] + absent))
        else:
            terms += [*present, (f"{source}, the values that it lacks", absent)]
    return [(f"{side.name} feature: {term}", amount) for term, amount in terms]


def item_names(items: Side, codes: np.ndarray) -> list[str]:
    """Each item's label in quotes or, without one, its id."""
    pairs = zip(items.ids.take(codes), items.labels_of(codes), strict=True)
    return [f"item {item}" if label is None else f'"{label}"' for item, label in pairs]


def _number(value: float) -> str:
    return f"{0 if abs(value) < 1e-12 else value:.6g}"
