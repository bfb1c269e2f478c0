"""Feeds rows to the engine's exact kernels. Every result has a row axis and an output axis."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap import _core
from swiftshap._data import Rows
from swiftshap._forest import Forest
from swiftshap.explainers._results import zeros

_USE_BATCHES = "Explain fewer rows at a time."


class ExactTrees:
    """One forest, ready to be explained."""

    def __init__(self, forest: Forest, dtype: np.dtype[Any], n_threads: int) -> None:
        self._forest, self._dtype, self._n_threads = forest, dtype, n_threads
        engine = _core.Explainer32 if dtype == np.float32 else _core.Explainer64
        self._engine = engine(forest.native, forest.schema.n_features, None)
        self.expected = self._engine.expected()

    def for_forest(self, forest: Forest) -> ExactTrees:
        return ExactTrees(forest, self._dtype, self._n_threads)

    def predict(self, rows: Rows) -> NDArray[np.float64]:
        out = np.empty((rows.n_rows, len(self.expected)))
        start = 0
        for chunk in rows.chunks():
            part = out[start : start + len(chunk)]
            self._forest.native.predict(chunk, rows.columns, part, self._n_threads)
            start += len(chunk)
        return out

    def values(self, rows: Rows, check: bool) -> NDArray[Any]:
        shape = (rows.n_rows, self._forest.schema.n_features, len(self.expected))
        out = zeros(shape, self._dtype, _USE_BATCHES)
        start = 0
        for chunk in rows.chunks():
            call = (chunk, rows.columns, rows.columns, bool(check), self._n_threads, None)
            self._engine.values(call, out[start : start + len(chunk)], False)
            start += len(chunk)
        return out
