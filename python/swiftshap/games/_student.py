"""Quantiles of Student's t, so that intervals need no SciPy."""

from __future__ import annotations

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

_SERIES_LIMIT = 1000


@lru_cache(maxsize=1024)
def critical_value(level: float, degrees: float) -> float:
    """The t for which P(|T| < t) = level. Fractional degrees of freedom are rounded down."""
    if degrees > _SERIES_LIMIT:
        return _normal_value(level) * float(widening(level, 1 / degrees))
    whole = max(int(degrees), 1)
    low, high = 0.0, math.pi / 2
    for _ in range(55):
        angle = (low + high) / 2
        low, high = (angle, high) if _central_mass(angle, whole) < level else (low, angle)
    return math.sqrt(whole) * math.tan(high)


def widening(level: float, inverse_degrees: ArrayLike) -> NDArray[np.float64]:
    """The ratio of Student's critical value to the normal one, to second order."""
    square, small = _normal_value(level) ** 2, np.asarray(inverse_degrees, np.float64)
    return 1 + small * ((square + 1) / 4 + small * (5 * square**2 + 16 * square + 3) / 96)


def _normal_value(level: float) -> float:
    return -NormalDist().inv_cdf((1 - level) / 2)


def _central_mass(angle: float, degrees: int) -> float:
    """P(|T| < sqrt(degrees) tan(angle)), which is a finite series in the angle's cosine."""
    sine, cosine = math.sin(angle), math.cos(angle)
    powers = np.arange(degrees % 2 + 2, degrees - 1, 2)
    series = 1 + float(np.cumprod(cosine**2 * (powers - 1) / powers).sum())
    if degrees % 2 == 0:
        return sine * series
    return (angle + (degrees > 1) * sine * cosine * series) * 2 / math.pi
