"""polars data frames."""

from __future__ import annotations

import sys
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from swiftshap._data.native.base import Mask, NativeTable, Positions, source_rows


class PolarsTable(NativeTable):
    def column(self, position: int) -> NDArray[Any]:
        series = self.source.to_series(position)
        if series.dtype.is_numeric() and not series.null_count():
            return np.asarray(series.to_numpy())
        return np.fromiter(series.to_list(), object)

    def select(self, columns: list[int]) -> Self:
        return type(self)(self.source[:, columns])

    def followed_by(self, rows: NativeTable) -> Self:
        pl = sys.modules["polars"]
        if isinstance(rows, PolarsTable):
            added = rows.source.get_columns()
        else:
            added = [pl.Series(values.tolist(), strict=False) for values in rows.columns()]
        pairs = zip(self.source.get_columns(), added, strict=True)
        lower = pl.DataFrame([_conform(series, upper) for upper, series in pairs])
        return type(self)(pl.concat([self.source, lower], how="vertical_relaxed", rechunk=True))

    def mix(self, own: Positions, others: Positions, is_own: Mask) -> Any:
        taken = zip(self.source.get_columns(), source_rows(own, others, is_own), strict=True)
        return sys.modules["polars"].DataFrame([series.gather(rows) for series, rows in taken])


def _conform(series: Any, upper: Any) -> Any:
    """`series` with the name of `upper`, and with its type unless only a wider one will do."""
    series = series.alias(upper.name)
    if series.dtype == upper.dtype:
        return series
    refusal = sys.modules["polars"].exceptions.PolarsError
    try:
        if series.dtype.is_numeric() and upper.dtype.is_numeric():
            cast = series.cast(upper.dtype, strict=False)
            return cast if cast.cast(series.dtype).equals(series) else series
        return series.cast(upper.dtype)
    except refusal as error:
        raise ValueError(f"Column {upper.name!r} cannot become {upper.dtype}: {error}") from None
