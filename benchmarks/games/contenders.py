"""Each estimator behind one call: value function, players, budget and seed, to values."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.games.cases import Floats, Value

Contender = Callable[[Value, int, int, int], Floats]


def _swiftshap(method: str, value: Value, n_players: int, budget: int, seed: int) -> Floats:
    from swiftshap.games import Game, shapley_values

    return shapley_values(Game(value, n_players), method, budget=budget, seed=seed).values


def _shap(name: str, value: Value, n_players: int, budget: int, seed: int) -> Floats:
    """shap explains a row of ones against a row of zeros, so its model is the game itself."""
    import shap

    def model(rows: Floats) -> Floats:
        return value(rows > 0.5)

    row, background = np.ones((1, n_players)), np.zeros((1, n_players))
    np.random.seed(seed)  # noqa: NPY002 - shap draws from the global generator.
    if name == "permutation":
        values = shap.PermutationExplainer(model, background)(row, max_evals=budget).values
    elif name == "kernel":
        # Its default keeps ten features and zeroes the rest, which is far less accurate.
        explainer = shap.KernelExplainer(model, background)
        values = explainer.shap_values(row, nsamples=budget - 2, l1_reg=False, silent=True)
    else:
        explainer = shap.SamplingExplainer(model, background)
        values = explainer.shap_values(row, nsamples=budget // 2, silent=True)
    return np.asarray(values[0])


def _shapiq(
    name: str, options: dict[str, Any], value: Value, n_players: int, budget: int, seed: int
) -> Floats:
    from shapiq import approximator

    def game(coalitions: Any) -> Floats:
        return value(np.atleast_2d(coalitions).astype(bool))

    estimator = getattr(approximator, name)(n=n_players, random_state=seed, **options)
    result = estimator.approximate(budget, game)
    return np.array([result[(player,)] for player in range(n_players)])


def _polyshap(value: Value, n_players: int, budget: int, seed: int) -> Floats:
    """With pairs, order 2 equals KernelSHAP, so order 3 is the first that adds anything."""
    if sum(math.comb(n_players, order) for order in range(4)) > budget:
        raise ValueError("The budget is smaller than the number of terms.")
    return _shapiq("PolySHAP", {"max_order": 3, **_PAIRED}, value, n_players, budget, seed)


_PAIRED, _UNPAIRED = {"pairing_trick": True}, {"pairing_trick": False}
_VALUES = {"max_order": 1, "index": "SV"}
_SHAPIQ_OPTIONS: dict[str, dict[str, Any]] = {
    "OddSHAP": {},
    "RegressionMSR": {"index": "SV", **_PAIRED},
    "ProxySHAP": _VALUES | _PAIRED,
    "ProxySPEX": _VALUES | {"hpo": False},
    "LeverageSHAP": _PAIRED,
    "KernelSHAP": _PAIRED,
    "UnbiasedKernelSHAP": _PAIRED,
    "SVARM": _PAIRED,
    "PermutationSamplingSV": _PAIRED,
    "StratifiedSamplingSV": {},
    "OwenSamplingSV": {},
}
_METHODS = (
    *("auto", "kernel", "unbiased_kernel", "permutation", "antithetic"),
    *("ergodic", "stratified", "multilinear"),
)

OURS: dict[str, Contender] = {method: partial(_swiftshap, method) for method in _METHODS}
PEERS: dict[str, Contender] = {
    **{f"shap {name}": partial(_shap, name) for name in ("permutation", "kernel", "sampling")},
    **{f"shapiq {name}": partial(_shapiq, name, o) for name, o in _SHAPIQ_OPTIONS.items()},
    # Without pairs, the proxy models do better on some games.
    **{
        f"shapiq {name}, unpaired": partial(_shapiq, name, _SHAPIQ_OPTIONS[name] | _UNPAIRED)
        for name in ("RegressionMSR", "ProxySHAP")
    },
    "shapiq PolySHAP": _polyshap,
}
CONTENDERS = OURS | PEERS
