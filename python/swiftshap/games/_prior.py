"""The prior of the Bayesian method: a Gaussian process on the odd part of a game.

A pair is coded by its smaller side, as signs s in {-1, 1}^p, or centred as x = s - mean(s). With
one weight w_j per player, which add up to W, the covariance of pairs s and a is the sum of

    interactions   c exp(-W) 2 sinh(sum_j w_j s_j a_j)
    linear effects (l + drift(|s|, |a|)) sum_j w_j x_j b_j / W, where b is a centred
    size alone     z profile(|s|, |a|)
    the rest       noise(|s|) if s = a

`drift` lets a player's effect change with the size of the coalition, as it does in votes and in
data valuation. Every term has Shapley values in closed form. Players share whatever depends on
size alone evenly, so that term adds nothing to values that sum to zero.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from swiftshap.games._coalitions import Coalitions, Floats, Indices

#: The logarithms of `drift` and `noise` are piecewise linear between this many sizes.
N_KNOTS = 4
_DRIFT_LENGTH = 0.25
#: Exact up to 63 players. Beyond, the integrands are close to exponentials of moderate slope.
_MAX_POINTS = 32
#: Added to each variance, in proportion, to keep the covariance positive definite in floats.
_JITTER = 1e-11


@dataclass(frozen=True)
class Points:
    """Pairs, in the codings that the covariance uses."""

    signs: Floats
    centred: Floats
    strata: Indices

    @classmethod
    def of(cls, members: Coalitions) -> Points:
        signs = members * 2.0 - 1
        return cls(signs, signs - signs.mean(axis=1, keepdims=True), members.sum(axis=1) - 1)


class Geometry:
    """What depends only on the number of players. Arrays run over the sizes 1 to p // 2."""

    def __init__(self, n_players: int) -> None:
        p = self.n_players = n_players
        sizes = np.arange(1, p // 2 + 1)
        # Small sizes differ more from each other than large ones do.
        places = np.sqrt(sizes / sizes[-1])
        knots = np.linspace(0, 1, N_KNOTS) * (1 - places[0]) + places[0]
        self.knot_weights = np.stack([np.interp(places, knots, e) for e in np.eye(N_KNOTS)], axis=1)
        distances = np.abs(places[:, None] - places)
        self.drift_correlation = np.exp(-((distances / _DRIFT_LENGTH) ** 2) / 2)
        self.profile = np.exp(-distances) * np.outer(1 - 2 * sizes / p, 1 - 2 * sizes / p)
        #: The Shapley value that a unit slope at one size alone gives a player.
        self.slope_values = np.where(2 * sizes == p, 2, 4) / (p - 1)
        log_counts = np.cumsum(np.log((p - sizes + 1) / sizes))
        #: Times a centred pair: the values of a game that is 1 there and 0 at every other pair.
        self.pair_values = p / (sizes * (p - sizes)) * np.exp(-log_counts)
        self.quadrature = np.polynomial.legendre.leggauss(min(p // 2 + 1, _MAX_POINTS))


class _Terms(NamedTuple):
    """The parts of a covariance matrix. The sinh is `rising - falling`."""

    rising: Floats
    falling: Floats
    products: Floats
    slopes: Floats
    size: Floats


class Prior:
    """The process for one choice of parameters: the logarithms of w, c, l, z, drift and noise."""

    def __init__(self, geometry: Geometry, parameters: Floats) -> None:
        self.geometry, self.parameters = geometry, parameters
        p = geometry.n_players
        self._weights = np.exp(parameters[:p])
        self._shares = self._weights / self._weights.sum()
        self._interaction, self._linear, self._size = np.exp(parameters[p : p + 3])
        drift, self._noise = np.exp(parameters[p + 3 :].reshape(2, -1) @ geometry.knot_weights.T)
        self._slopes = self._linear + np.sqrt(np.outer(drift, drift)) * geometry.drift_correlation

    def covariance(self, left: Points, right: Points | None = None) -> Floats:
        """Between `left` and other pairs, or among `left` itself."""
        return self._sum(self._terms(left, right or left), left if right is None else None)

    def gradient(self, points: Points, sensitivity_to: Callable[[Floats], Floats]) -> Floats:
        """The gradient in the parameters of some function of the covariance among `points`.

        `sensitivity_to` takes the covariance, and returns the function's derivative by it.
        """
        terms = self._terms(points, points)
        sensitivity = sensitivity_to(self._sum(terms, points))
        interaction = np.vdot(sensitivity, terms.rising) - np.vdot(sensitivity, terms.falling)
        by_sign = (sensitivity * (terms.rising + terms.falling)) @ points.signs
        by_slope = (sensitivity * terms.slopes) @ points.centred
        shares = (by_slope * points.centred).sum(axis=0) * self._shares
        weights = self._weights * ((by_sign * points.signs).sum(axis=0) - interaction)
        linear = self._linear * np.vdot(sensitivity, terms.products)
        drift = np.einsum("ij,ij->i", sensitivity * terms.products, terms.slopes - self._linear)
        noise = sensitivity.diagonal() * self._noise[points.strata]
        knots = self.geometry.knot_weights[points.strata]
        return np.concatenate(
            [
                weights + shares - self._shares * shares.sum(),
                [interaction, linear, np.vdot(sensitivity, terms.size)],
                drift @ knots,
                noise @ knots,
            ]
        )

    def value_covariance(self, points: Points) -> Floats:
        """Between each pair and the players' Shapley values, (pairs, p)."""
        nodes, node_weights = self.geometry.quadrature
        agreeing = self._factors(nodes)
        opposed = agreeing[:, ::-1]
        is_member = points.signs > 0
        products = np.exp(is_member @ np.log(agreeing) + ~is_member @ np.log(opposed))
        products *= node_weights
        values = np.where(is_member, products @ (1 / agreeing).T, -products @ (1 / opposed).T)
        values *= -self._interaction * np.expm1(-2 * self._weights)
        slopes = (self._slopes @ self.geometry.slope_values)[points.strata, None] * self._shares
        own = (self._noise * self.geometry.pair_values)[points.strata, None]
        values += (slopes + own) * points.centred
        return np.asarray(values - values.mean(axis=1, keepdims=True))

    def value_variances(self) -> Floats:
        """Of each player's Shapley value, (p,)."""
        geometry, p = self.geometry, self.geometry.n_players
        nodes, node_weights = (np.outer(axis, axis).ravel() for axis in geometry.quadrature)
        factors = self._factors(nodes)
        products = 2 * self._interaction * factors.prod(axis=0) * node_weights
        ratios = -np.expm1(-2 * self._weights)[:, None] / (2 * factors)
        # The covariance of the values is a diagonal plus ratios @ diag(crossed) @ ratios.T.
        crossed = products * nodes
        diagonal = ratios @ products - ratios**2 @ crossed
        diagonal += self._shares * (geometry.slope_values @ self._slopes @ geometry.slope_values)
        diagonal += (self._noise * geometry.pair_values) @ geometry.slope_values
        centred_diagonal = diagonal * (1 - 2 / p) + diagonal.sum() / p**2
        return np.asarray(centred_diagonal + (ratios - ratios.mean(axis=0)) ** 2 @ crossed)

    def _terms(self, left: Points, right: Points) -> _Terms:
        agreement = (left.signs * self._weights) @ right.signs.T
        offset = np.log(self._interaction) - self._weights.sum()
        return _Terms(
            rising=np.exp(offset + agreement),
            falling=np.exp(offset - agreement),
            products=(left.centred * self._shares) @ right.centred.T,
            slopes=self._slopes.take(right.strata, axis=1)[left.strata],
            size=(self._size * self.geometry.profile.take(right.strata, axis=1))[left.strata],
        )

    def _sum(self, terms: _Terms, on_diagonal: Points | None) -> Floats:
        matrix = terms.products * terms.slopes
        matrix += terms.rising
        matrix -= terms.falling
        matrix += terms.size
        if on_diagonal is not None:
            variances = matrix.diagonal()
            jitter = _JITTER * (variances.max() + terms.rising.diagonal())
            np.fill_diagonal(matrix, variances + jitter + self._noise[on_diagonal.strata])
        return matrix

    def _factors(self, nodes: Floats) -> Floats:
        """(cosh w + u sinh w) exp(-w) for each player and node u."""
        return np.asarray((1 + nodes) / 2 + np.outer(np.exp(-2 * self._weights), (1 - nodes) / 2))
