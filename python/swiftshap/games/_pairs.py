"""The sample that regressions use: coalitions with their complements, evenly over sizes."""

from __future__ import annotations

import math
from abc import abstractmethod
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, combinations

import numpy as np

from swiftshap.games._coalitions import (
    CoalitionIndex,
    Coalitions,
    Floats,
    Indices,
    encode,
    random_coalitions,
    with_complements,
)
from swiftshap.games._sampler import Fit, Sampler, batches

_COUNTLESS = 2**62
#: A size is listed, not drawn, once this share of it is wanted: most draws would be repeats.
_LISTED_SHARE = 1 / 3


class PairDesign:
    """A growing sample of pairs. Each is held as its smaller side, whose size is its stratum.

    Attributes:
        members: (pairs, p).
        populations: The number of pairs that exist of each size, from 1 to p // 2.
        counts: The number in the sample.
    """

    def __init__(self, n_players: int, rng: np.random.Generator, repeats: bool = False) -> None:
        self._n_players, self._rng, self._repeats = n_players, rng, repeats
        self._seen = CoalitionIndex(n_players)
        self._sizes = np.arange(1, n_players // 2 + 1)
        # Both sides of an even split have the same size, so it has half as many pairs.
        self._sides = np.where(2 * self._sizes == n_players, 2, 1)
        self.populations = np.full(len(self._sizes), _COUNTLESS)
        for stratum, size in enumerate(self._sizes.tolist()):
            if repeats or (n_coalitions := math.comb(n_players, size)) > _COUNTLESS:
                break
            self.populations[stratum] = n_coalitions // self._sides[stratum]
        self.counts = np.zeros_like(self._sizes)
        self.members = np.empty((0, n_players), np.bool_)

    @property
    def strata(self) -> Indices:
        return np.asarray(self.members.sum(axis=1) - 1)

    @property
    def kernel_weights(self) -> Floats:
        """Each size's Shapley kernel weight, shared among its sampled pairs."""
        masses = 1 / (self._sizes * (self._n_players - self._sizes) * self._sides)
        return np.asarray((masses / self.counts.clip(min=1))[self.strata])

    @property
    def unsampled_shares(self) -> Floats:
        """For each pair, the share of its size that is not in the sample."""
        return np.asarray((1 - self.counts / self.populations)[self.strata])

    def grow_to(self, n_pairs: int) -> Coalitions:
        """Add pairs until there are this many, or no more. Returns the new ones, shuffled."""
        targets = self._allocate(n_pairs)
        needs = targets - self.counts
        if self._repeats:
            added = random_coalitions(self._rng, self._sizes.repeat(needs), self._n_players)
        else:
            is_listed = (targets >= _LISTED_SHARE * self.populations) & (needs > 0)
            listed = [self._pick(int(s), int(needs[s - 1])) for s in self._sizes[is_listed]]
            added = np.concatenate([self.members[:0], *listed, *self._draw(needs * ~is_listed)])
        added = added[self._rng.permutation(len(added))]
        self.counts, self.members = targets, np.concatenate([self.members, added])
        return added

    def _allocate(self, n_pairs: int) -> Indices:
        """Equal counts for all sizes, except that a size cannot give more than it has."""

        def fill(level: int) -> Indices:
            return np.asarray(np.minimum(-(-level // self._sides), self.populations))

        levels = range(2 * n_pairs + 1)
        level = bisect_right(levels, n_pairs, key=lambda n: int(fill(n).sum())) - 1
        counts = fill(level)
        counts[np.flatnonzero(fill(level + 1) > counts)[: n_pairs - counts.sum()]] += 1
        return counts

    def _pick(self, size: int, n_pairs: int) -> Coalitions:
        # Combinations that hold the first player come first, and stand for the even splits.
        n_listed = int(self.populations[size - 1])
        listed = chain.from_iterable(combinations(range(self._n_players), size))
        columns = np.fromiter(listed, np.intp, n_listed * size).reshape(n_listed, size)
        members = np.zeros((n_listed, self._n_players), np.bool_)
        np.put_along_axis(members, self._rng.permutation(columns), True, axis=1)
        return self._keep_unseen(members, n_pairs)

    def _draw(self, needs: Indices) -> Iterator[Coalitions]:
        while needs.any():
            members = random_coalitions(self._rng, self._sizes.repeat(needs), self._n_players)
            members[(2 * members.sum(axis=1) == self._n_players) & ~members[:, 0]] ^= True
            members = self._keep_unseen(members, len(members))
            needs = needs - np.bincount(members.sum(axis=1) - 1, minlength=len(needs))
            yield members

    def _keep_unseen(self, members: Coalitions, limit: int) -> Coalitions:
        keys = encode(members)
        kept = self._seen.unseen(keys)[:limit]
        self._seen.add(keys[kept])
        return members[kept]


class PairSampler(Sampler):
    """Collects the odd part of a game, (v(S) - v(not S)) / 2, which alone decides its values."""

    exhausts_coalitions = True

    def __init__(self, n_players: int, rng: np.random.Generator) -> None:
        super().__init__(n_players, rng)
        #: The smaller side of every pair asked for, in order.
        self._members = np.empty((0, n_players), np.bool_)
        self._odd_parts: list[Floats] = []

    @abstractmethod
    def _choose(self, n_pairs: int) -> Iterator[Coalitions]:
        """Further pairs, up to this many in all. Each lot is answered before the next is taken."""

    @abstractmethod
    def _fit_surplus(self) -> Fit:
        """The values of `_surplus`, which sum to zero."""

    def ask(self, n_evaluations: int) -> Iterator[Coalitions]:
        for chosen in self._choose(n_evaluations // 2):
            self._members = np.concatenate([self._members, chosen])
            for batch in batches(len(chosen), 2 * self.n_players):
                yield with_complements(chosen[batch])

    def tell(self, worth: Floats, empty: Floats, full: Floats) -> None:
        self._odd_parts.append((worth[:, 0] - worth[:, 1]) / 2)
        self._even_split = (full - empty) / self.n_players

    def fit(self) -> Fit:
        fit = self._fit_surplus()
        return replace(fit, values=fit.values + self._even_split)

    def _surplus(self) -> Floats:
        """What an even split of the total leaves of each odd part, (pairs, k)."""
        excess = self._members.sum(axis=1, keepdims=True) - self.n_players / 2
        return np.asarray(np.concatenate(self._odd_parts) - excess * self._even_split)
