"""The chains that the forest sampler follows, each from a background row to the explained one.

They depend on the seed and the background alone, so all rows and threads share them.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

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
    """

    def __init__(self, n_players: int, weights: Floats, raw: Floats) -> None:
        self._n_players = n_players
        rows = np.flatnonzero(weights)
        # Neighbours have similar predictions, which makes them good strata.
        alike = np.lexsort((raw.max(axis=0)[rows], raw.argmax(axis=0)[rows]))
        self._rows = rows[alike].astype(np.int32)
        self._weights = weights[self._rows]
        self._cumulative = self._weights.cumsum()
        self.n_rows = len(rows)

    def random(self, n_quads: int, rng: np.random.Generator) -> Iterator[Chains]:
        """Two random orders and their reverses per quad.

        With a multiple of the background's rows, each row gets equally many. Otherwise each quad
        has a stratum of the background's weight, and draws a row for each of its orders.
        """
        p, m = self._n_players, self.n_rows
        for quads in self._pieces(n_quads):
            if n_quads % m == 0:
                chosen = np.repeat(quads % m, 2)
                weights = self._weights[quads % m] * m / n_quads
            else:
                places = (quads.repeat(2) + rng.random(2 * len(quads))) / n_quads
                chosen = self._cumulative[:-1].searchsorted(places, side="right")
                weights = np.full(len(quads), 1 / n_quads)
            in_order = np.tile(np.arange(1, p + 1, dtype=np.uint16), (len(chosen), 1))
            ranks = rng.permuted(in_order, axis=1)
            both_ways = np.stack((ranks, np.uint16(p + 1) - ranks), axis=1)
            yield Chains(weights, self._rows[chosen].repeat(2), both_ways)

    def exhaustive(self) -> Iterator[Chains]:
        """For each background row, the fewest chains that meet every coalition."""
        ranks, least_sizes = _symmetric_chains(self._n_players)
        per_row = len(ranks) // 4
        for quads in self._pieces(per_row * self.n_rows):
            rows, own = np.divmod(quads, per_row)
            chains = (4 * own[:, None] + np.arange(4)).ravel()
            background_rows = self._rows[rows].repeat(4)
            yield Chains(self._weights[rows], background_rows, ranks[chains], least_sizes[chains])

    def _pieces(self, n_quads: int) -> Iterator[NDArray[np.intp]]:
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
