"""The entry point: picks a method by name and runs it."""

from __future__ import annotations

import math

import numpy as np

from swiftshap import _checks
from swiftshap.games._bayesian import MAX_BAYESIAN_PLAYERS, BayesianSampler
from swiftshap.games._estimate import Estimate
from swiftshap.games._exact import shapley_from_table
from swiftshap.games._game import MAX_EXACT_PLAYERS, Game, check_game
from swiftshap.games._kernel import KernelSampler
from swiftshap.games._means import MultilinearSampler, UnbiasedKernelSampler
from swiftshap.games._orders import AntitheticSampler, ErgodicSampler, PermutationSampler
from swiftshap.games._run import Goal, sample
from swiftshap.games._sampler import Sampler
from swiftshap.games._stratified import StratifiedSampler

_SAMPLERS: dict[str, type[Sampler]] = {
    "permutation": PermutationSampler,
    "antithetic": AntitheticSampler,
    "ergodic": ErgodicSampler,
    "stratified": StratifiedSampler,
    "multilinear": MultilinearSampler,
    "kernel": KernelSampler,
    "unbiased_kernel": UnbiasedKernelSampler,
    "bayesian": BayesianSampler,
}
METHODS = ("auto", "exact", *_SAMPLERS)

#: The Gaussian process sees about two thousand pairs, which tell it little about more players
#: than this. Orders are then preferred, if the budget buys enough of them.
_MANY_PLAYERS = 1000
_LEAST_ORDERS = 16


def shapley_values(
    game: Game,
    method: str = "auto",
    *,
    budget: int | None = None,
    tolerance: float | None = None,
    seed: int = 0,
) -> Estimate:
    """The Shapley value of each player, exactly or with standard errors.

    Args:
        method: "exact", "permutation", "antithetic", "ergodic", "stratified", "multilinear",
            "kernel", "unbiased_kernel" or "bayesian". "auto" enumerates if the budget allows,
            and is otherwise "bayesian" up to 1,000 players.
        budget: The most coalitions to evaluate, the empty and the full one included. By default
            2,048, or more for many players; with a tolerance, 262,144.
        tolerance: Stop once no standard error is larger than this.
        seed: The same seed gives the same result, whatever the game already remembers.

    Raises:
        ValueError: The budget is too small for the method, "exact" has too many players, or the
            value function returned something other than finite numbers of the right shape.
    """
    p = check_game(game).n_players
    goal = Goal(budget, tolerance)
    rng = np.random.default_rng(_checks.count(seed, "seed", least=0))
    if method not in METHODS:
        raise ValueError(f"method must be one of {METHODS}, not {method!r}.")
    if method == "auto":
        method = _choose(p, budget)
    if method != "exact" and p > 1:
        sampler = _SAMPLERS[method](p, rng)
        exact_cost = 2**p if sampler.exhausts_coalitions else math.inf
        estimate = sample(game, game.players, method, sampler, goal, exact_cost)
        if estimate is not None:
            return estimate
    if budget is not None and budget < 2**p and p <= MAX_EXACT_PLAYERS:
        raise ValueError(
            f'A budget of {budget} is too small: "exact" needs {2**p} evaluations for {p} players.'
        )
    table = game.table()
    return Estimate(shapley_from_table(table), None, len(table), game.players, "exact")


def _choose(n_players: int, budget: int | None) -> str:
    """The Bayesian method turns to enumeration by itself once the budget allows."""
    if n_players <= _MANY_PLAYERS:
        return "bayesian"
    if budget is None or budget >= _LEAST_ORDERS * n_players:
        return "antithetic"
    return "bayesian" if n_players <= MAX_BAYESIAN_PLAYERS else "unbiased_kernel"
