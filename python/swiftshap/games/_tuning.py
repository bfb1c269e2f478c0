"""Fits the prior's parameters to a game, by a few steps up the marginal likelihood."""

from __future__ import annotations

import numpy as np

from swiftshap.games._coalitions import Coalitions, Floats
from swiftshap.games._posterior import whitener
from swiftshap.games._prior import N_KNOTS, Geometry, Points, Prior

_STEPS = 6
_STEP_SIZE = 0.5
_MOMENTUM, _MEMORY = 0.6, 0.8
#: A gradient much smaller than this, in nats, takes a proportionally small step.
_WEAK_GRADIENT = 0.5
#: How far the logarithms are expected to stray: players' weights from each other, and all
#: parameters from where they start.
_WEIGHT_SPREAD, _SPREAD = 1.5, 4.0
_TOTAL_WEIGHT = 1.5
#: The logarithms of c, l, z, drift and noise.
_START = (0.0, 0.0, -2.0, *[-3.0] * N_KNOTS, *[-5.0] * N_KNOTS)
_MOST_LINEAR = 1e8


def tune(geometry: Geometry, members: Coalitions, odd_parts: Floats, last: Prior | None) -> Prior:
    """Improve on `last`, if there is one. Each output's scale is left free."""
    p, points = geometry.n_players, Points.of(members)
    peaks = np.abs(odd_parts).max(axis=0)
    targets = odd_parts[:, peaks > 0] / peaks[peaks > 0]
    centre = np.concatenate([np.full(p, np.log(_TOTAL_WEIGHT / p)), _START])
    if not targets.size:
        return Prior(geometry, centre)
    centre[p + 1] = _linear_dominance(points, targets)
    parameters = np.concatenate([_first_weights(points, targets), centre[p:]])
    if last is not None:
        parameters = last.parameters.copy()
        parameters[p + 1] = max(parameters[p + 1], parameters[p] + centre[p + 1] - 2)

    def likelihood_sensitivity(covariance: Floats) -> Floats:
        root = whitener(covariance)
        white = root @ targets
        coefficients = root.T @ (white / np.sqrt((white**2).mean(axis=0) * white.shape[1]))
        return np.asarray((coefficients @ coefficients.T - root.T @ root) / 2)

    # Adam, whose steps are bounded however steep the likelihood is.
    mean, square = np.zeros_like(centre), np.zeros_like(centre)
    for step in range(1, _STEPS + 1):
        gradient = Prior(geometry, parameters).gradient(points, likelihood_sensitivity)
        gradient -= (parameters - centre) / _SPREAD**2
        gradient[:p] -= (parameters[:p] - parameters[:p].mean()) / _WEIGHT_SPREAD**2
        mean += (1 - _MOMENTUM) * (gradient - mean)
        square += (1 - _MEMORY) * (gradient**2 - square)
        size = np.sqrt(square / (1 - _MEMORY**step)) + _WEAK_GRADIENT
        parameters = parameters + _STEP_SIZE * mean / (1 - _MOMENTUM**step) / size
    return Prior(geometry, parameters)


def _first_weights(points: Points, targets: Floats) -> Floats:
    """Players with large linear effects tend to interact most."""
    rows = points.centred
    ridge = rows.shape[1] * np.eye(len(rows))
    slopes = np.abs(rows.T @ np.linalg.solve(rows @ rows.T + ridge, targets)).sum(axis=1)
    weights = slopes + slopes.mean() / 2 + np.finfo(np.float64).eps
    return np.asarray(np.log(_TOTAL_WEIGHT * weights / weights.sum()))


def _linear_dominance(points: Points, targets: Floats) -> float:
    """The log-odds of a linear fit's signal to its residual: too far to climb in a few steps."""
    n, p = points.centred.shape
    if n < p + 8:
        return 0.0
    residuals = targets - points.centred @ np.linalg.lstsq(points.centred, targets, rcond=1e-10)[0]
    unexplained = ((residuals**2).sum(axis=0) / (targets**2).sum(axis=0)).mean() * n / (n - p)
    return float(-np.log(np.clip(10 * unexplained, 1 / _MOST_LINEAR, 1)))
