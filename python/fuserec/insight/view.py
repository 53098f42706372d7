"""A fitted model from the side of its users, or of its items."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuserec import _core
from fuserec.fitting.pipeline import Fitted
from fuserec.tables.sides import Side


@dataclass(frozen=True)
class View:
    """The "owners" are those of the side, and their "partners" those of the other."""

    fitted: Fitted
    side: str

    def __post_init__(self) -> None:
        if self.side not in ("user", "item"):
            raise ValueError(f"side must be 'user' or 'item', not {self.side!r}")
        self.fitted.require_ratings("describing tastes and groups")

    @property
    def partners(self) -> View:
        return View(self.fitted, "item" if self.side == "user" else "user")

    @property
    def role(self) -> _core.Role:
        return _core.Role.user if self.side == "user" else _core.Role.item

    @property
    def owners(self) -> Side:
        return self.fitted.codebook.users if self.side == "user" else self.fitted.codebook.items

    @property
    def counts(self) -> NDArray[np.int32]:
        model = self.fitted.model
        return model.user_rating_counts() if self.side == "user" else model.item_rating_counts()

    @property
    def rated(self) -> NDArray[np.intp]:
        """The positions of the owners that have ratings. Tables have a row for each of them."""
        return np.flatnonzero(self.counts)

    def table(self, values: NDArray[Any], columns: list[str]) -> pd.DataFrame:
        """From values for all owners."""
        rated = self.rated
        return pd.DataFrame(values[rated], index=self.owners.index(rated), columns=columns)

    def features(self) -> pd.DataFrame:
        return self.table(self.fitted.model.features(self.role), self.owners.encoder.names)
