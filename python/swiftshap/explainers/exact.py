"""Exact Shapley values of any model with few features."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike, NDArray

from swiftshap.explainers._agnostic import AgnosticExplainer
from swiftshap.explainers._goal import Budget, Goal
from swiftshap.explainers._rounds import Plan, enumeration
from swiftshap.games._game import MAX_EXACT_PLAYERS

_DEFAULT_LIMIT = 100_000


class ExactExplainer(AgnosticExplainer):
    """Evaluates all 2**p coalitions against the whole background.

    `max_evals` only guards against long runs: more coalitions than that, 100,000 by default, are
    refused. The arguments are those of `AgnosticExplainer`.
    """

    def shap_values(
        self, X: Any, y: ArrayLike | None = None, *, max_evals: Budget = None, silent: bool = False
    ) -> NDArray[Any]:
        """Shapley values, shape (n, p[, k])."""
        values: NDArray[Any] = self(X, y, max_evals=max_evals, silent=silent).values
        return values

    def _plan(self, n_players: int, goal: Goal) -> Plan:
        limit = min(goal.max_evals or _DEFAULT_LIMIT, 2**MAX_EXACT_PLAYERS)
        if 2**n_players > limit:
            remedy = "Raise max_evals, group" if n_players <= MAX_EXACT_PLAYERS else "Group"
            raise ValueError(
                f"Exact values of {n_players} features take 2**{n_players} coalitions, and the "
                f"limit is {limit:,}. {remedy} features, or use PermutationExplainer."
            )
        return Plan([enumeration(n_players, self._stand_ins)], goal)
