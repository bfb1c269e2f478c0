"""Samples each player's contribution at each position, more often where it varies more."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from swiftshap.games._coalitions import Coalitions, Floats, Indices, random_ranks
from swiftshap.games._rare import variance_of_rare_effects
from swiftshap.games._sampler import Fit, Sampler, batches

_PILOT_SHARE = 1 / 3
#: This share of every round is spread evenly, in case a stratum only seemed constant.
_EVEN_SHARE = 1 / 2


class StratifiedSampler(Sampler):
    """A stratum is a player and a band of positions. A unit is a coalition without and with it.

    Each round is allocated by the rounds before it, and gives an unbiased estimate of its own.
    Rounds are weighted by their sizes; pooling their samples instead would be biased.

    Args:
        pilot_samples: Positions are merged into bands until the first round has this many samples
            in each stratum.
    """

    def __init__(self, n_players: int, rng: np.random.Generator, pilot_samples: int = 4) -> None:
        super().__init__(n_players, rng)
        self._pilot_samples = pilot_samples
        #: For each round, the number of samples in each stratum: (p, bands).
        self._counts: list[Indices] = []
        self._gains: list[list[Floats]] = []

    @property
    def least_evaluations(self) -> int:
        return 4 * self.n_players

    def ask(self, n_evaluations: int) -> Iterator[Coalitions]:
        p, n_samples = self.n_players, n_evaluations // 2
        if not self._counts:
            n_pilot = int(n_samples * _PILOT_SHARE)
            n_bands = min(max(n_pilot // (p * self._pilot_samples), 1), p)
            self._edges = np.arange(n_bands + 1) * p // n_bands
            self._widths = np.diff(self._edges) / p
            yield from self._round(
                n_pilot if n_pilot >= 2 * p else n_samples, np.ones((p, n_bands))
            )
        if (n_left := n_samples - int(np.sum(self._counts))) >= self._counts[0].size:
            variances = self._moments()[1].sum(axis=-1)
            # A few samples say little about one stratum, so it borrows from the player's others.
            deviations = np.sqrt(variances + 2 * variances.mean(axis=1, keepdims=True))
            yield from self._round(n_left, self._widths * deviations)

    def tell(self, worth: Floats, empty: Floats, full: Floats) -> None:
        self._gains[-1].append(worth[:, 1] - worth[:, 0])

    def fit(self) -> Fit:
        means, variances = self._moments()
        counts = np.array(self._counts)
        sizes = counts.sum(axis=(1, 2))
        weights = self._weights()
        parts = (weights**2 / counts).sum(axis=0)[..., None] * variances
        variance = parts.sum(axis=1)
        # Satterthwaite's degrees of freedom for a sum of estimated variances.
        shares = parts / np.where(variance > 0, variance, 1)[:, None]
        inverse_degrees = (shares**2 / (counts.sum(axis=0)[..., None] - 1)).sum(axis=1)
        floors = np.array([_floor(size, counts[0].size) for size in sizes])
        return Fit(
            (weights[..., None] * means).sum(axis=(0, 2)),
            variance,
            1 / np.maximum(inverse_degrees, 1 / sizes.sum()),
            1 / float((weights**2 / floors[:, None, None]).sum()),
        )

    def unseen_variances(self) -> Floats:
        counts = np.array(self._counts)
        gains = np.concatenate([batch for round_ in self._gains for batch in round_])
        runs = np.split(gains, counts.sum(axis=2).cumsum()[:-1])  # by round, then by player
        by_player = [np.concatenate(runs[i :: self.n_players]) for i in range(self.n_players)]
        n_samples = 1 / (self._weights() ** 2 / counts).sum(axis=(0, 2))
        return variance_of_rare_effects(by_player, n_samples[:, None])

    def _weights(self) -> Floats:
        """Of each round's mean in each band, (rounds, 1, bands)."""
        sizes = np.sum(self._counts, axis=(1, 2))
        return np.asarray((sizes / sizes.sum())[:, None, None] * self._widths)

    def _round(self, n_samples: int, priorities: Floats) -> Iterator[Coalitions]:
        counts = _allocate(n_samples, priorities)
        self._counts.append(counts)
        self._gains.append([])
        strata = np.repeat(np.arange(counts.size), counts.ravel())
        for batch in batches(n_samples, 2 * self.n_players):
            players, bands = np.divmod(strata[batch], counts.shape[1])
            positions = self._rng.integers(self._edges[bands], self._edges[bands + 1])
            units = np.arange(len(players))
            ranks = random_ranks(self._rng, len(players), self.n_players)
            # Skipping the player leaves exactly `positions` others ahead of it.
            ahead = ranks < (positions + (ranks[units, players] < positions))[:, None]
            pairs = np.stack([ahead, ahead], axis=1)
            pairs[units, :, players] = False, True
            yield pairs

    def _moments(self) -> tuple[Floats, Floats]:
        """Each round's means, (rounds, p, bands, k), and variances over all, (p, bands, k)."""
        counts = np.array(self._counts).reshape(len(self._counts), -1, 1)
        gains = np.concatenate([batch for round_ in self._gains for batch in round_])
        lengths = counts.ravel()
        starts = np.cumsum(lengths) - lengths
        sums = np.add.reduceat(gains, starts).reshape(*counts.shape[:2], -1)
        centres = np.tile(sums.sum(axis=0) / counts.sum(axis=0), (len(counts), 1))
        squares = np.add.reduceat((gains - centres.repeat(lengths, axis=0)) ** 2, starts)
        variances = squares.reshape(sums.shape).sum(axis=0) / (counts.sum(axis=0) - 1)
        shape = (*self._counts[0].shape, -1)
        return (sums / counts).reshape(len(counts), *shape), variances.reshape(shape)


def _floor(n_samples: int, n_strata: int) -> int:
    return max(int(n_samples * _EVEN_SHARE) // n_strata, 1)


def _allocate(n_samples: int, priorities: Floats) -> Indices:
    """Counts that add up to `n_samples`: an even floor, and the rest in proportion."""
    floor = _floor(n_samples, priorities.size)
    running = np.cumsum(priorities if priorities.any() else np.ones_like(priorities))
    ends = np.rint(running / running[-1] * (n_samples - floor * priorities.size)).astype(np.intp)
    return np.asarray(floor + np.diff(ends, prepend=0).reshape(priorities.shape))
