"""Error against time for a forest's probabilities, beside shap: `python -m benchmarks.sampling`.

Each case is a binary classifier and 100 background rows. The truth is swiftshap's result at a
budget so large that its own error is under 1/100 of any that is reported; shap's estimates
converge to it too. Errors are mean squares over rows, features and seeds. Times are per row, with
all CPUs on offer, for a built explainer.
"""

import argparse
import json
import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shap

import swiftshap
from benchmarks.cases import MODELS
from benchmarks.libraries import CACHE, Array, XGBoost, load_model
from benchmarks.machine import describe_machine
from benchmarks.tables import TABLES, TARGET, synthetic, with_codes

CASES: dict[str, tuple[Callable[[], Any], str]] = {
    "synthetic12-xgb6": (partial(synthetic, 40_000, 12), "xgb6"),
    "synthetic30-xgb6": (TABLES["synthetic"], "xgb6"),
    "synthetic30-lgb31": (TABLES["synthetic"], "lgb31"),
    "diamonds-lgb31": (TABLES["diamonds"], "lgb31"),
    "flights-xgb10": (TABLES["flights"], "xgb10"),
    "loans-xgb6": (TABLES["loans"], "xgb6"),
}
N_BACKGROUND, N_SCORED, N_TIMED, N_SEEDS = 100, 8, 256, 3
#: Budgets in coalitions, per feature. None is the default.
OUR_BUDGETS, SHAP_BUDGETS, TRUE_BUDGET = (1, 2, None, 16, 64), (4, 16, 64), 8192
OURS, DEFAULT = "swiftshap", "swiftshap, default"
PERMUTATIONS, RESCALED = "shap.PermutationExplainer", "shap.TreeExplainer"


@dataclass(frozen=True)
class Point:
    contender: str
    #: Coalitions per row; None for a method that has no such budget.
    evaluations: int | None
    seconds: float
    error: float


class Problem:
    def __init__(self, name: str, scratch: Path) -> None:
        make_table, model = CASES[name]
        table = with_codes(make_table())
        target = table.pop(TARGET)
        rows = table.to_numpy(np.float32, na_value=np.nan).astype(np.float64, order="C")
        library, parameters = MODELS[model]
        objective = {"objective": "binary:logistic" if library is XGBoost else "binary"}
        scratch.write_bytes(library.train(rows, target > target.median(), parameters | objective))
        self.model = load_model(scratch, int(swiftshap.build_info()["threads"])).model
        self.predict = getattr(self.model, "inplace_predict", self.model.predict)
        self.X, self.background, self.n_features = (
            rows[:N_TIMED],
            rows[-N_BACKGROUND:],
            rows.shape[1],
        )
        self.truth = self.ours(TRUE_BUDGET * self.n_features, N_SEEDS)(self.X[:N_SCORED])

    def ours(self, max_evals: int | None, seed: int) -> Callable[[Array], Array]:
        return swiftshap.TreeExplainer(
            self.model, self.background, "probability", max_evals=max_evals, seed=seed
        ).shap_values

    def permutations(self, max_evals: int, seed: int) -> Callable[[Array], Array]:
        explainer = shap.PermutationExplainer(self.predict, self.background, seed=seed)
        return lambda X: explainer(X, max_evals=max_evals, silent=True).values

    def rescaled(self, seed: int) -> Callable[[Array], Array]:
        explainer = shap.TreeExplainer(self.model, self.background, model_output="probability")
        return lambda X: explainer.shap_values(X, check_additivity=False)

    def measure(self, build: Callable[[int], Callable[[Array], Array]], n_rows: int) -> list[float]:
        """The median seconds per row, and the mean squared error."""
        times, errors = [], []
        for seed in range(N_SEEDS):
            explain = build(seed)
            explain(self.X[:1])
            start = time.perf_counter()
            values = explain(self.X[:n_rows])
            times.append((time.perf_counter() - start) / n_rows)
            errors.append(float(np.mean((values[:N_SCORED] - self.truth) ** 2)))
        return [statistics.median(times), statistics.mean(errors)]

    def points(self) -> Iterator[Point]:
        p = self.n_features
        for multiple in OUR_BUDGETS:
            budget = multiple and multiple * (p + 1)
            found = self.measure(partial(self.ours, budget), N_TIMED)
            yield Point(OURS if budget else DEFAULT, budget or 4 * (p + 1), *found)
        for budget in (multiple * (p + 1) for multiple in SHAP_BUDGETS):
            found = self.measure(partial(self.permutations, budget), N_SCORED)
            yield Point(PERMUTATIONS, budget, *found)
        yield Point(RESCALED, None, *self.measure(self.rescaled, N_TIMED))


def ratio_at_equal_error(peer: Point, points: list[Point]) -> str:
    """Our time is interpolated on log scales. Where all our errors are lower, it is a bound."""
    ours = sorted((p for p in points if p.contender in (OURS, DEFAULT)), key=lambda p: p.error)
    errors, seconds = np.log([(p.error, p.seconds) for p in ours if p.error > 0]).T
    ratio = peer.seconds / np.exp(np.interp(np.log(peer.error), errors, seconds))
    return f"{'>' * (peer.error > ours[-1].error)}{ratio:.0f}"


def line(name: str, n_features: int, points: list[Point]) -> str:
    ratios = [ratio_at_equal_error(p, points) for p in points if p.contender == PERMUTATIONS]
    cells = [name, str(n_features), " / ".join(ratios)]
    for point in points:
        if point.contender in (DEFAULT, RESCALED):
            cells += [f"{1e3 * point.seconds:.3g}", f"{1e6 * point.error:.3g}"]
    return f"| {' | '.join(cells)} |"


def plot(results: dict[str, list[Point]], measure: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.2 * -(-len(results) // 3)), layout="constrained")
    for position, (name, points) in enumerate(results.items(), start=1):
        axes = figure.add_subplot(-(-len(results) // 3), 3, position, xscale="log", yscale="log")
        axes.set(title=name, xlabel=f"{measure} per row", ylabel="mean squared error")
        for names in ((OURS, DEFAULT), (PERMUTATIONS,), (RESCALED,)):
            own = [p for p in points if p.contender in names and getattr(p, measure) and p.error]
            if own:
                x, y = [getattr(p, measure) for p in own], [p.error for p in own]
                axes.plot(x, y, "o-", label=names[0])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.sampling", description=__doc__)
    parser.add_argument("--case", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--output", type=Path, default=CACHE / "sampling")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")

    print(
        "| Case | Features | Times faster than shap's permutations, at the errors of its budgets "
        "| Default, ms | Error x 1e6 | shap.TreeExplainer, ms | Error x 1e6 |\n" + "|---" * 7 + "|"
    )
    results = {}
    for name in options.case:
        problem = Problem(name, options.output / "model")
        results[name] = list(problem.points())
        print(line(name, problem.n_features, results[name]), flush=True)
    record = {name: list(map(asdict, points)) for name, points in results.items()}
    (options.output / "results.json").write_text(json.dumps([describe_machine(), record], indent=1))
    for measure in ("evaluations", "seconds"):
        plot(results, measure, options.output / f"error-by-{measure}.png")
    print(f"\nPlots and figures are in {options.output}.")


if __name__ == "__main__":
    main()
