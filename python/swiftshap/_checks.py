"""Checks for the numbers that users pass, and that their functions return."""

from __future__ import annotations

import math
import operator
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray


def count(value: Any, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if (number := operator.index(value)) < least:
        raise ValueError(f"{name} must be at least {least}, not {number}.")
    return number


def positive(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    if not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be positive and finite, not {value}.")
    return float(value)


def real_numbers(result: Any, source: str) -> NDArray[np.float64]:
    """A copy of what a user's function returned, since it may reuse its buffer."""
    try:
        array = np.asarray(result)
        if result is None or array.dtype.kind not in "biufO":
            raise TypeError(f"it has the type {'None' if result is None else array.dtype}")
        return array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{source} returned something other than an array of real numbers: {error}."
        ) from None
