"""Runs a sampler on a game until its budget is spent or its tolerance is met."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np

from swiftshap import _checks
from swiftshap.games._coalitions import CoalitionIndex, Coalitions, Floats, encode
from swiftshap.games._estimate import Estimate
from swiftshap.games._sampler import Fit, Sampler

_DEFAULT_BUDGET = 2048
#: A default budget grows to this many times the least that the method needs.
_DEFAULT_MULTIPLE = 8
#: Where sampling stops if a tolerance is out of reach and no budget was given.
_TOLERANCE_BUDGET = 2**18
_FIRST_ROUND = 256
_GROWTH = (1.25, 4.0)


@dataclass(frozen=True)
class Goal:
    """When to stop: the user's budget and tolerance."""

    budget: int | None
    tolerance: float | None

    def __post_init__(self) -> None:
        if self.budget is not None:
            _checks.count(self.budget, "budget")
        if self.tolerance is not None:
            _checks.positive(self.tolerance, "tolerance")

    def limit(self, least: int) -> int:
        """The most evaluations for a method that needs at least `least`."""
        if self.budget is not None:
            return int(self.budget)
        default = _DEFAULT_BUDGET if self.tolerance is None else _TOLERANCE_BUDGET
        return max(default, _DEFAULT_MULTIPLE * least)

    def first_round(self, least: int) -> int:
        """Enough that the standard errors can be trusted to end the sampling."""
        if self.tolerance is None:
            return self.limit(least)
        return min(max(_FIRST_ROUND, _DEFAULT_MULTIPLE * least), self.limit(least))

    def next_round(self, spent: int, error: float, least: int) -> int | None:
        """The total to reach next, given the largest standard error so far; None to stop."""
        if self.tolerance is None or error <= self.tolerance:
            return None
        if spent < self.limit(least):
            shortfall = min(error / self.tolerance, _GROWTH[1]) ** 2
            return min(int(spent * np.clip(shortfall, *_GROWTH)), self.limit(least))
        if self.budget is None:
            warnings.warn(
                f"Sampling stopped at its default limit of {spent:,} evaluations with a standard "
                f"error of {error:.3g}, above the tolerance of {self.tolerance:g}. Allow more "
                "evaluations, or a larger tolerance.",
                RuntimeWarning,
                stacklevel=4,
            )
        return None


def sample(
    value: Callable[[Coalitions], Floats],
    players: tuple[Hashable, ...],
    method: str,
    sampler: Sampler,
    goal: Goal,
    exact_cost: float = math.inf,
) -> Estimate | None:
    """The estimate, or None once the next round would pay for enumeration, at `exact_cost`."""
    p, least = len(players), sampler.least_evaluations + 2
    target: int | None = goal.first_round(least)
    used = CoalitionIndex(p)

    def evaluate(coalitions: Coalitions) -> Floats:
        keys = encode(flat := coalitions.reshape(-1, p))
        used.add(keys[used.unseen(keys)])
        return value(flat)

    ends = None
    while target is not None:
        if target >= exact_cost:
            return None
        if target < least:
            needed = min(least, exact_cost)
            raise ValueError(
                f'A budget of {target} is too small: "{method}" needs at least {needed} '
                f"evaluations for {p} players."
            )
        if ends is None:
            ends = evaluate(np.repeat([[False], [True]], p, axis=1))
        for coalitions in sampler.ask(target - 2):
            worth = evaluate(coalitions).reshape(*coalitions.shape[:2], -1)
            sampler.tell(worth, *ends.reshape(2, -1))
        fit = _with_allowances(sampler, np.subtract(*ends[::-1]))
        target = goal.next_round(target, float(np.sqrt(fit.variances.max())), least)
    assert ends is not None
    return _as_estimate(fit, (p, *ends.shape[1:]), len(used), players, method)


def _with_allowances(sampler: Sampler, total: Floats) -> Fit:
    fit = sampler.fit()
    variances = fit.variances + sampler.unseen_variances()
    # A sample that shows no variation, but falls short of the total, has missed every effect.
    shortfall = np.where(variances.any(axis=0), 0, total - fit.values.sum(axis=0))
    is_real = np.abs(shortfall) > 1e-9 * np.abs(total)
    return replace(fit, variances=variances + (is_real * shortfall) ** 2)


def _as_estimate(
    fit: Fit, shape: tuple[int, ...], n_evaluations: int, players: tuple[Hashable, ...], method: str
) -> Estimate:
    degrees = fit.degrees_of_freedom
    return Estimate(
        fit.values.reshape(shape),
        np.sqrt(fit.variances).reshape(shape),
        n_evaluations,
        players,
        method,
        degrees.reshape(shape) if isinstance(degrees, np.ndarray) else degrees,
        fit.n_samples,
    )
