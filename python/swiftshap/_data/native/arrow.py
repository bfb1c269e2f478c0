"""PyArrow tables."""

from __future__ import annotations

import sys
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from swiftshap._data.native.base import Mask, NativeTable, Positions, source_rows


class ArrowTable(NativeTable):
    def column(self, position: int) -> NDArray[Any]:
        array = self.source.column(position)
        if _is_numeric(array) and not array.null_count:
            return np.asarray(array.to_numpy())
        return np.fromiter(array.to_pylist(), object)

    def select(self, columns: list[int]) -> Self:
        return type(self)(self.source.select(columns))

    def followed_by(self, rows: NativeTable) -> Self:
        pa = sys.modules["pyarrow"]
        if isinstance(rows, ArrowTable):
            added = rows.source.columns
        else:
            added = [pa.array(values.tolist()) for values in rows.columns()]
        columns = list(map(_conform, added, self.source.columns))
        lower = pa.table(columns, names=self.source.column_names)
        stacked = pa.concat_tables([self.source, lower], promote_options="permissive")
        return type(self)(stacked.combine_chunks())

    def mix(self, own: Positions, others: Positions, is_own: Mask) -> Any:
        taken = zip(self.source.columns, source_rows(own, others, is_own), strict=True)
        columns = [array.take(rows) for array, rows in taken]
        return sys.modules["pyarrow"].table(columns, schema=self.source.schema)


def _is_numeric(array: Any) -> bool:
    types = sys.modules["pyarrow"].types
    return bool(types.is_integer(array.type) or types.is_floating(array.type))


def _conform(array: Any, upper: Any) -> Any:
    """`array` with the type of `upper`, unless only a wider one will do."""
    if not (_is_numeric(array) and _is_numeric(upper)):
        return array.cast(upper.type)
    cast = array.cast(upper.type, safe=False)
    return cast if cast.cast(array.type, safe=False).equals(array) else array
