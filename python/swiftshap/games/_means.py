"""Methods whose estimate is a plain mean of independent, unbiased samples of all the values."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from swiftshap.games._coalitions import Coalitions, Floats, random_coalitions, with_complements
from swiftshap.games._rare import variance_of_rare_effects
from swiftshap.games._sampler import Fit, Sampler, batches


class MeanSampler(Sampler):
    def __init__(self, n_players: int, rng: np.random.Generator) -> None:
        super().__init__(n_players, rng)
        self._samples: list[Floats] = []

    @property
    @abstractmethod
    def unit_cost(self) -> int:
        """The evaluations behind one sample."""

    @abstractmethod
    def _draw(self, n_units: int) -> Coalitions: ...

    @abstractmethod
    def _read(self, worth: Floats, empty: Floats, full: Floats) -> Floats:
        """The samples from the last draw, (units, p, k)."""

    @property
    def least_evaluations(self) -> int:
        return 2 * self.unit_cost

    @property
    def samples(self) -> Floats:
        """(units, p, k)."""
        return np.concatenate(self._samples)

    def ask(self, n_evaluations: int) -> Iterator[Coalitions]:
        n_units = n_evaluations // self.unit_cost - sum(map(len, self._samples))
        for batch in batches(n_units, self.unit_cost * self.n_players):
            yield self._draw(batch.stop - batch.start)

    def tell(self, worth: Floats, empty: Floats, full: Floats) -> None:
        self._samples.append(self._read(worth, empty, full))

    def fit(self) -> Fit:
        samples = self.samples
        n = len(samples)
        return Fit(samples.mean(axis=0), samples.var(axis=0, ddof=1) / n, n - 1, n)

    def unseen_variances(self) -> Floats:
        samples = self.samples
        return variance_of_rare_effects(list(samples.swapaxes(0, 1)), len(samples))


class MultilinearSampler(MeanSampler):
    """Owen's integral. Each player joins with one random probability; then each is toggled.

    A sample averages such a coalition with its complement.
    """

    @property
    def unit_cost(self) -> int:
        return 2 * (self.n_players + 1)

    def _draw(self, n_units: int) -> Coalitions:
        p = self.n_players
        self._pairs = with_complements(
            self._rng.random((n_units, p)) < self._rng.random((n_units, 1))
        )
        toggles = np.eye(p + 1, p, k=-1, dtype=np.bool_)
        toggled: Coalitions = self._pairs[:, :, None] ^ toggles
        return toggled.reshape(n_units, -1, p)

    def _read(self, worth: Floats, empty: Floats, full: Floats) -> Floats:
        sides = worth.reshape(len(worth), 2, self.n_players + 1, -1)
        changes = sides[:, :, 1:] - sides[:, :, :1]
        return np.asarray(np.where(self._pairs[..., None], -changes, changes).mean(axis=1))


class UnbiasedKernelSampler(MeanSampler):
    """The kernel regression with its exact Gram matrix, which makes it a mean over pairs."""

    @property
    def unit_cost(self) -> int:
        return 2

    def _draw(self, n_units: int) -> Coalitions:
        sizes = np.arange(1, self.n_players)
        kernel = 1 / (sizes * sizes[::-1])
        drawn = self._rng.choice(sizes, n_units, p=kernel / kernel.sum())
        self._coalitions = random_coalitions(self._rng, drawn, self.n_players)
        return with_complements(self._coalitions)

    def _read(self, worth: Floats, empty: Floats, full: Floats) -> Floats:
        total = full - empty
        shares = self._coalitions.mean(axis=1, keepdims=True)
        # What an even split would give has no effect on the mean, and would only add variance.
        surplus = worth[:, 0] - worth[:, 1] - (2 * shares - 1) * total
        harmonic = (1 / np.arange(1, self.n_players)).sum()
        slopes = harmonic * (self._coalitions - shares)
        return np.asarray(total / self.n_players + slopes[:, :, None] * surplus[:, None])
