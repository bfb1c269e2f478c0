"""Coalitions as rows of booleans: listing them, drawing them, and recognising repeats."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Coalitions = NDArray[np.bool_]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

#: Coalitions are made about this many booleans at a time.
BATCH_CELLS = 2**22


def decode(codes: Indices, n_players: int) -> Coalitions:
    """The coalitions whose members are the set bits of `codes`, lowest bit first."""
    octets = codes.astype("<u8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets, axis=1, count=n_players, bitorder="little").view(np.bool_)


def encode(coalitions: Coalitions) -> NDArray[Any]:
    """One sortable key per coalition. Up to 64 players, this is the inverse of `decode`."""
    octets = np.packbits(coalitions, axis=1, bitorder="little")
    width = max(octets.shape[1], 8)
    padded = np.zeros((len(octets), width), np.uint8)
    padded[:, : octets.shape[1]] = octets
    return padded.view("<u8" if width == 8 else f"V{width}")[:, 0]


def random_ranks(rng: np.random.Generator, n_orders: int, n_players: int) -> NDArray[np.int32]:
    """Each player's position in each of several random orders."""
    ranks = np.tile(np.arange(n_players, dtype=np.int32), (n_orders, 1))
    return rng.permuted(ranks, axis=1, out=ranks)


def random_coalitions(rng: np.random.Generator, sizes: Indices, n_players: int) -> Coalitions:
    return random_ranks(rng, len(sizes), n_players) < sizes[:, None]


def with_complements(coalitions: Coalitions) -> Coalitions:
    """(n, p) becomes (n, 2, p)."""
    return np.stack([coalitions, ~coalitions], axis=1)


class CoalitionIndex:
    """Numbers distinct coalitions in the order in which they were added."""

    def __init__(self, n_players: int) -> None:
        self._keys = encode(np.empty((0, n_players), np.bool_))  # Sorted.
        self._numbers = np.empty(0, np.intp)

    def __len__(self) -> int:
        return len(self._keys)

    def find(self, keys: NDArray[Any]) -> Indices:
        """Each key's number, or -1."""
        if not len(self):
            return np.full(len(keys), -1)
        places = np.searchsorted(self._keys, keys).clip(max=len(self) - 1)
        return np.where(self._keys[places] == keys, self._numbers[places], -1)

    def unseen(self, keys: NDArray[Any]) -> Indices:
        """The position of the first occurrence of each key that was never added, in order."""
        distinct, first = np.unique(keys, return_index=True)
        return np.sort(first[self.find(distinct) < 0])

    def add(self, unseen_keys: NDArray[Any]) -> None:
        order = np.argsort(unseen_keys)
        places = np.searchsorted(self._keys, unseen_keys[order])
        self._numbers = np.insert(self._numbers, places, order + len(self))
        self._keys = np.insert(self._keys, places, unseen_keys[order])
