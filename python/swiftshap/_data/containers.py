"""XGBoost's DMatrix and CatBoost's Pool, which hold a table and perhaps offsets for its rows."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._schema import Schema

CLASS_NAMES = frozenset({"DMatrix", "QuantileDMatrix", "Pool"})


def unpack(container: Any, schema: Schema, name: str) -> tuple[Any, NDArray[Any] | None]:
    if type(container).__name__ == "Pool":
        table, offsets = _table_of_pool(container, name), container.get_baseline()
    else:
        table, offsets = _table_of_matrix(container, schema), container.get_base_margin()
    return table, offsets.reshape(container.num_row(), -1) if offsets.size else None


def _table_of_pool(pool: Any, name: str) -> Any:
    if pool.get_cat_feature_indices() or pool.is_quantized():
        raise TypeError(
            f"{name} is a Pool that is quantized or has categories, and CatBoost does not give "
            "such values back. Pass the table that it was made from."
        )
    numbers, names = pool.get_features(), pool.get_feature_names()
    return dict(zip(names, numbers.T, strict=True)) if all(names) else numbers


def _table_of_matrix(matrix: Any, schema: Schema) -> Any:
    stored, names = matrix.get_data(), matrix.feature_names
    # Its codes follow its own frame's categories, which need not be the model's.
    categories = {}
    if schema.labels and not (own := matrix.get_categories(export_to_arrow=True)).empty():
        categories = {name: labels for name, labels in own.to_arrow() if labels is not None}
    is_in_order = names is None or tuple(names) == schema.names
    if schema.absent_is_missing and is_in_order and not categories:
        return stored
    entries = stored.tocoo()
    numbers = np.full(stored.shape[::-1], np.nan, np.float32)
    numbers[entries.col, entries.row] = entries.data
    if names is None:
        return numbers.T
    table = dict(zip(names, numbers, strict=True))
    for name, labels in categories.items():
        import pyarrow as pa

        codes = pa.array(table[name], from_pandas=True).cast(pa.int32())
        table[name] = pa.DictionaryArray.from_arrays(codes, labels)
    return table
