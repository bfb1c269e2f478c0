"""Deals samples out to background rows, and combines them into values against all of those rows."""

from __future__ import annotations

import numpy as np

from swiftshap.explainers._masking import StandIns
from swiftshap.games._coalitions import Floats
from swiftshap.games._sampler import Fit
from swiftshap.games._student import widening

#: A standard error needs some background rows with a second sample. This many are set aside.
_REPEATS = 16
_LEAST_SAMPLED_ROWS = 4


def least_units(stand_ins: StandIns) -> int:
    return min(len(stand_ins), _LEAST_SAMPLED_ROWS) + 1


class Assignment:
    """Uses every background row if there are samples enough, and otherwise a random part.

    Attributes:
        row_of_unit: The background row of each sample.
    """

    def __init__(self, stand_ins: StandIns, n_units: int, rng: np.random.Generator) -> None:
        m = len(stand_ins)
        n_used = min(m, n_units - min(max(n_units // 8, 1), _REPEATS))
        self._is_whole = n_used == m
        if self._is_whole or stand_ins.is_uniform:
            used, self._covered = rng.choice(m, n_used, replace=False), n_used / m
        else:
            used, self._covered = stand_ins.draw(rng, n_used)[:, 0], 0.0
        self._weights = stand_ins.weights[used] if self._is_whole else np.full(n_used, 1 / n_used)
        self._counts = (n_units - np.arange(n_used) - 1) // n_used + 1
        self.row_of_unit = used.repeat(self._counts)

    def combine(self, samples: Floats, totals: Floats) -> Fit:
        """From (units, p, k), values that add up to `totals`, (k,)."""
        counts, weights = self._counts, self._weights
        starts = counts.cumsum() - counts
        means = np.add.reduceat(samples, starts) / counts[:, None, None]
        values = np.tensordot(weights, means, 1)
        within_rows = self._variance_within_rows(
            np.add.reduceat((samples - means.repeat(counts, axis=0)) ** 2, starts)
        )
        if self._is_whole:
            return Fit(values, within_rows)
        correction, between_rows = _regress_on_totals(means - values, totals - values.sum(axis=0))
        variances = (1 - self._covered) * between_rows + self._covered * within_rows
        return Fit(values + correction, variances)

    def _variance_within_rows(self, squares: Floats) -> Floats:
        """From each row's squared deviations. Rows with several samples speak for the others."""
        factors, is_repeated = self._weights**2 / self._counts, self._counts > 1
        factors = factors[is_repeated] + factors[~is_repeated].sum() / is_repeated.sum()
        degrees = self._counts[is_repeated, None, None] - 1
        parts = factors[:, None, None] * squares[is_repeated] / degrees
        variances = parts.sum(axis=0)
        # A few rows often dominate, and a result has no degrees of freedom to say so. Widen it
        # as Student's t would a 95% interval, with Satterthwaite's rule for the degrees.
        shares = parts / np.where(variances > 0, variances, 1)
        inverse_degrees = (shares**2 / (degrees + 2)).sum(axis=0)
        return np.asarray(variances * widening(0.95, inverse_degrees) ** 2)


def shares_by_variance(variances: Floats) -> Floats:
    """(p, k), adding up to 1 over the players. The least certain take the most."""
    totals = variances.sum(axis=0)
    even = np.full_like(variances, 1 / len(variances))
    return np.asarray(np.divide(variances, totals, out=even, where=totals > 0))


def _regress_on_totals(deviations: Floats, remainder: Floats) -> tuple[Floats, Floats]:
    """Each player's share of the remainder, and the variance of its value with that share.

    A share is how the player's value moves with the total from one background row to the next.
    If the totals vary too little to account for the remainder, shares follow the variances.
    """
    n, totals = len(deviations), deviations.sum(axis=1, keepdims=True)
    spread = (totals**2).mean(axis=0) + remainder**2
    spread[spread == 0] = 1
    unexplained = shares_by_variance((deviations**2).sum(axis=0)) * remainder**2 / spread
    slopes = (deviations * totals).mean(axis=0) / spread + unexplained
    residuals = deviations - slopes * totals
    variances = (residuals**2).sum(axis=0) / (n * (n - 2)) + (unexplained * remainder) ** 2
    return slopes * remainder, variances
