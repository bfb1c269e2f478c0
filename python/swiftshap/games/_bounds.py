"""How far a mean of independent samples can be from its expectation."""

from __future__ import annotations

import math
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from swiftshap import _checks
from swiftshap.games._coalitions import Floats
from swiftshap.games._student import critical_value

Kind = Literal["clt", "chebyshev", "hoeffding", "bernstein"]


def sample_size(
    error: float,
    level: float = 0.95,
    kind: Kind = "clt",
    *,
    variance: float | None = None,
    value_range: float | None = None,
) -> int:
    """The fewest independent samples that put one value within `error`, with probability `level`.

    For ``"permutation"``, a sample is one order, and costs p - 1 evaluations.

    Args:
        kind: "clt" and "chebyshev" need `variance`, "hoeffding" needs `value_range`, and
            "bernstein" needs both.
        variance: The variance of one sample, or a bound on it.
        value_range: The largest possible sample minus the smallest.
    """
    error = _checks.positive(error, "error")

    def suffices(n_samples: int) -> bool:
        width = half_width(kind, level, float(n_samples), variance, value_range)
        return bool(np.all(width <= error))

    too_few, enough = 0, 1
    while not suffices(enough):
        too_few, enough = enough, 2 * enough
        if enough > 2**200:
            raise ValueError(f"No feasible number of samples brings the error to {error}.")
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if suffices(middle) else (middle, enough)
    return enough


def half_width(
    kind: Kind,
    level: float,
    n_samples: float,
    variance: ArrayLike | None,
    value_range: ArrayLike | None,
) -> Floats:
    """The distance that the mean exceeds with a probability of at most 1 - `level`."""
    check_request(kind, level)
    risk = 1 - level
    if kind == "hoeffding":
        spread = _bound(value_range, "value_range", kind)
        return spread * math.sqrt(math.log(2 / risk) / (2 * n_samples))
    standard_error: Floats = np.sqrt(_bound(variance, "variance", kind) / n_samples)
    if kind == "clt":
        return standard_error * critical_value(level, math.inf)
    if kind == "chebyshev":
        return standard_error / math.sqrt(risk)
    # Maurer and Pontil's empirical form, on both sides. One sample says nothing about variance.
    spread, log_odds = _bound(value_range, "value_range", kind), math.log(4 / risk)
    if n_samples < 2:
        return spread + math.inf
    return standard_error * math.sqrt(2 * log_odds) + 7 * spread * log_odds / (3 * (n_samples - 1))


def check_request(kind: Kind, level: float) -> None:
    if kind not in get_args(Kind):
        raise ValueError(f"kind must be one of {get_args(Kind)}, not {kind!r}.")
    if _checks.positive(level, "level") >= 1:
        raise ValueError(f"level must be a probability below 1, such as 0.95, not {level}.")


def _bound(value: ArrayLike | None, name: str, kind: Kind) -> Floats:
    if value is None:
        raise ValueError(f'kind="{kind}" needs the {name} of one sample. Pass {name}=.')
    bound = np.asarray(value, np.float64)
    if not (np.isfinite(bound) & (bound >= 0)).all():
        raise ValueError(f"{name} must be finite and not negative, but is {value}.")
    return bound
