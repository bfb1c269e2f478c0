"""Reading log-odds as probabilities."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axis import Axis

from swiftshap.plots._table import Table


def wants_probability(link: str, table: Table) -> bool:
    if link not in ("identity", "logit"):
        raise ValueError(f"link must be 'identity' or 'logit', not {link!r}.")
    if link == "logit" and (units := table.explanation.units) not in (None, "log-odds"):
        raise ValueError(f"link='logit' needs values in log-odds, but these are in {units}.")
    return link == "logit"


def probability(log_odds: Any) -> Any:
    return np.exp(-np.logaddexp(0, -log_odds))


def tick_as_probability(axis: Axis) -> None:
    """Put ticks at round probabilities along an axis of log-odds."""
    low, high = axis.get_view_interval()
    ticks = {}
    for place in np.linspace(low, high, 8):
        # Rounding the smaller of p and 1 - p keeps 0.999 apart from 0.99.
        digits = max(1, 1 - int(np.floor(np.log10((high - low) / 3))))
        tail = float(f"{probability(-min(abs(place), 20)):.{digits}g}")
        rounded = np.copysign(np.log((1 - tail) / tail), place)
        if low <= rounded <= high:
            ticks[rounded] = f"{1 - tail if place > 0 else tail:.10g}"
    axis.set_ticks(list(ticks), list(ticks.values()))
