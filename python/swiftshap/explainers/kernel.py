"""Shapley values of any model, by weighted regression on coalitions of its features."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swiftshap import _checks
from swiftshap.explainers._agnostic import AgnosticExplainer
from swiftshap.explainers._goal import ROWS_PER_COALITION, Budget, Goal
from swiftshap.explainers._masking import MaskingGame, StandIns
from swiftshap.explainers._rounds import Method, Plan
from swiftshap.games._kernel import KernelSampler
from swiftshap.games._sampler import Fit

_DEFAULT_BUDGET = 2048
#: Against samples of the background, a regression takes at least this many times the coalitions
#: that determine it.
_STRETCH = 4


class KernelExplainer(AgnosticExplainer):
    """KernelSHAP, on complementary pairs of coalitions spread evenly over sizes.

    Each coalition is evaluated against the whole background if that has at most 100 rows, or if
    there is a link. Otherwise each pair draws 100 rows of its own. `max_evals` is 2,048 plus twice
    the number of features by default. The arguments are those of `AgnosticExplainer`.
    """

    def shap_values(
        self,
        X: Any,
        nsamples: Budget = "auto",
        l1_reg: Any = False,
        *,
        y: ArrayLike | None = None,
        silent: bool = False,
    ) -> NDArray[Any]:
        """Shapley values, shape (n, p[, k]).

        Args:
            nsamples: Coalitions for each row, besides the empty and the full one.
            l1_reg: For shap's sake. Any setting that asks for a selection of features is refused.
        """
        if l1_reg not in (False, None, "auto"):
            raise ValueError(
                f"l1_reg={l1_reg!r} would zero some features and bias the others. Drop it, and "
                "take the strongest features from the result."
            )
        budget = None if nsamples in (None, "auto") else _checks.count(nsamples, "nsamples") + 2
        values: NDArray[Any] = self(X, y, max_evals=budget, silent=silent).values
        return values

    def _plan(self, n_players: int, goal: Goal) -> Plan:
        least, mixes = KernelSampler.least_for(n_players), _mixes_per_coalition(self._stand_ins)
        if self._stand_ins.link is None:
            least = min(least, -(-_STRETCH * least // mixes))
        method = Method(_estimate, least, _DEFAULT_BUDGET + 2 * n_players, mixes, 1)
        return method.plan(n_players, self._stand_ins, goal)


def _mixes_per_coalition(stand_ins: StandIns) -> int:
    # The link of a sample's mean would be biased.
    return len(stand_ins) if stand_ins.link else min(len(stand_ins), ROWS_PER_COALITION)


def _estimate(game: MaskingGame, rng: np.random.Generator, budget: int) -> Fit:
    mixes = _mixes_per_coalition(game.stand_ins)
    least = KernelSampler.least_for(game.n_players)
    if budget < (_STRETCH * least if mixes < len(game.stand_ins) else least):
        # The same calls of the model buy more coalitions, against fewer background rows each.
        budget, mixes = _STRETCH * least, budget * mixes // (_STRETCH * least)
    is_sampled = mixes < len(game.stand_ins)
    sampler = KernelSampler(game.n_players, rng, noisy=is_sampled)
    for pairs in sampler.ask(budget):
        against = game.stand_ins.draw(rng, len(pairs), mixes) if is_sampled else None
        sampler.tell(game.worth(pairs, against), *game.ends)
    return sampler.fit()
