"""The masking game: a coalition is worth the model's mean output when the features outside it
are taken from background rows. This module makes all the calls to the model."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from swiftshap._data.native import NativeTable
from swiftshap.explainers._called_model import CalledModel
from swiftshap.explainers._links import Link
from swiftshap.games._coalitions import Coalitions, Floats, Indices

#: Like `map`, perhaps across threads.
Mapper = Callable[[Callable[[int], Floats], Sequence[int]], Iterator[Floats]]

_BATCH_BYTES = 2**23
_BATCH_ROWS = 2**14


@contextmanager
def mapper(n_threads: int) -> Iterator[Mapper]:
    if n_threads == 1:
        yield map
        return
    # scikit-learn's settings belong to the thread, and decide what its transformers return.
    sklearn = sys.modules.get("sklearn")
    settings = sklearn.get_config() if sklearn else {}
    with ThreadPoolExecutor(
        n_threads, initializer=lambda: sklearn and sklearn.set_config(**settings)
    ) as threads:
        yield threads.map


@dataclass(frozen=True)
class Mixer:
    """Calls a model on mixed rows, in batches that do not depend on the number of threads."""

    model: CalledModel
    #: The background's rows, and then the explained ones.
    pool: NativeTable
    n_background: int
    batch_size: int | None
    map: Mapper = map

    def outputs(self, rows: Indices) -> Floats:
        """Of whole rows of the pool, (rows, k)."""

        def unmixed(items: Indices) -> tuple[Indices, Indices, Coalitions]:
            return rows[items], rows[items, None], np.ones((len(items), self.pool.n_columns), bool)

        return self.mean_outputs(len(rows), unmixed, np.ones(1))

    def mean_outputs(
        self,
        n_items: int,
        plan: Callable[[Indices], tuple[Indices, Indices, Coalitions]],
        weights: Floats,
    ) -> Floats:
        """For each item, the weighted mean over its mixes: (items, k).

        Args:
            plan: Takes some items, and returns the arguments of `NativeTable.mix`.
            weights: One for each background row that an item is mixed with.
        """
        row_bytes = self.pool.n_columns * self.pool.cell_bytes
        limit = self.batch_size or min(max(_BATCH_BYTES // row_bytes, 1), _BATCH_ROWS)
        step = max(limit // len(weights), 1)

        def run(start: int) -> Floats:
            own, others, is_own = plan(np.arange(start, min(start + step, n_items)))
            pieces = [slice(first, first + limit) for first in range(0, len(weights), limit)]
            sums = [
                np.einsum("nrk,r->nk", self._call(own, others[:, piece], is_own), weights[piece])
                for piece in pieces
            ]
            return np.asarray(sum(sums[1:], sums[0]))

        return np.concatenate(list(self.map(run, range(0, n_items, step))))

    def _call(self, own: Indices, others: Indices, is_own: Coalitions) -> Floats:
        n, r = len(own), others.shape[1]

        def describe(row: int) -> str:
            first, second = own[row // r], np.broadcast_to(others, (n, r)).flat[row]
            if first == second:
                return self._name(first)
            return f"a mix of {self._name(first)} and {self._name(second)}"

        return self.model(self.pool.mix(own, others, is_own), n * r, describe).reshape(n, r, -1)

    def _name(self, row: Any) -> str:
        n = self.n_background
        return f"row {row} of data" if row < n else f"row {row - n} of X"


@dataclass(frozen=True)
class StandIns:
    """The background, as the game sees it."""

    #: (m,), adding up to 1.
    weights: Floats
    #: (m, k).
    outputs: Floats
    link: Link | None

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def is_uniform(self) -> bool:
        return bool((self.weights == self.weights[0]).all())

    def linked(self, means: Floats) -> Floats:
        return means if self.link is None else self.link(means)

    def draw(self, rng: np.random.Generator, n_samples: int, n_rows: int = 1) -> Indices:
        """Independent samples of rows, (n_samples, n_rows), in proportion to their weights.

        A sample is spread evenly over the model's outputs, which steadies its mean.
        """
        order, ends = self._by_output
        places = (rng.random((n_samples, 1)) + np.arange(n_rows)) * (ends[-1] / n_rows)
        return np.asarray(order[np.searchsorted(ends[:-1], places, side="right")])

    @cached_property
    def _by_output(self) -> tuple[Indices, Floats]:
        order = np.argsort(self.outputs[:, 0], kind="stable")
        return order, self.weights[order].cumsum()


@dataclass(frozen=True)
class MaskingGame:
    """The games of several explained rows, as one game with an output for each row and each of
    the model's outputs. Estimators then treat all the rows at once."""

    mixer: Mixer
    stand_ins: StandIns
    n_players: int
    #: (rows,): their places in the mixer's pool.
    rows: Indices
    #: (rows, columns).
    player_of_column: Indices
    #: (rows, k): which of the model's outputs are explained. Only a loss varies by row.
    outputs: Indices
    #: (rows, k): the worth of the empty and of the full coalition.
    empty: Floats
    full: Floats

    @property
    def ends(self) -> tuple[Floats, Floats]:
        return self.empty.ravel(), self.full.ravel()

    def restricted_to(self, chosen: Indices) -> MaskingGame:
        return replace(
            self,
            rows=self.rows[chosen],
            player_of_column=self.player_of_column[chosen],
            outputs=self.outputs[chosen],
            empty=self.empty[chosen],
            full=self.full[chosen],
        )

    def empty_against(self, background_rows: Indices) -> Floats:
        """The worth of the empty coalition against each of these rows, (units, rows * k)."""
        return self.stand_ins.outputs[background_rows][:, self.outputs.ravel()]

    def worth(self, coalitions: Coalitions, against: Indices | None = None) -> Floats:
        """(units, c, rows * k).

        Args:
            coalitions: (units, c, p), or (rows, units, c, p) if each row has its own.
            against: (units, r): background rows for each unit. By default, all with their weights.
        """
        n_rows, (n_units, unit_size, p) = len(self.rows), coalitions.shape[-3:]
        flat = coalitions.reshape(-1, p)
        everyone = np.arange(len(self.stand_ins))[None]
        is_shared = (self.player_of_column == self.player_of_column[0]).all()
        is_ungrouped = is_shared and np.array_equal(self.player_of_column[0], np.arange(p))

        def plan(items: Indices) -> tuple[Indices, Indices, Coalitions]:
            row, within = np.divmod(items, n_units * unit_size)
            members = flat.take(items if coalitions.ndim == 4 else within, axis=0)
            if is_ungrouped:
                is_own = members
            elif is_shared:
                is_own = members.take(self.player_of_column[0], axis=1)
            else:
                is_own = np.take_along_axis(members, self.player_of_column[row], axis=1)
            others = everyone if against is None else against[within // unit_size]
            return self.rows[row], others, is_own

        r = 1 if against is None else against.shape[1]
        weights = self.stand_ins.weights if against is None else np.full(r, 1 / r)
        means = self.mixer.mean_outputs(n_rows * n_units * unit_size, plan, weights)
        by_row = means.reshape(n_rows, n_units * unit_size, -1)
        if self.mixer.model.is_loss:
            by_row = np.take_along_axis(by_row, self.outputs[:, None], axis=2)
        return self.stand_ins.linked(by_row.transpose(1, 0, 2).reshape(n_units, unit_size, -1))
