"""Which column holds what."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from pandas.api.types import is_list_like


def _with_id(*nouns: str) -> tuple[str, ...]:
    return tuple(name for noun in nouns for name in (noun + "id", noun))


# Best first, and without letter case or punctuation.
USUAL_NAMES = {
    "user": (
        *("user", "userid", "uid"),
        *_with_id("customer", "member", "reviewer", "rater", "reader", "client", "person"),
        *_with_id("respondent", "participant"),
        *("username", "responseid"),
    ),
    "item": (
        *("item", "itemid", "iid"),
        *_with_id("movie", "product", "book", "film", "song", "track", "article", "game", "joke"),
        *("businessid", "isbn", "asin", "parentasin", "sku", "const"),
    ),
    "rating": (
        *("rating", "ratings", "score", "stars", "bookrating", "overall", "grade"),
        *("starrating", "yourrating", "myrating", "userrating"),
    ),
    "time": ("timestamp", "time", "datetime", "date", "ratedat", "createdat"),
    "label": ("title", "name", "movietitle", "booktitle", "itemname", "productname"),
}
# The order and the names of the columns in a file without a header.
ROLE_NAMES = {"user": "user", "item": "item", "rating": "rating", "time": "timestamp"}
FEATURE_KINDS = ("number", "date", "category", "tags", "text", "vector", "ignore")

_is_named_as_id = re.compile(r".*([_ -](?i:id)|[a-z]I[dD])").fullmatch
_is_of_an_event = re.compile(r"review|rating|order|session|row|transaction|event|invoice|visit").match


@dataclass(frozen=True)
class Columns:
    """Column names, and what their cells mean, as the estimator's parameters of those names.

    `None` finds the usual name, but time and context are used only when named. In a file, a whole number
    is a position, from 1.
    """

    user: Any = None
    item: Any = None
    rating: Any = None
    time: Any = None
    context: tuple[Any, ...] = ()
    label: Any = None
    missing_rating: Any = ()
    rating_levels: Any = ()
    rating_range: Any = None
    time_unit: str | None = None  # A fit sets this, so that later times can be brought into line.
    feature_ids: tuple[Any, Any] = (None, None)  # Likewise, the id columns of users' and items' features.
    feature_kinds: Any = ()

    def __post_init__(self) -> None:
        context: Any = () if self.context is None else self.context
        names = (context,) if isinstance(context, str | int) else tuple(dict.fromkeys(context))
        object.__setattr__(self, "context", names)
        for name in ("missing_rating", "rating_levels"):
            value = getattr(self, name)
            values = () if value is None else value if is_list_like(value) else (value,)
            object.__setattr__(self, name, tuple(values))
        object.__setattr__(self, "feature_kinds", _stated_kinds(self.feature_kinds))
        if is_list_like(self.rating_range):
            object.__setattr__(self, "rating_range", tuple(self.rating_range))

    @classmethod
    def of(cls, params: Mapping[str, Any]) -> Self:
        """The names among an estimator's parameters."""
        names = ("user_col", "item_col", "rating_col", "time_col", "context_cols", "label_col")
        given: list[Any] = [params.get(name) for name in names]
        meanings: dict[str, Any] = {
            name: params.get(name)
            for name in ("missing_rating", "rating_levels", "rating_range", "feature_kinds")
        }
        return replace(cls(*given), **meanings)

    def positions(self, width: int | None = None) -> dict[str, int]:
        """The place, from 0, of each role that is given as a position in a file of this many columns."""
        given = {role: str(getattr(self, role)) for role in ROLE_NAMES}
        places = {role: int(text) - 1 for role, text in given.items() if re.fullmatch(r"[1-9]\d?", text)}
        for role, place in places.items():
            if width is not None and place >= width:
                raise ValueError(f"{role}_col is {place + 1}, but there are only {width} columns")
            if list(places.values()).count(place) > 1:
                raise ValueError(f"column {place + 1} is given for two of user, item, rating and time")
        return places

    def by_name(self) -> Self:
        """With the names that the readers give to the columns picked by position."""
        names: dict[str, Any] = {role: ROLE_NAMES[role] for role in self.positions()}
        return replace(self, **names)


def _stated_kinds(kinds: Any) -> tuple[tuple[Any, str], ...]:
    if not (kinds is None or isinstance(kinds, Mapping | tuple)):
        raise ValueError(
            f"feature_kinds must map columns to kinds, as in {{'zip': 'category'}}, not {kinds!r}"
        )
    pairs = tuple(dict(kinds or {}).items())
    for name, kind in pairs:
        if kind not in FEATURE_KINDS:
            raise ValueError(f"feature_kinds calls {name!r} {kind!r}: choose from {', '.join(FEATURE_KINDS)}")
    return pairs


def plain_name(name: Hashable) -> str:
    """Without letter case, punctuation and RecBole's types: `User ID` and `user_id:token` are `userid`."""
    return re.sub(r":(token|float)(_seq)?$|[\W_]+", "", str(name)).casefold() or str(name)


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


def find_role(present: Iterable[Hashable], role: str, name: Hashable) -> Any:
    """The column of this name, or else of a usual one. The item may be the one id beside the user's."""
    names = list(present)
    found = find_column(names, name, *USUAL_NAMES[role])
    if found is None and role == "item" and (user := find_column(names, *USUAL_NAMES["user"])) is not None:
        ids = [n for n in names if n != user and _is_named_as_id(str(n))]
        ids = [
            n for n in ids if not _is_of_an_event(plain_name(n)) and plain_name(n) not in USUAL_NAMES["user"]
        ]
        return ids[0] if len(ids) == 1 else None
    return found


def require_column(present: Iterable[Hashable], role: str, name: Hashable, *, or_usual: bool = False) -> Any:
    """The column of this name or, given none, of the role's usual name."""
    names = list(present)
    found = find_role(names, role, name) if name is None or or_usual else find_column(names, name)
    if found is not None:
        return found
    if name is None:
        raise ValueError(f"found no {role} column among {list_names(names)}: name it with {role}_col")
    raise ValueError(f"the {role} column {name!r} is not among {list_names(names)}")


def list_names(names: Iterable[Any], limit: int = 20) -> str:
    """Names for a message."""
    shown = [repr(str(name)[:60]) for name in names]
    return ", ".join(shown[:limit] + ["..."] * (len(shown) > limit)) or "no columns"
