"""One module per kind of container, each presenting it as a `Table`.

They only fetch columns; what the values mean is decided elsewhere. pandas, polars and Arrow are
read directly, since a wrapper around each column costs more than explaining a row does. None of
these libraries is imported here: if one is not loaded, the input cannot be its frame.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

from swiftshap._data.sources import arrow, dicts, objects, pandas, polars
from swiftshap._data.table import Table, list_index


def open_table(X: Any, name: str) -> Table | None:
    """View a dict, or a pandas, polars or Arrow object. None for anything else."""
    if type(X) is dict:
        return dicts.open_dict(X, name)
    if pd := sys.modules.get("pandas"):
        if isinstance(X, pd.DataFrame):
            return pandas.open_frame(X)
        if isinstance(X, pd.Series):
            return objects.open_record(tuple(list_index(X.index)), X.tolist())
    if (pl := sys.modules.get("polars")) and isinstance(X, pl.DataFrame):
        return polars.open_frame(X)
    if (pa := sys.modules.get("pyarrow")) and isinstance(X, pa.Table | pa.RecordBatch):
        return arrow.open_table(X)
    return dicts.open_dict(X, name) if isinstance(X, Mapping) else None


def open_other_frame(X: Any, name: str) -> Table | None:
    """View any other frame that narwhals knows, by way of Arrow. None if it is not a frame."""
    import narwhals

    frame = narwhals.from_native(X, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        raise TypeError(
            f"{name} is a lazy {type(X).__name__}. Collect it into a data frame first, "
            "in batches if it is large."
        )
    return arrow.open_table(frame.to_arrow()) if isinstance(frame, narwhals.DataFrame) else None
