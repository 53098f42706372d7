"""Similar items in the user's own ids."""

from typing import Any

import numpy as np
import pandas as pd

from fuserec.fitting.pipeline import Fitted
from fuserec.lists.arguments import id_list, list_length
from fuserec.lists.recommending import label_name

COLUMNS = ("item", "rank", "similar_item", "score")


def similar_items(fitted: Fitted, items: Any, n: int, item_features: Any, threads: int) -> pd.DataFrame:
    codebook, added = fitted.codebook.extended(None, None, item_features)
    side = codebook.items
    asked = np.arange(len(side.ids), dtype=np.int32)
    if items is not None:
        given = id_list(items, "item", codebook.columns.item)
        asked = side.ids.lookup(given, "item id")
        if (asked < 0).any():
            unknown = pd.Index(given).tolist()[int(np.argmin(asked))]
            raise KeyError(f"the model does not know the item {unknown!r}: describe it in item_features")
    item, rank, other, score = fitted.model.similar_items(pd.unique(asked), list_length(n), added, threads)
    values = (side.ids.take(item), rank.astype(np.int64), side.ids.take(other), score)
    columns: dict[str, Any] = dict(zip(COLUMNS, values, strict=True))
    if side.labels is not None:
        columns[label_name(codebook, COLUMNS)] = side.labels_of(other)
    return pd.DataFrame(columns, copy=False)
