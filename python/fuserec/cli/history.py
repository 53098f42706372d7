"""`--history`, which may be one person's export from another site."""

import argparse
from typing import TYPE_CHECKING

from fuserec.cli.inputs import text_options
from fuserec.cli.messages import counted, say

if TYPE_CHECKING:
    import pandas as pd

    from fuserec.queries import Queries
    from fuserec.tables.sides import Side


def read_history(args: argparse.Namespace, model: Queries) -> pd.DataFrame:
    """A file without users holds the ratings of the one user that `--user` names."""
    from fuserec.files import read_ratings
    from fuserec.tables.columns import find_role

    codebook = model.fitted_.codebook
    columns = codebook.columns
    table = read_ratings(args.history, columns, may_be_empty=True, **text_options(args))
    rating = find_role(table.columns, "rating", columns.rating)
    if rating is None or find_role(table.columns, "user", columns.user) is not None:
        return table
    given = getattr(args, "user", None) or []
    users = [given] if isinstance(given, str) else given
    if len(users) != 1:
        raise ValueError(f"{args.history} has no user column: add one, or name its one user with --user")
    items = _items_of(table.drop(columns=rating), codebook.items, columns.item)
    if items is None:
        raise ValueError(f"{args.history}: no column holds ids or titles of items that the model knows")
    is_unrated = (table[rating] == 0) & (model.fitted_.model.ratings()[2].min() > 0)
    if is_unrated.any():
        say(f"Skipped {counted(int(is_unrated.sum()), 'row')} rated 0, which is below the model's scale.")
    own = table.assign(**{str(columns.user): users[0], str(columns.item): items})
    return own[~is_unrated & items.notna()]


def _items_of(table: pd.DataFrame, items: Side, item_name: str) -> pd.Series | None:
    """The ids in the column that matches the most of the model's, or else those of the titles."""
    import pandas as pd

    from fuserec.tables.columns import USUAL_NAMES, find_column, find_role
    from fuserec.tables.id_column import places_among

    named = find_role(table.columns, "item", item_name)
    title = find_column(table.columns, *USUAL_NAMES["label"])
    # Years and counts would match numbered items by chance, so a column of numbers must be named as ids.
    others = [
        name for name, column in table.items() if column.dtype.kind == "O" or "isbn" in str(name).lower()
    ]
    candidates = ([] if named is None else [named]) + others
    matches = {name: (places_among(table[name], items.ids) >= 0).sum() for name in candidates}
    best = max(matches, key=matches.__getitem__, default=None)
    if best is not None and matches[best]:
        say(f"The history's items are taken from its column {best!r}.")
        return table[best]
    if title is not None and items.labels is not None:
        ids = pd.Series(items.ids.as_text()[: len(items.labels)], index=items.labels)
        found = table[title].map(ids[~ids.index.duplicated(keep=False)])
        if found.notna().any():
            say(f"The history's items are found by their titles: {found.count():,} of {len(found):,}.")
            return found.fillna(table[title])
    return None if named is None else table[named]
