"""Which column holds what."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self


def _with_id(*nouns: str) -> tuple[str, ...]:
    return tuple(name for noun in nouns for name in (noun + "id", noun))


# Best first, and without letter case or punctuation.
USUAL_NAMES = {
    "user": (
        *("user", "userid", "uid"),
        *_with_id("customer", "member", "reviewer", "rater", "reader", "client", "person"),
        "username",
    ),
    "item": (
        *("item", "itemid", "iid"),
        *_with_id("movie", "product", "book", "film", "song", "track", "article", "game", "joke"),
        *("businessid", "isbn", "asin", "sku"),
    ),
    "rating": ("rating", "ratings", "score", "stars", "bookrating", "overall", "grade"),
    "time": ("timestamp", "time", "datetime", "date", "ratedat", "createdat"),
    "label": ("title", "name", "movietitle", "booktitle", "itemname", "productname"),
}


@dataclass(frozen=True)
class Columns:
    """Column names. `None` finds the usual name, but time and context are used only when named."""

    user: Any = None
    item: Any = None
    rating: Any = None
    time: Any = None
    context: tuple[Any, ...] = ()
    label: Any = None

    def __post_init__(self) -> None:
        context: Any = () if self.context is None else self.context
        names = (context,) if isinstance(context, str | int) else tuple(dict.fromkeys(context))
        object.__setattr__(self, "context", names)

    @classmethod
    def of(cls, params: Mapping[str, Any]) -> Self:
        """The names among an estimator's parameters."""
        names = ("user_col", "item_col", "rating_col", "time_col", "context_cols", "label_col")
        given: list[Any] = [params.get(name) for name in names]
        return cls(*given)


def plain_name(name: Hashable) -> str:
    """A name without letter case, spaces and punctuation: `User ID` is `userid`."""
    return re.sub(r"[\W_]+", "", str(name)).casefold() or str(name)


def find_column(present: Iterable[Hashable], *wanted: Hashable) -> Any:
    """The column that the first of the wanted names means, or None. An exact name beats a similar one."""
    names = list(present)
    plain: list[str] = []
    for name in wanted:
        if name is None:
            continue
        matches = [column for column in names if column == name]
        if not matches:
            plain = plain or [plain_name(column) for column in names]
            key = plain_name(name)
            matches = [column for column, other in zip(names, plain, strict=True) if other == key]
        if len(matches) > 1:
            raise ValueError(f"more than one column could be {name!r}: {list_names(matches)}")
        if matches:
            return matches[0]
    return None


def require_column(present: Iterable[Hashable], role: str, name: Hashable, *, or_usual: bool = False) -> Any:
    """The column of this name or, given none, of the role's usual name."""
    names = list(present)
    usual = USUAL_NAMES[role] if name is None or or_usual else ()
    found = find_column(names, name, *usual)
    if found is not None:
        return found
    if name is None:
        raise ValueError(f"found no {role} column among {list_names(names)}: name it with {role}_col")
    raise ValueError(f"the {role} column {name!r} is not among {list_names(names)}")


def list_names(names: Iterable[Any], limit: int = 20) -> str:
    """Names for a message."""
    shown = [repr(str(name)[:60]) for name in names]
    return ", ".join(shown[:limit] + ["..."] * (len(shown) > limit)) or "no columns"
