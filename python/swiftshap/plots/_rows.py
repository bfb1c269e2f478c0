"""Fitting many rows onto a plot."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from swiftshap.plots._column import Floats

_EXTREMES = 10
_STRETCHES = 200


def sample(n_rows: int, limit: int) -> NDArray[np.intp]:
    """At most `limit` rows, in order; the same ones every time."""
    if n_rows <= limit:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, limit, replace=False))


def thin(values: Floats, limit: int) -> NDArray[np.intp]:
    """A sample of rows, with the extremes and a row from every stretch of the axis that has one."""
    if len(values) <= limit:
        return np.arange(len(values))
    ranked = np.argpartition(values, (_EXTREMES, -_EXTREMES))
    witnesses = np.full(_STRETCHES, -1)
    witnesses[stretch_of(values, _STRETCHES)] = np.arange(len(values))
    kept = ranked[:_EXTREMES], ranked[-_EXTREMES:], witnesses[witnesses >= 0]
    return np.unique(np.concatenate([sample(len(values), limit), *kept]))


def stretch_of(values: Floats, n_stretches: int) -> NDArray[np.intp]:
    """Which of equal stretches of their range each value is in."""
    low, span = values.min(), np.ptp(values)
    stretches = ((values - low) / (span or 1) * n_stretches).astype(np.intp)
    return np.asarray(np.minimum(stretches, n_stretches - 1))


def average_runs(table: Floats, limit: int) -> tuple[NDArray[np.intp], Floats]:
    """Average neighbouring rows down to at most `limit`. Returns the runs' edges and means."""
    n_runs = min(len(table), limit)
    edges = np.arange(n_runs + 1) * len(table) // n_runs
    return edges, np.add.reduceat(table, edges[:-1], dtype=float) / np.diff(edges)[:, None]


def describe_order(n_rows: int, n_runs: int, by_output: bool) -> str:
    order = "Rows, from lowest output to highest" if by_output else "Rows, in the order given"
    return order if n_runs == n_rows else f"{order} (averaged in {n_runs} runs)"
