"""Shares out the credit of features that come from several columns, as CatBoost does."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._data import Rows
from swiftshap._data.rows import CHUNK_VALUES
from swiftshap._forest import Forest
from swiftshap.explainers._exact import _USE_SUMMARIES, ExactTrees, Settings
from swiftshap.explainers._results import USE_BATCHES, zeros


def exact_trees(forest: Forest, settings: Settings) -> ExactTrees:
    return (SharedTrees if settings.players.shared else ExactTrees)(forest, settings)


class SharedTrees(ExactTrees):
    """The engine's last players are combinations of the others, who get equal parts of them."""

    def __init__(self, forest: Forest, settings: Settings) -> None:
        super().__init__(forest, settings)
        players = settings.players
        self._n_shown = players.count - len(players.shared)
        self._widest = max(forest.n_features, players.count * forest.n_outputs)
        self._shares = np.zeros((self._n_shown, len(players.shared)), settings.dtype)
        for combination, sharers in enumerate(players.shared):
            self._shares[list(sharers), combination] = 1 / len(sharers)

    def values(self, rows: Rows, check: bool, banzhaf: bool = False) -> NDArray[Any]:
        shape = (rows.n_rows, self._n_shown, self._n_outputs)
        out, shares = zeros(shape, self._settings.dtype, USE_BATCHES), self._shares_for(rows)
        for where, piece in _pieces(rows, self._widest):
            out[where] = _share(super().values(piece, check, banzhaf), shares, axis=1)
        return out

    def interactions(self, rows: Rows, check: bool) -> NDArray[Any]:
        shape = (rows.n_rows, self._n_shown, self._n_shown, self._n_outputs)
        out = zeros(shape, self._settings.dtype, _USE_SUMMARIES)
        for where, matrices in self._matrices(rows, check):
            out[where] = matrices
        return out

    def pair_values(self, rows: Rows, pairs: NDArray[np.int32]) -> NDArray[Any]:
        out = zeros((rows.n_rows, len(pairs), self._n_outputs), self._settings.dtype, USE_BATCHES)
        for where, matrices in self._matrices(rows, check=True):
            out[where] = matrices[:, pairs[:, 0], pairs[:, 1]]
        return out

    def interaction_strength(self, rows: Rows) -> NDArray[Any]:
        totals = np.zeros((self._n_shown, self._n_shown, self._n_outputs))
        for _, matrices in self._matrices(rows, check=True):
            totals += np.abs(matrices).sum(axis=0)
        return (totals / rows.n_rows).astype(self._settings.dtype)

    def _matrices(self, rows: Rows, check: bool) -> Iterator[tuple[slice, NDArray[Any]]]:
        shares = self._shares_for(rows)
        for where, piece in _pieces(rows, self._widest * self._settings.players.count):
            matrices = super().interactions(piece, check)
            # A combination's main effect becomes main effects, not interactions of its sharers.
            combined = np.arange(self._n_shown, matrices.shape[1])
            main_effects = np.matmul(shares, matrices[:, combined, combined])
            matrices[:, combined, combined] = 0
            shared = _share(_share(matrices, shares, axis=1), shares, axis=2)
            shared[:, range(self._n_shown), range(self._n_shown)] += main_effects
            yield where, shared

    def _shares_for(self, rows: Rows) -> NDArray[Any]:
        """Each sharer's part of each combination, with the sharers in the result's order."""
        places = self._settings.players.positions(rows)
        return self._shares if places is None else self._shares[places[: self._n_shown].argsort()]


def _pieces(rows: Rows, values_per_row: int) -> Iterator[tuple[slice, Rows]]:
    step = CHUNK_VALUES // values_per_row or 1
    for start in range(0, rows.n_rows, step):
        stop = min(start + step, rows.n_rows)
        yield slice(start, stop), rows.with_numbers(rows.take(start, stop))


def _share(credits: NDArray[Any], shares: NDArray[Any], axis: int) -> NDArray[Any]:
    own, combined = np.split(credits, [len(shares)], axis)
    shared: NDArray[Any] = own + np.moveaxis(np.tensordot(shares, combined, (1, axis)), 0, axis)
    return shared
