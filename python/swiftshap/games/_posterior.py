"""What the Gaussian process believes after seeing some pairs, and which pairs to see next."""

from __future__ import annotations

import numpy as np

from swiftshap.games._coalitions import Coalitions, Floats, Indices
from swiftshap.games._prior import Points, Prior
from swiftshap.games._sampler import batches

_SMALL_MATRIX = 48
#: Updates of rank one are applied this many at a time, as one matrix product.
_UPDATE_EVERY = 16
#: A variance that cancellation has left below this share of the prior's is rounding error.
_ROUNDING = 1e-14


def whitener(covariance: Floats) -> Floats:
    """The inverse of the Cholesky factor. NumPy's general inverse takes several times as long."""
    if len(covariance) <= _SMALL_MATRIX:
        return np.linalg.inv(np.linalg.cholesky(covariance)).astype(np.float64, copy=False)
    half = len(covariance) // 2
    result = np.zeros_like(covariance)
    result[:half, :half] = top = whitener(covariance[:half, :half])
    coupling = covariance[half:, :half] @ top.T
    result[half:, half:] = bottom = whitener(covariance[half:, half:] - coupling @ coupling.T)
    result[half:, :half] = -bottom @ (coupling @ top)
    return result


class Posterior:
    """The process given the odd parts (pairs, k). Outputs differ only in their scale.

    Attributes:
        values: (p, k). They sum to zero.
    """

    def __init__(self, prior: Prior, members: Coalitions, odd_parts: Floats) -> None:
        self._prior, self._points = prior, Points.of(members)
        self._whitener = whitener(prior.covariance(self._points))
        self._white_values = self._whitener @ prior.value_covariance(self._points)
        self._white_parts = self._whitener @ odd_parts
        self._coefficients = self._whitener.T @ self._white_parts
        self.values = self._white_values.T @ self._white_parts

    def variances(self) -> Floats:
        """Of the values, (p, k), if the prior is right."""
        before = self._prior.value_variances()
        after = np.maximum(before - (self._white_values**2).sum(axis=0), _ROUNDING * before)
        return np.outer(after, (self._white_parts**2).mean(axis=0))

    def leave_one_out(self) -> tuple[Floats, Floats]:
        """Each pair's effect on the values, (p, pairs), and its error if left out, (pairs, k)."""
        precisions = (self._whitener**2).sum(axis=0)
        return self._white_values.T @ self._whitener, self._coefficients / precisions[:, None]

    def predict(self, unseen: Coalitions) -> Floats:
        """The odd parts of other pairs, (pairs, k)."""
        predictions = np.empty((len(unseen), self._coefficients.shape[1]))
        for batch in batches(len(unseen), 8 * len(self._coefficients)):
            covariance = self._prior.covariance(Points.of(unseen[batch]), self._points)
            predictions[batch] = covariance @ self._coefficients
        return predictions

    def most_informative(self, unseen: Coalitions, n_pairs: int) -> Indices:
        """Pick, one after another, the pair that would cut the values' total variance most."""
        candidates = Points.of(unseen)
        explained = self._prior.covariance(candidates, self._points) @ self._whitener.T
        covariance = self._prior.covariance(candidates)
        floor = _ROUNDING * covariance.diagonal()
        covariance -= explained @ explained.T
        links = self._prior.value_covariance(candidates) - explained @ self._white_values
        variances, strengths = covariance.diagonal().copy(), (links**2).sum(axis=1)
        # A pivoted Cholesky factorisation, with the values as further columns.
        factor = np.empty((n_pairs, len(unseen)))
        value_factor = np.empty((n_pairs, links.shape[1]))
        picks = np.empty(n_pairs, np.intp)
        for step in range(n_pairs):
            scores = np.where(variances > floor, strengths / np.maximum(variances, floor), -1)
            scores[picks[:step]] = -np.inf
            picks[step] = pick = scores.argmax()
            scale = variances[pick] ** -0.5 if variances[pick] > floor[pick] else 0.0
            column = (covariance[pick] - factor[:step, pick] @ factor[:step]) * scale
            pending = slice(step - step % _UPDATE_EVERY, step)
            link = (links[pick] - factor[pending, pick] @ value_factor[pending]) * scale
            overlaps = links @ link - (value_factor[pending] @ link) @ factor[pending]
            strengths += column * (column * (link @ link) - 2 * overlaps)
            variances -= column**2
            factor[step], value_factor[step] = column, link
            if (step + 1) % _UPDATE_EVERY == 0:
                finished = slice(pending.start, step + 1)
                links -= factor[finished].T @ value_factor[finished]
        return picks
