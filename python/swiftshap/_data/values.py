"""Hands the user's own values, not encoded, to the transformers in front of a model."""

from __future__ import annotations

import sys
from collections.abc import Collection, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from swiftshap._data.derived import Take
from swiftshap._data.matching import Match
from swiftshap._data.table import Numbers, Table, Unreadable, values_of
from swiftshap._schema import Schema


def take_from_array(matrix: Any, schema: Schema) -> Take:
    """For a 2-D array or a CSR matrix."""

    def take(start: int, stop: int) -> Any:
        piece = matrix[start:stop]
        if isinstance(piece, np.ma.MaskedArray):
            piece = np.where(np.ma.getmaskarray(piece), np.nan, piece.data)
        if schema.names is None or not isinstance(piece, np.ndarray):
            return piece.copy()
        return make_table([c.tolist() if c.dtype.kind == "O" else c for c in piece.T], schema)

    return take


def take_from_table(X: Any, table: Table, match: Match, schema: Schema, name: str) -> Take:
    """For `X`, which `table` presents. A pandas or polars frame keeps its column types."""
    order = np.arange(schema.n_features) if match.columns is None else match.columns
    pd, pl, pa = map(sys.modules.get, ("pandas", "polars", "pyarrow"))

    def arranged(frame: Any) -> Any:
        headers = list(schema.names or range(schema.n_features))
        return frame.iloc[:, order].set_axis(headers, axis=1).copy()

    if pd and isinstance(X, pd.DataFrame):
        return lambda start, stop: arranged(X.iloc[start:stop])
    if pd and pa and isinstance(arrow := table.source, pa.Table | pa.RecordBatch):
        return lambda start, stop: arranged(arrow[start:stop].to_pandas(ignore_metadata=True))
    if pl and isinstance(X, pl.DataFrame) and schema.names is not None:
        pairs = zip(order.tolist(), schema.names, strict=True)
        renamed = pl.DataFrame([X.to_series(column).alias(header) for column, header in pairs])
        return lambda start, stop: renamed.slice(start, stop - start)

    def take(start: int, stop: int) -> Any:
        columns: dict[int, Any] = {}
        for part in table.parts(start, stop):
            if isinstance(part, Unreadable):
                raise ValueError(
                    f"{match.describe(part.column)} of {name} has the type {part.dtype}. Pass a "
                    "pandas or polars frame, whose columns reach the model as they are."
                )
            if isinstance(part, Numbers):
                places = np.atleast_1d(np.arange(table.n_columns)[part.columns]).tolist()
                columns.update(zip(places, np.atleast_2d(part.values), strict=True))
            else:
                columns[part.column] = values_of(part).tolist()
        return make_table([columns[column] for column in order.tolist()], schema)

    return take


def make_table(
    columns: Sequence[Any], schema: Schema, categories: Collection[int] = (), library: str = ""
) -> Any:
    """A new table of the kind that the model was fitted on: a frame if it has names.

    In a pandas frame, the columns at the positions `categories` get the category type.
    """
    if schema.names is None:
        is_numeric = all(np.asarray(column).dtype.kind in "biuf" for column in columns)
        return np.array(columns, None if is_numeric else object).T
    named = dict(zip(schema.names, columns, strict=True))
    if library == "polars" or (not library and find_spec("pandas") is None):
        return import_module("polars").DataFrame(named, strict=False)
    pd = import_module("pandas")
    for position, (header, column) in enumerate(named.items()):
        # pandas would turn None among text into NaN, which to scikit-learn is another label.
        if isinstance(column, list) and {str, type(None)} <= set(map(type, column)):
            named[header] = pd.Series(column, dtype=object)
        elif position in categories:
            named[header] = pd.Categorical(column)
    return pd.DataFrame(named)
