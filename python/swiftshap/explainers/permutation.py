"""Shapley values of any model, from random orders of its features."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swiftshap import _checks
from swiftshap._explanation import Explanation
from swiftshap.explainers._agnostic import AgnosticExplainer
from swiftshap.explainers._as_trees import as_trees
from swiftshap.explainers._assignment import Assignment, least_units
from swiftshap.explainers._goal import ROWS_PER_COALITION, Goal
from swiftshap.explainers._links import read_link
from swiftshap.explainers._masking import MaskingGame
from swiftshap.explainers._rounds import Method, Plan
from swiftshap.explainers.tree import TreeExplainer
from swiftshap.games._orders import AntitheticSampler
from swiftshap.games._sampler import Fit

_DEFAULT_BUDGET = 500


class PermutationExplainer(AgnosticExplainer):
    """Walks from a background row to the explained one in a random order, and in its reverse.

    Every background row gets orders of its own. A coalition of `max_evals` pays for one mixed row
    per background row, up to 100. The default is 500, or two pairs of orders per background row if
    that is more. The arguments are those of `AgnosticExplainer`, without a link.

    A model that `TreeExplainer` can read is never called: the engine follows the orders through
    its trees, or gives exact values if the output is their sum. So it is for that model's own
    `predict`, `predict_proba` and `decision_function`.
    """

    _takes_link = False

    def __new__(cls, *arguments: Any, **options: Any) -> PermutationExplainer:
        given = inspect.signature(AgnosticExplainer).bind_partial(*arguments, **options).arguments
        tables = [given.pop(name, None) for name in ("data", "masker")]
        tables = [table for table in tables if table is not None]
        if cls is not PermutationExplainer or len(tables) != 1 or read_link(given.get("link")):
            return super().__new__(cls)
        if trees := as_trees(given.pop("model", None), tables[0], given):
            explainer = object.__new__(_OnTrees)
            explainer.adopt(trees)
            return explainer
        return super().__new__(cls)

    def shap_values(
        self,
        X: Any,
        npermutations: int = 10,
        *,
        y: ArrayLike | None = None,
        silent: bool = False,
    ) -> NDArray[Any]:
        """Shapley values, shape (n, p[, k]), from this many pairs of orders per background row."""
        budget = self._budget_for(_checks.count(npermutations, "npermutations"))
        values: NDArray[Any] = self(X, y, max_evals=budget, silent=silent).values
        return values

    def _budget_for(self, n_pairs: int) -> int:
        p = self._players.count
        return max(n_pairs * (2 * p + 1), self._method(p).least + 2)

    def _plan(self, n_players: int, goal: Goal) -> Plan:
        return self._method(n_players).plan(n_players, self._stand_ins, goal)

    def _method(self, n_players: int) -> Method:
        mixes = min(len(self._stand_ins), ROWS_PER_COALITION)
        least = -(-least_units(self._stand_ins) * 2 * max(n_players - 1, 1) // mixes)
        return Method(_estimate, least, max(_DEFAULT_BUDGET, 4 * n_players), mixes, mixes)


class _OnTrees(PermutationExplainer):
    """Hands its calls to a tree explainer, which `PermutationExplainer.__new__` has built."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        pass

    def adopt(self, trees: TreeExplainer) -> None:
        self._trees, self.expected_value = trees, trees.expected_value

    def __call__(self, X: Any, y: ArrayLike | None = None, **options: Any) -> Explanation:
        return self._trees(X, y, **options)

    def _budget_for(self, n_pairs: int) -> int:
        return n_pairs * 2 * (self._trees.n_players + 1)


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
