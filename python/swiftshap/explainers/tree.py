"""Exact Shapley values for tree ensembles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from swiftshap import _core
from swiftshap._data import RowReader, Rows
from swiftshap._explanation import Axis, Explanation
from swiftshap._forest import Forest
from swiftshap.explainers._arguments import read_offsets, thread_limit, whole_number
from swiftshap.loaders import load_model


class TreeExplainer:
    def __init__(self, model, data=None, model_output="raw", feature_perturbation="auto", feature_names=None, *, missing=None, n_jobs=None, dtype=np.float64):
        forest = load_model(model)
        if missing is not None:
            forest = replace(forest, missing_value=float(missing))
        self._forest = forest
        self._reader = RowReader(forest.schema)
        self._dtype = np.dtype(dtype)
        self._threads = thread_limit(n_jobs)
        self._engine = self._make(forest)
        e = self._engine.expected()
        self.expected_value = e if len(e) > 1 else e[0]

    def _make(self, forest):
        kind = _core.Explainer32 if self._dtype == np.float32 else _core.Explainer64
        return kind(forest.native, forest.schema.n_features, None)

    def _limited(self, tree_limit):
        return self._forest if tree_limit is None else self._forest.limited_to(tree_limit)

    def _shape(self, out, rows):
        if self._forest.n_outputs == 1:
            out = out[..., 0]
        return out[0] if rows.single else out

    def _values(self, rows, tree_limit, check):
        forest = self._limited(tree_limit)
        engine = self._engine if tree_limit is None else self._make(forest)
        out = np.zeros((rows.n_rows, forest.schema.n_features, forest.n_outputs), self._dtype)
        start = 0
        for chunk in rows.chunks():
            engine.values((chunk, rows.columns, rows.columns, check, self._threads, None), out[start:start + len(chunk)], False)
            start += len(chunk)
        return self._shape(out, rows), engine.expected()

    def shap_values(self, X, y=None, tree_limit=None, approximate=False, check_additivity=True, *, base_margin=None):
        return self._values(self._reader.read(X), tree_limit, check_additivity)[0]

    def _offset(self, base, rows, base_margin):
        if base_margin is None:
            return base
        f = self._forest
        return base + read_offsets(base_margin, rows.n_rows, f.n_outputs) - (f.intercept if f.offset_replaces_intercept else 0)

    def __call__(self, X, *, tree_limit=None, base_margin=None, check_additivity=True):
        rows = self._reader.read(X)
        values, e = self._values(rows, tree_limit, check_additivity)
        base = self._shape(self._offset(np.tile(e, (rows.n_rows, 1)), rows, base_margin), rows)
        axes = ("row",) * (not rows.single) + ("feature",) + ("output",) * (len(e) > 1)
        return Explanation(values, base, rows.data, rows.names or self._forest.schema.names, self._forest.output_names, axes=axes)

    def predict(self, X, tree_limit=None, *, base_margin=None):
        rows = self._reader.read(X)
        forest = self._limited(tree_limit)
        out = np.zeros((rows.n_rows, forest.n_outputs))
        start = 0
        for chunk in rows.chunks():
            forest.native.predict(chunk, rows.columns, out[start:start + len(chunk)], self._threads)
            start += len(chunk)
        return self._shape(self._offset(out, rows, base_margin), rows)
