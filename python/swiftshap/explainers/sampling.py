"""Shapley values of any model, from each feature's own samples."""

from __future__ import annotations

from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swiftshap import _checks
from swiftshap.explainers._agnostic import AgnosticExplainer
from swiftshap.explainers._assignment import shares_by_variance
from swiftshap.explainers._goal import Budget, Goal
from swiftshap.explainers._masking import MaskingGame
from swiftshap.explainers._rounds import Method, Plan
from swiftshap.games._sampler import Fit
from swiftshap.games._stratified import StratifiedSampler

_DEFAULT_PER_FEATURE = 2000
#: Background rows add more noise than positions do, so strata are few and well measured.
_PILOT_SAMPLES = 64


class SamplingExplainer(AgnosticExplainer):
    """Samples each feature's effect against random background rows, most where it varies most.

    A coalition of `max_evals` is one mixed row, whatever the size of the background. The default
    is 2,000 per feature. The arguments are those of `AgnosticExplainer`, without a link.
    """

    _takes_link = False

    def shap_values(
        self,
        X: Any,
        nsamples: Budget = "auto",
        *,
        y: ArrayLike | None = None,
        silent: bool = False,
    ) -> NDArray[Any]:
        """Shapley values, shape (n, p[, k]). A sample is two mixed rows."""
        budget = None if nsamples in (None, "auto") else 2 * _checks.count(nsamples, "nsamples") + 2
        values: NDArray[Any] = self(X, y, max_evals=budget, silent=silent).values
        return values

    def _plan(self, n_players: int, goal: Goal) -> Plan:
        least = StratifiedSampler(n_players, np.random.default_rng(0)).least_evaluations
        # Each row has coalitions of its own, which take a byte for each player.
        method = Method(_estimate, least, _DEFAULT_PER_FEATURE * n_players, 1, 1 + n_players // 8)
        return method.plan(n_players, self._stand_ins, goal)


def _estimate(game: MaskingGame, rng: np.random.Generator, budget: int) -> Fit:
    # The allocation adapts to the row, so each has a sampler. Their requests go out together.
    (for_coalitions,) = rng.spawn(1)
    samplers = [
        StratifiedSampler(game.n_players, deepcopy(for_coalitions), _PILOT_SAMPLES)
        for _ in game.rows
    ]
    for requests in zip(*(sampler.ask(budget) for sampler in samplers), strict=True):
        against = game.stand_ins.draw(rng, len(requests[0]))
        answers = np.split(game.worth(np.stack(requests), against), len(samplers), axis=2)
        for sampler, *answer in zip(samplers, answers, game.empty, game.full, strict=True):
            sampler.tell(*answer)
    fits = [sampler.fit() for sampler in samplers]
    values = np.hstack([fit.values for fit in fits])
    variances = np.hstack([fit.variances for fit in fits])
    # Players' errors are independent, so this is the least squares way to make them add up.
    shares = shares_by_variance(variances)
    empty, full = game.ends
    return Fit(values + shares * (full - empty - values.sum(axis=0)), variances * (1 - shares))
