"""Time the explainers of any model beside shap's: `python -m benchmarks.games.explainers`.

Both get the same network, background and budget. Times are CPU milliseconds per explained row on
one thread, the least of three runs. Overhead is the part spent outside the model.
"""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import shap
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped, unused-ignore]

import swiftshap
from benchmarks.games.cases import Floats

N_ROWS, N_BACKGROUND, N_UNITS = 8, 100, 16
#: Each explainer's number of features, and its call in both libraries.
CALLS: dict[str, tuple[int, Callable[[Any, Any], Any]]] = {
    "Exact": (8, lambda explainer, X: explainer(X, silent=True).values),
    "Permutation": (30, lambda explainer, X: explainer(X, max_evals=500, silent=True).values),
    "Kernel": (30, lambda explainer, X: explainer.shap_values(X, l1_reg=False, silent=True)),
    "Sampling": (30, lambda explainer, X: explainer.shap_values(X, nsamples=30_000, silent=True)),
}


class Network:
    """One layer of cosines, which is cheap, and whose Shapley values have a closed form."""

    def __init__(self, n_features: int) -> None:
        rng = np.random.default_rng(0)
        self._slopes = rng.normal(size=(n_features, N_UNITS)) / np.sqrt(n_features)
        self.seconds = 0.0

    def __call__(self, table: Any) -> Floats:
        start = time.process_time()
        outputs: Floats = np.cos(np.asarray(table) @ self._slopes).sum(axis=1)
        self.seconds += time.process_time() - start
        return outputs

    def exact_values(self, X: Floats, background: Floats) -> Floats:
        """Integrates the multilinear extension, which is a product over the features."""
        own, other = (np.exp(1j * r[..., None] * self._slopes) for r in (X[:, None], background))
        values = np.zeros(X.shape)
        for node, weight in zip(*np.polynomial.legendre.leggauss(X.shape[1]), strict=True):
            factors = other + (node + 1) / 2 * (own - other)
            slopes = factors.prod(axis=2, keepdims=True) / factors * (own - other)
            values += weight / 2 * slopes.real.sum(axis=3).mean(axis=1)
        return values


def measure(name: str, library: Any, container: Callable[[Floats], Any]) -> list[str]:
    n_features, call = CALLS[name]
    rows = np.random.default_rng(1).normal(size=(N_ROWS + N_BACKGROUND, n_features))
    X, background, model = rows[:N_ROWS], rows[N_ROWS:], Network(n_features)
    explainer = getattr(library, f"{name}Explainer")(model, container(background))
    np.random.seed(0)  # noqa: NPY002 - shap draws from the global generator.
    runs = []
    for _ in range(3):
        model.seconds, start = 0.0, time.process_time()
        values = call(explainer, container(X))
        seconds = time.process_time() - start
        runs.append((seconds, seconds - model.seconds))
    truth = model.exact_values(X, background)
    error = ((values - truth) ** 2).sum() / (truth**2).sum()
    return [*(f"{1e3 * seconds / N_ROWS:.1f}" for seconds in min(runs)), f"{1e4 * error:.2f}"]


def main() -> None:
    def frame(rows: Floats) -> Any:
        return pd.DataFrame(rows).add_prefix("x")

    print("| Explainer | Input | shap, ms | Overhead | Error x 1e4 | Ours, ms | Overhead | Error |")
    print("|---" * 8 + "|")
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for name in CALLS:
            for kind, container in (("array", np.array), ("frame", frame)):
                cells = [*measure(name, shap, container), *measure(name, swiftshap, container)]
                print(f"| {name} | {kind} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
