"""What a reader expects of a file."""

from dataclasses import dataclass
from functools import cached_property

from fuserec.tables import Columns
from fuserec.tables.columns import USUAL_NAMES, plain_name


@dataclass(frozen=True)
class Layout:
    """Pairs of ids, with or without ratings, or one id and its features."""

    columns: Columns
    n_ids: int
    encoding: str | None = None
    separator: str | None = None
    has_header: bool = False  # for certain, although its names may be numbers
    has_ratings: bool = False

    def names_for(self, role: str) -> list[str]:
        given = getattr(self.columns.by_name(), role)
        return [*([] if given is None else [given]), *USUAL_NAMES[role]]

    @cached_property
    def id_names(self) -> set[str]:
        names = [*self.names_for("user"), *self.names_for("item")]
        if self.n_ids == 1:  # One cell that reads "book" does not make a header.
            sure = ("user", "item", self.columns.user, self.columns.item)
            names = ["id", *(name for name in names if name in sure or name.endswith("id"))]
        return set(map(plain_name, names))

    def is_header(self, cells: list[str]) -> bool:
        return len(cells) > 1 and len(self.id_names.intersection(map(plain_name, cells))) >= self.n_ids
