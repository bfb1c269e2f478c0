"""Methods that add the players one at a time, in random orders. Every sample adds up."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from swiftshap.games._coalitions import Coalitions, Floats, random_ranks
from swiftshap.games._means import MeanSampler

Ranks = NDArray[np.int32]

#: A cycle is kept short enough to leave this many independent samples for the standard errors.
_LEAST_CYCLES = 12
_LONGEST_CYCLE = 32


class PermutationSampler(MeanSampler):
    """A sample is one order. `tell` also accepts ends that differ by unit: (units, k)."""

    _n_orders = 1

    @property
    def unit_cost(self) -> int:
        return self._n_orders * (self.n_players - 1)

    def _draw_orders(self, n_units: int) -> Ranks:
        """Each player's position, (units, orders, p)."""
        return random_ranks(self._rng, n_units, self.n_players)[:, None]

    def _draw(self, n_units: int) -> Coalitions:
        self._ranks = self._draw_orders(n_units)
        sizes = np.arange(1, self.n_players, dtype=np.int32)
        chains: Coalitions = self._ranks[:, :, None] < sizes[:, None]
        return chains.reshape(n_units, -1, self.n_players)

    def _read(self, worth: Floats, empty: Floats, full: Floats) -> Floats:
        n_units, n_orders, p = self._ranks.shape
        chains = np.empty((n_units, n_orders, p + 1, worth.shape[-1]))
        chains[:, :, 0], chains[:, :, -1] = empty[..., None, :], full[..., None, :]
        chains[:, :, 1:-1] = worth.reshape(n_units, n_orders, p - 1, -1)
        steps = np.diff(chains, axis=2).reshape(self._ranks.size, -1)
        starts = np.arange(0, self._ranks.size, p).reshape(n_units, n_orders, 1)
        return np.asarray(steps.take(starts + self._ranks, axis=0).mean(axis=1))


class AntitheticSampler(PermutationSampler):
    """A sample is an order and its reverse, which is exact if players interact only in pairs."""

    _n_orders = 2

    def _draw_forward(self, n_units: int) -> Ranks:
        return super()._draw_orders(n_units)

    def _draw_orders(self, n_units: int) -> Ranks:
        forward = self._draw_forward(n_units)
        return np.concatenate([forward, self.n_players - 1 - forward], axis=1)


class ErgodicSampler(AntitheticSampler):
    """A sample is a cycle of orders, each the last one rotated by a fixed step, and their reverses.

    Every order is uniformly random, but over a cycle each player visits evenly spaced positions,
    so contributions that depend on position are negatively correlated.
    """

    def ask(self, n_evaluations: int) -> Iterator[Coalitions]:
        if not self._samples:
            affordable = n_evaluations // (2 * (self.n_players - 1) * _LEAST_CYCLES)
            self._n_orders = 2 * min(max(affordable, 1), self.n_players, _LONGEST_CYCLE)
        return super().ask(n_evaluations)

    def _draw_forward(self, n_units: int) -> Ranks:
        length = self._n_orders // 2
        shifts = np.arange(length, dtype=np.int32) * self.n_players // length
        return (super()._draw_forward(n_units) + shifts[:, None]) % self.n_players
