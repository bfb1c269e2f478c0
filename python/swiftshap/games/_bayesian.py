"""Models a game as a Gaussian process, and spends each evaluation where it tells the most."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from swiftshap.games._coalitions import CoalitionIndex, Coalitions, encode
from swiftshap.games._kernel import jackknife, regress
from swiftshap.games._pairs import PairDesign, PairSampler
from swiftshap.games._posterior import Posterior
from swiftshap.games._prior import Geometry, Prior
from swiftshap.games._sampler import Fit
from swiftshap.games._tuning import tune

#: The prior holds tables of (p / 2)**2 numbers.
MAX_BAYESIAN_PLAYERS = 4000
#: The cost is cubic in the pairs that the process sees, so further pairs only correct it.
_MAX_MODELLED_PAIRS = 2048
_MAX_TUNED_PAIRS = 512
_LEAST_PAIRS = 4
#: The first stage is random, and takes a quarter of the budget within these limits.
_FIRST_STAGE = (16, 256)
_MAX_STAGE = 512
_CANDIDATES_PER_PICK = 4


class BayesianSampler(PairSampler):
    """Works in stages, each as large as all before it, and refits the prior between them."""

    def __init__(self, n_players: int, rng: np.random.Generator) -> None:
        if n_players > MAX_BAYESIAN_PLAYERS:
            raise ValueError(
                f'"bayesian" takes at most {MAX_BAYESIAN_PLAYERS} players, not {n_players}. '
                'Use "antithetic", or group players.'
            )
        super().__init__(n_players, rng)
        self._geometry = Geometry(n_players)
        self._prior: Prior | None = None
        self._model: Posterior | None = None
        self._modelled = CoalitionIndex(n_players)
        #: A random sample of all pairs, on which the model's errors are measured.
        self._audit = PairDesign(n_players, rng)

    @property
    def least_evaluations(self) -> int:
        return 2 * _LEAST_PAIRS

    def _choose(self, n_pairs: int) -> Iterator[Coalitions]:
        n_modelled = min(n_pairs, _MAX_MODELLED_PAIRS)
        while (n_seen := len(self._modelled)) < n_modelled:
            if n_seen:
                picks = self._pick(n_seen, min(n_seen, n_modelled - n_seen, _MAX_STAGE))
            else:
                n_first = min(int(np.clip(-(-n_pairs // 4), *_FIRST_STAGE)), n_pairs)
                picks = PairDesign(self.n_players, self._rng).grow_to(n_first)
            self._modelled.add(encode(picks))
            self._model = None
            yield picks
        # A regression on fewer pairs than players could not measure anything.
        if n_pairs - n_modelled > 2 * self.n_players:
            while n_left := n_pairs - len(self._members):
                added = self._audit.grow_to(len(self._audit.members) + n_left)
                yield added[self._modelled.unseen(encode(added))]

    def _pick(self, n_seen: int, n_picks: int) -> Coalitions:
        n_candidates = _CANDIDATES_PER_PICK * n_picks
        drawn = PairDesign(self.n_players, self._rng).grow_to(n_seen + n_candidates)
        candidates = drawn[self._modelled.unseen(encode(drawn))[:n_candidates]]
        return candidates[self._posterior().most_informative(candidates, n_picks)]

    def _posterior(self) -> Posterior:
        if self._model is None:
            members, surplus = self._members, self._surplus()
            members, surplus = members[: len(self._modelled)], surplus[: len(self._modelled)]
            if self._prior is None or len(members) <= _MAX_TUNED_PAIRS:
                self._prior = tune(self._geometry, members, surplus, self._prior)
            self._model = Posterior(self._prior, members, surplus)
        return self._model

    def _fit_surplus(self) -> Fit:
        model, n_modelled = self._posterior(), len(self._modelled)
        strata = self._members[:n_modelled].sum(axis=1) - 1
        populations = self._audit.populations
        unsampled = 1 - np.bincount(strata, minlength=len(populations)) / populations
        fit = jackknife(model.values, [(*model.leave_one_out(), unsampled[strata])])
        # The posterior is too sure of a prior fitted to the same pairs, and the jackknife is blind
        # to what no pair has shown. The larger of the two covers well.
        fit = replace(fit, variances=np.maximum(fit.variances, model.variances()))
        if len(self._members) == n_modelled:
            return fit
        # The model reproduces the pairs that it has seen, so its error there is zero.
        errors = np.zeros((len(self._audit.members), model.values.shape[1]))
        is_new = self._modelled.find(encode(self._audit.members)) < 0
        errors[is_new] = self._surplus()[n_modelled:] - model.predict(self._members[n_modelled:])
        return _blend(fit, regress(self._audit, errors))


def _blend(model: Fit, correction: Fit) -> Fit:
    """Apply as much of a measured correction as its precision earns, alike for all players."""
    doubt, noise = model.variances.sum(axis=0), correction.variances.sum(axis=0)
    trust = doubt / np.where(doubt > 0, doubt + noise, 1)
    return Fit(
        model.values + trust * correction.values,
        (1 - trust) ** 2 * model.variances + trust**2 * correction.variances,
        model.degrees_of_freedom,
    )
