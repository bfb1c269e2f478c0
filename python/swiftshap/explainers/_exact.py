"""Feeds rows to the engine's exact kernels. Every result keeps its output axis."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap import _core
from swiftshap._data import Rows
from swiftshap._forest import Forest
from swiftshap._progress import Progress
from swiftshap.explainers._background import Background
from swiftshap.explainers._players import Players
from swiftshap.explainers._results import USE_BATCHES, zeros

_USE_SUMMARIES = (
    "Use pair_values for chosen pairs, or interaction_strength to find the strong ones, "
    "or explain fewer rows at a time."
)
# A scoring service's calls skip the cost of a progress counter.
_FEW_ROWS = 16


@dataclass(frozen=True)
class Settings:
    """Everything but the forest that an explanation depends on."""

    players: Players
    background: Background | None
    #: The background only replaces the model's covers.
    only_covers: bool
    dtype: np.dtype[Any]
    n_threads: int


class ExactTrees:
    """One forest, ready to be explained."""

    def __init__(self, forest: Forest, settings: Settings) -> None:
        self._native, self._settings = forest.native, settings
        self._n_outputs = forest.n_outputs
        engine = _core.Explainer32 if settings.dtype == np.float32 else _core.Explainer64
        self.background = None
        if settings.background is not None:
            self.background = encode(settings.background, forest, settings.n_threads)
        self._engine = engine(
            self._native,
            settings.players.count,
            settings.players.of_feature,
            self.background,
            settings.only_covers,
            settings.n_threads,
        )
        self.expected = self._engine.expected()

    def predict(self, rows: Rows) -> NDArray[np.float64]:
        out = np.empty((rows.n_rows, self._n_outputs))
        start = 0
        for chunk in rows.chunks():
            part = out[start : start + len(chunk)]
            self._native.predict(chunk, rows.columns, part, self._settings.n_threads)
            start += len(chunk)
        return out

    def values(self, rows: Rows, check: bool, banzhaf: bool = False) -> NDArray[Any]:
        settings = self._settings
        shape = (rows.n_rows, settings.players.count, self._n_outputs)
        out = zeros(shape, settings.dtype, USE_BATCHES)
        self._run(self._engine.values, rows, check, out, banzhaf)
        return out

    def interactions(self, rows: Rows, check: bool) -> NDArray[Any]:
        p = self._settings.players.count
        out = zeros((rows.n_rows, p, p, self._n_outputs), self._settings.dtype, _USE_SUMMARIES)
        self._run(self._engine.interactions, rows, check, out)
        return out

    def pair_values(self, rows: Rows, pairs: NDArray[np.int32]) -> NDArray[Any]:
        out = zeros((rows.n_rows, len(pairs), self._n_outputs), self._settings.dtype, USE_BATCHES)
        self._run(self._engine.pair_values, rows, True, out, pairs)
        return out

    def interaction_strength(self, rows: Rows) -> NDArray[Any]:
        p = self._settings.players.count
        totals = zeros((p, p, self._n_outputs), np.dtype(np.float64), "Use pair_values or groups.")
        self._run(self._engine.add_interaction_magnitudes, rows, True, None, totals)
        totals /= rows.n_rows
        return totals.astype(self._settings.dtype, copy=False)

    def _run(
        self,
        method: Callable[..., None],
        rows: Rows,
        check: bool,
        out: NDArray[Any] | None,
        *arguments: Any,
    ) -> None:
        """Call `method` on each chunk of rows, with its part of `out` unless that is None."""
        settings = self._settings
        options = rows.columns, settings.players.positions(rows), bool(check), settings.n_threads
        progress = Progress(rows.n_rows, rows.silent) if rows.n_rows > _FEW_ROWS else None
        start = 0
        try:
            for chunk in rows.chunks():
                if progress:
                    progress.start_batch(len(chunk))
                call = chunk, *options, progress and progress.report
                if out is None:
                    method(call, *arguments)
                else:
                    method(call, out[start : (start := start + len(chunk))], *arguments)
        finally:
            if progress:
                progress.close()


def encode(background: Background, forest: Forest, n_threads: int) -> _core.Background:
    rows = background.rows
    encoded = _core.Background(forest.native, rows.n_rows, background.weights)
    for chunk in rows.chunks():
        encoded.append(chunk, rows.columns, n_threads)
    return encoded
