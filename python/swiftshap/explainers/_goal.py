"""When to stop sampling a row, for every sampled explainer."""

from __future__ import annotations

import math
import warnings
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from swiftshap import _checks

Budget = int | Literal["auto"] | None

#: One coalition of a budget pays for this many background rows, if there are as many.
ROWS_PER_COALITION = 100
#: With a tolerance and no budget, sampling stops at this many times the default budget.
TOLERANCE_MULTIPLE = 256


class Goal(NamedTuple):
    max_evals: int | None
    tolerance: float | None

    @classmethod
    def read(cls, max_evals: Any, tolerance: float | None) -> Goal:
        return cls(
            None if max_evals in (None, "auto") else _checks.count(max_evals, "max_evals"),
            None if tolerance is None else _checks.positive(tolerance, "tolerance"),
        )

    def replaced(self, max_evals: Any, tolerance: float | None) -> Goal:
        """With whichever of the two are given."""
        given = Goal.read(max_evals, tolerance)
        return Goal(given.max_evals or self.max_evals, given.tolerance or self.tolerance)

    def is_unmet(self, variances: NDArray[np.float64]) -> NDArray[np.bool_]:
        """For each row of (rows, p, k), whether it falls short of the tolerance."""
        return np.asarray(np.sqrt(variances.max(axis=(1, 2))) > (self.tolerance or math.inf))

    def warn_if_cut_short(self, n_unmet: int, stacklevel: int = 3) -> None:
        if n_unmet and self.max_evals is None:
            warnings.warn(
                f"Sampling stopped at its default limit with {n_unmet} rows above the tolerance "
                f"of {self.tolerance:g}. Pass a larger max_evals, or a larger tolerance.",
                RuntimeWarning,
                stacklevel=stacklevel,
            )


def is_time_to_enumerate(cost: float, next_round: float, budget_left: float) -> bool:
    """If that costs little more than the next round, or could not be afforded after it."""
    return cost <= budget_left and (cost <= 2 * next_round or cost > budget_left - next_round)
