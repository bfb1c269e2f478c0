"""pandas data frames."""

from __future__ import annotations

import sys
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from swiftshap._data.native.arrays import DenseTable
from swiftshap._data.native.base import Mask, NativeTable, Positions, same_values, source_rows


class PandasTable(NativeTable):
    def column(self, position: int) -> NDArray[Any]:
        return _as_numpy(self.source.iloc[:, position])

    def select(self, columns: list[int]) -> Self:
        return type(self)(self.source.iloc[:, columns].copy())

    def followed_by(self, rows: NativeTable) -> Self:
        pd = sys.modules["pandas"]
        if isinstance(rows, PandasTable):
            added = rows.source
        else:
            added = pd.DataFrame(dict(enumerate(rows.columns())))
        if list(added.dtypes) == list(self.source.dtypes) and self._block is not None:
            frame = pd.DataFrame(np.concatenate([self._block.source, added.to_numpy()]), copy=False)
        else:
            pairs = zip(self.source.items(), added.items(), strict=True)
            stacked = (_stack(upper, lower) for (_, upper), (_, lower) in pairs)
            frame = pd.DataFrame(dict(enumerate(stacked)))
        frame.columns = self.source.columns
        return type(self)(frame)

    def mix(self, own: Positions, others: Positions, is_own: Mask) -> Any:
        pd = sys.modules["pandas"]
        if self._block is not None:
            frame = pd.DataFrame(self._block.mix(own, others, is_own), copy=False)
        else:
            taken = zip(self._arrays, source_rows(own, others, is_own), strict=True)
            # Without its dtype, a column of objects would be inferred anew.
            columns = (pd.Series(a.take(rows), dtype=a.dtype, copy=False) for a, rows in taken)
            frame = pd.DataFrame(dict(enumerate(columns)), copy=False)
        frame.columns = self.source.columns
        return frame

    @cached_property
    def _block(self) -> DenseTable | None:
        """The values as one array, if they are numbers of one type. Models read that fastest."""
        dtype, *others = set(self.source.dtypes)
        if others or not isinstance(dtype, np.dtype) or dtype.kind not in "biuf":
            return None
        return DenseTable(np.ascontiguousarray(self.source.to_numpy()))

    @cached_property
    def _arrays(self) -> list[Any]:
        return [
            series.to_numpy() if isinstance(series.dtype, np.dtype) else series.array
            for _, series in self.source.items()
        ]


def _as_numpy(series: Any) -> NDArray[Any]:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf":
        return np.asarray(series)
    values: NDArray[Any] = np.array(series.astype(object))
    values[np.asarray(series.isna())] = None
    return values


def _stack(upper: Any, lower: Any) -> Any:
    pd = sys.modules["pandas"]
    if isinstance(upper.dtype, pd.CategoricalDtype):
        # By label. Existing codes are kept, for models that read codes.
        labels = lower.astype(object)
        unseen = labels[labels.notna() & ~labels.isin(upper.cat.categories)].unique()
        upper = upper.cat.add_categories(unseen) if len(unseen) else upper
        lower = labels.astype(upper.dtype)
    elif lower.dtype != upper.dtype:
        lower = _cast_if_faithful(lower, upper.dtype)
    return pd.concat([upper, lower], ignore_index=True)


def _cast_if_faithful(series: Any, dtype: Any) -> Any:
    try:
        with np.errstate(all="ignore"):
            cast = series.astype(dtype)
        if (same_values(_as_numpy(cast), _as_numpy(series)) | cast.isna() & series.isna()).all():
            return cast
    except (TypeError, ValueError, OverflowError):
        pass
    return sys.modules["pandas"].Series(series.tolist())
