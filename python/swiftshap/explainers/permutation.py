"""Shapley values of any model, from random orders of its features."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swiftshap.explainers._agnostic import AgnosticExplainer
from swiftshap.explainers._assignment import Assignment, least_units
from swiftshap.explainers._masking import MaskingGame
from swiftshap.explainers._rounds import ROWS_PER_COALITION, Goal, Method, Plan
from swiftshap.games import _checks
from swiftshap.games._orders import AntitheticSampler
from swiftshap.games._sampler import Fit

_DEFAULT_BUDGET = 500


class PermutationExplainer(AgnosticExplainer):
    """Walks from a background row to the explained one in a random order, and in its reverse.

    Every background row gets orders of its own. A coalition of `max_evals` pays for one mixed row
    per background row, up to 100. The default is 500, or two pairs of orders per background row if
    that is more. The arguments are those of `AgnosticExplainer`, without a link.
    """

    _takes_link = False

    def shap_values(
        self,
        X: Any,
        npermutations: int = 10,
        *,
        y: ArrayLike | None = None,
        silent: bool = False,
    ) -> NDArray[Any]:
        """Shapley values, shape (n, p[, k]), from this many pairs of orders per background row."""
        p = self._players.count
        budget = _checks.count(npermutations, "npermutations") * (2 * p + 1)
        budget = max(budget, self._method(p).least + 2)
        values: NDArray[Any] = self(X, y, max_evals=budget, silent=silent).values
        return values

    def _plan(self, n_players: int, goal: Goal) -> Plan:
        return self._method(n_players).plan(n_players, self._stand_ins, goal)

    def _method(self, n_players: int) -> Method:
        mixes = min(len(self._stand_ins), ROWS_PER_COALITION)
        least = -(-least_units(self._stand_ins) * 2 * max(n_players - 1, 1) // mixes)
        return Method(_estimate, least, max(_DEFAULT_BUDGET, 4 * n_players), mixes, mixes)


def _estimate(game: MaskingGame, rng: np.random.Generator, budget: int) -> Fit:
    sampler = AntitheticSampler(game.n_players, rng)
    n_mixes = budget * min(len(game.stand_ins), ROWS_PER_COALITION)
    assignment = Assignment(game.stand_ins, n_mixes // sampler.unit_cost, rng)
    empty, full = game.ends
    done = 0
    for coalitions in sampler.ask(n_mixes):
        against = assignment.row_of_unit[done : done + len(coalitions)]
        sampler.tell(game.worth(coalitions, against[:, None]), game.empty_against(against), full)
        done += len(coalitions)
    return assignment.combine(sampler.samples, full - empty)
