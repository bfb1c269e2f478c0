"""How often each method's 95% intervals hold the true value."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from benchmarks.games.cases import Case
from swiftshap.games import METHODS, Game, shapley_values

#: XGBoost predicts in float32, so its games match their exact values only this closely.
ROUNDING = 1e-6


def coverage_table(cases: Mapping[str, Case], budgets: list[int], n_seeds: int) -> str:
    """Markdown: a line per method and budget, a column per family."""
    families = list(dict.fromkeys(name.partition("-")[0] for name in cases))
    lines = [f"| Method | Budget | {' | '.join(families)} |", "|---" * (len(families) + 2) + "|"]
    for method in METHODS[2:]:
        for budget in budgets:
            shares: dict[str, list[float]] = defaultdict(list)
            for name, case in cases.items():
                shares[name.partition("-")[0]] += _covered(case, method, budget, n_seeds)
            cells = [f"{np.mean(shares[f]):.0%}" if shares[f] else "" for f in families]
            lines.append(f"| {method} | {budget} | {' | '.join(cells)} |")
    return "\n".join(lines)


def _covered(case: Case, method: str, budget: int, n_seeds: int) -> list[float]:
    game, shares = Game(case.value, len(case.truth)), []
    for seed in range(n_seeds):
        try:
            low, high = shapley_values(game, method, budget=budget, seed=seed).interval(0.95)
        except ValueError:
            return []
        shares.append(
            float(np.mean((low - ROUNDING <= case.truth) & (case.truth <= high + ROUNDING)))
        )
    return shares
