"""KernelSHAP: the weighted linear fit of a game, with efficiency as a constraint."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from swiftshap.games._coalitions import Coalitions, Floats
from swiftshap.games._pairs import PairDesign, PairSampler
from swiftshap.games._sampler import Fit, batches

#: Keeps the equations solvable when the sample fails to separate two players.
_RIDGE = 1e-11


class KernelSampler(PairSampler):
    """With `noisy` answers, repeating a coalition is worthwhile, so it draws with replacement."""

    def __init__(self, n_players: int, rng: np.random.Generator, noisy: bool = False) -> None:
        super().__init__(n_players, rng)
        self._design = PairDesign(n_players, rng, repeats=noisy)

    @staticmethod
    def least_for(n_players: int) -> int:
        return 2 * (n_players + 1)

    @property
    def least_evaluations(self) -> int:
        return self.least_for(self.n_players)

    def _choose(self, n_pairs: int) -> Iterator[Coalitions]:
        yield self._design.grow_to(n_pairs)

    def _fit_surplus(self) -> Fit:
        return regress(self._design, self._surplus())


def regress(design: PairDesign, odd_parts: Floats) -> Fit:
    """Values that sum to zero, from the odd parts (pairs, k) of a design's pairs."""
    n, p = design.members.shape
    weights, unsampled = design.kernel_weights[:, None], design.unsampled_shares

    def pieces() -> Iterator[tuple[slice, Floats]]:
        for batch in batches(n, 4 * p):
            members = design.members[batch]
            yield batch, members - members.mean(axis=1, keepdims=True)

    gram, moments = np.zeros((p, p)), np.zeros((p, odd_parts.shape[1]))
    for batch, rows in pieces():
        weighted = (rows * weights[batch]).T
        gram += weighted @ rows
        moments += weighted @ odd_parts[batch]
    # Centring leaves the sum of the values free. A constant added to every cell pins it.
    inverse = np.linalg.inv(gram + np.trace(gram) / p * (1 / p + _RIDGE * np.eye(p)))
    values = inverse @ moments
    values -= values.mean(axis=0)

    def influences() -> Iterator[tuple[Floats, Floats, Floats]]:
        for batch, rows in pieces():
            gains = inverse @ (rows * weights[batch]).T
            slack = np.maximum(1 - np.einsum("np,pn->n", rows, gains), _RIDGE)[:, None]
            yield gains, (odd_parts[batch] - rows @ values) / slack, unsampled[batch]

    return jackknife(values, influences())


def jackknife(values: Floats, influences: Iterable[tuple[Floats, Floats, Floats]]) -> Fit:
    """The variance of a linear estimate, from how far leaving out each pair would move it.

    Args:
        influences: For each batch of pairs: their effects on the values, (p, pairs); their errors
            under a fit that leaves them out, (pairs, k); and the share of each one's size that is
            not in the sample, (pairs,), since an enumerated size adds no variance.
    """
    variances, concentration = np.zeros_like(values), np.zeros_like(values)
    # Fourth powers would overflow or vanish in the game's own units.
    unit = np.abs(values).max(axis=0)
    unit[unit == 0] = 1
    for gains, residuals, unsampled_shares in influences:
        weights, squares = gains**2 * unsampled_shares, (residuals / unit) ** 2
        variances += weights @ squares
        concentration += weights**2 @ squares**2
    # Satterthwaite's rule: a variance that rests on a few pairs gets few degrees of freedom.
    degrees = 3 * variances**2 / np.where(concentration > 0, concentration, np.inf)
    return Fit(values, variances * unit**2, np.maximum(degrees, 3))
