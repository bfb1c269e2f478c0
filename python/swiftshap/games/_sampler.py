"""What all sampling methods have in common.

A sampler asks for coalitions and is told their worth. It never calls a value function, so its
caller is free to cache, to batch several samplers' requests, or to answer with noise.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from swiftshap.games._coalitions import BATCH_CELLS, Coalitions, Floats


@dataclass(frozen=True)
class Fit:
    """Values and their variances, each (p, k). The other fields are as in `Estimate`."""

    values: Floats
    variances: Floats
    degrees_of_freedom: Floats | float = np.inf
    n_samples: float | None = None


class Sampler(ABC):
    """Estimates the values of at least two players, for k outputs at once.

    Counts of evaluations leave out the empty and the full coalition, which the caller evaluates.
    """

    #: It draws no coalition twice, so a budget of 2**p amounts to enumeration.
    exhausts_coalitions = False

    def __init__(self, n_players: int, rng: np.random.Generator) -> None:
        self.n_players = n_players
        self._rng = rng

    @property
    @abstractmethod
    def least_evaluations(self) -> int:
        """The fewest that give values and standard errors."""

    @abstractmethod
    def ask(self, n_evaluations: int) -> Iterator[Coalitions]:
        """Batches of the shape (units, coalitions, p), until at most this many are asked in all.

        Each batch must be answered by `tell` before the next is taken. A later call with a larger
        number continues the sample. Noise in the answers must be independent between units.
        """

    @abstractmethod
    def tell(self, worth: Floats, empty: Floats, full: Floats) -> None:
        """The last batch's worth, (units, coalitions, k), and that of both ends, (k,)."""

    @abstractmethod
    def fit(self) -> Fit: ...

    def unseen_variances(self) -> Floats | float:
        """An allowance beyond the variances of `fit`, for effects that the sample has missed."""
        return 0.0


def batches(n_units: int, cells_per_unit: int) -> Iterator[slice]:
    step = max(BATCH_CELLS // cells_per_unit, 1)
    return (slice(start, min(start + step, n_units)) for start in range(0, n_units, step))
