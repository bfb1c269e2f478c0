"""Names and numbers as they are written on a plot."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

NAME_LENGTH = 36
LABEL_LENGTH = 20


def literal(text: object, length: int = NAME_LENGTH) -> str:
    """A user's text on one line, cut to `length`, and safe from being read as mathematics."""
    line = " ".join(str(text).split())
    if len(line) > length:
        # Generated names tend to differ at their ends, so the middle goes.
        tail = (length - 1) // 2
        line = f"{line[: length - 1 - tail]}…{line[-tail:]}"
    return line.replace("$", r"\$")


def number(value: float, scale: float, sign: str = "") -> str:
    """`value`, rounded where `scale` has three digits, or further on to keep two of its own."""
    if abs(value) <= 1e-12 * scale:  # Only rounding error is left.
        return "0"
    decimals = max(0, 2 - math.floor(math.log10(min(scale or 1, 10 * abs(value)))))
    if not 1e-4 <= abs(value) < 1e12:
        text = f"{value:{sign}.2e}"
    else:
        text = f"{value:{sign},.{decimals}f}"
    return text.replace("-", "\N{MINUS SIGN}")


def contribution(value: float, error: float, scale: float) -> str:
    """A signed value, with its standard error unless that is NaN."""
    text = number(value, scale, "+")
    return text if math.isnan(error) else f"{text} ± {number(error, scale)}"


def feature_value(value: Any) -> str:
    """One cell of the data: a number, a label, or the tuple that a group of columns has."""
    if isinstance(value, tuple):
        return literal(", ".join(map(_cell, value)), LABEL_LENGTH)
    return literal(_cell(value), LABEL_LENGTH)


def is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    return value is None or value is getattr(sys.modules.get("pandas"), "NA", None)


def _cell(value: Any) -> str:
    if is_missing(value):
        return "missing"
    if isinstance(value, bool) or not isinstance(value, int | float | np.number):
        return str(value)
    # Years have no separator, and other large numbers no exponent.
    return format(value, ",.0f" if 9999.5 <= abs(float(value)) < 1e12 else ".4g")


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"
