"""One feature's values, as positions and shades."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap.plots._text import feature_value, is_missing

#: Values that came as float32 stay so, to spare a copy.
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Column:
    """`numbers` is NaN where a value is missing. With `labels`, it holds positions in them."""

    numbers: Floats
    labels: list[str] | None = None

    @classmethod
    def of(cls, cells: NDArray[Any]) -> Column:
        if cells.dtype.kind in "biuf":
            return cls(cells.astype(float))
        present = np.array([not is_missing(cell) for cell in cells], dtype=bool)
        numbers = np.full(len(cells), np.nan)
        if all(hasattr(cell, "__float__") and not isinstance(cell, str) for cell in cells[present]):
            numbers[present] = cells[present]
            return cls(numbers)
        texts = np.array([str(cell) for cell in cells[present]])
        _, first, numbers[present] = np.unique(texts, return_index=True, return_inverse=True)
        return cls(numbers, [feature_value(cell) for cell in cells[present][first]])

    @property
    def missing(self) -> NDArray[np.bool_]:
        return np.isnan(self.numbers)

    def usual_range(self) -> tuple[float, float]:
        """The 5th to 95th percentile, so that a few extremes do not use up the colours."""
        finite = self.numbers[np.isfinite(self.numbers)]
        for percents in ((5, 95), (0, 100)) if finite.size else ():
            low, high = np.percentile(finite, percents)
            if low < high:
                return low, high
        only = finite[0] if finite.size else 0.0
        return only - max(1, abs(only)), only + max(1, abs(only))

    def shades(self) -> Floats:
        """From 0 for low to 1 for high; NaN where missing."""
        low, high = self.usual_range()
        return np.clip((self.numbers - low) / (high - low), 0, 1)

    def mean_by_label(self, values: Floats) -> Floats:
        present = ~self.missing
        codes = self.numbers[present].astype(int)
        return np.bincount(codes, values[present]) / np.bincount(codes)

    def groups(self, n_groups: int) -> NDArray[np.intp]:
        """A number for each row: by label, or by quantile. Missing values form group 0."""
        present = self.numbers[~self.missing]
        cuts = np.unique(present)
        if self.labels is None and len(cuts) > n_groups:
            cuts = np.sort(present)[np.arange(1, n_groups) * len(present) // n_groups]
        return np.where(self.missing, 0, 1 + np.searchsorted(cuts, self.numbers))
