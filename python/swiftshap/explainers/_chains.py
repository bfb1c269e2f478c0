"""The chains that the forest sampler follows, each from a background row to the explained one.

They depend on the seed and the background alone, so all rows and threads share them.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_Indices = NDArray[np.intp]
#: For some quads: their weights, and the background row of each of their orders.
_Deal = Callable[[_Indices], tuple[Floats, _Indices]]

#: The most ranks in one piece.
_PIECE_RANKS = 2**20


class Chains(NamedTuple):
    """Quads of chains; see cpp/explain/sampling/sampler.h."""

    weights: Floats
    background_rows: NDArray[np.int32]
    ranks: NDArray[np.uint16]
    least_sizes: NDArray[np.int32] | None = None


class ChainMaker:
    """Makes chains in pieces of bounded size. The weights of one call's quads add up to 1.

    Args:
        weights: Of the background rows, adding up to 1.
        raw: Their raw outputs, shape (outputs, rows).
        scales: Roughly how much a chain from each row varies, in any unit.
    """

    def __init__(self, n_players: int, weights: Floats, raw: Floats, scales: Floats) -> None:
        self._n_players = n_players
        rows = np.flatnonzero(weights)
        # Neighbours have similar predictions, which makes them good strata.
        alike = np.lexsort((raw.max(axis=0)[rows], raw.argmax(axis=0)[rows]))
        self._rows = rows[alike].astype(np.int32)
        self._weights = weights[self._rows]
        #: The share of the quads that each row deserves.
        self._dues = self._weights * scales[self._rows]
        self._dues /= self._dues.sum()
        self.n_rows = len(rows)
        #: Gives every row a quad, and the others their due beside that.
        self.n_quads_for_all = int(np.maximum(self._dues * self.n_rows, 1).sum().round())

    def covers_all(self, n_quads: int) -> bool:
        """Whether every row can have a quad, and still leave the others half of their due."""
        return 2 * (n_quads - self.n_rows) >= float(self._beyond_one(n_quads).sum()) - 1e-6

    def random(self, n_quads: int, rng: np.random.Generator) -> Iterator[Chains]:
        """Two random orders and their reverses per quad."""
        p, covers_all = self._n_players, self.covers_all(n_quads)
        deal = self._by_rows(n_quads) if covers_all else self._by_strata(n_quads, rng)
        for quads in self._pieces(n_quads):
            weights, chosen = deal(quads)
            in_order = np.tile(np.arange(1, p + 1, dtype=np.uint16), (len(chosen), 1))
            ranks = rng.permuted(in_order, axis=1)
            both_ways = np.stack((ranks, np.uint16(p + 1) - ranks), axis=1)
            yield Chains(weights, self._rows[chosen].repeat(2), both_ways)

    def _beyond_one(self, n_quads: int) -> Floats:
        return np.maximum(self._dues * n_quads - 1, 0)

    def _by_rows(self, n_quads: int) -> _Deal:
        """Each row has whole quads, which share its weight."""
        claims = (self._beyond_one(n_quads) + 1e-9).cumsum()
        extras = np.rint(claims / claims[-1] * (n_quads - self.n_rows))
        ends = np.arange(1, self.n_rows + 1) + extras
        weights = self._weights / np.diff(ends, prepend=0)

        def deal(quads: _Indices) -> tuple[Floats, _Indices]:
            rows = ends.searchsorted(quads, side="right")
            return weights[rows], rows.repeat(2)

        return deal

    def _by_strata(self, n_quads: int, rng: np.random.Generator) -> _Deal:
        """Each quad has a stratum of the weight, and draws a row from it for each of its orders."""
        dues, weights = (np.append(0, each.cumsum()) for each in (self._dues, self._weights))

        def deal(quads: _Indices) -> tuple[Floats, _Indices]:
            low, high = np.interp(np.stack((quads, quads + 1)) / n_quads, dues, weights)
            places = rng.uniform(low.repeat(2), high.repeat(2))
            return high - low, weights[1:-1].searchsorted(places, side="right")

        return deal

    def exhaustive(self) -> Iterator[Chains]:
        """For each background row, the fewest chains that meet every coalition."""
        ranks, least_sizes = _symmetric_chains(self._n_players)
        per_row = len(ranks) // 4
        for quads in self._pieces(per_row * self.n_rows):
            rows, own = np.divmod(quads, per_row)
            chains = (4 * own[:, None] + np.arange(4)).ravel()
            background_rows = self._rows[rows].repeat(4)
            yield Chains(self._weights[rows], background_rows, ranks[chains], least_sizes[chains])

    def _pieces(self, n_quads: int) -> Iterator[_Indices]:
        step = 16 * math.ceil(_PIECE_RANKS / (64 * max(self._n_players, 16)))
        return (np.arange(start, min(start + step, n_quads)) for start in range(0, n_quads, step))


def _symmetric_chains(n_players: int) -> tuple[NDArray[np.uint16], NDArray[np.int32]]:
    """Divides all coalitions among chains that run from some size s to n_players - s.

    With one more player, each chain is extended by that player, and a copy that starts with the
    player loses its last coalition. Empty chains make the count a multiple of four.
    """
    ranks, least = np.ones((1, 1), np.uint16), np.zeros(1, np.int32)
    for p in range(1, n_players):
        top = (p - least)[:, None].astype(np.uint16)
        extended = np.hstack((ranks + (ranks > top), top + 1))
        has_copy = 2 * least < p
        copies = np.hstack((ranks + 1, np.ones_like(top)))[has_copy]
        ranks, least = np.vstack((extended, copies)), np.append(least, least[has_copy] + 1)
    spare = (0, -len(ranks) % 4)
    return np.pad(ranks, (spare, (0, 0)), "edge"), np.pad(least, spare, constant_values=n_players)
