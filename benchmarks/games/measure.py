"""Runs every contender on one game and budget."""

import time
import warnings
from dataclasses import dataclass

import numpy as np

from benchmarks.games.cases import Case, Coalitions, Floats
from benchmarks.games.contenders import CONTENDERS, PEERS

#: A peer this many times worse than the best one on the first seed gets no more seeds.
HOPELESS = 8.0


@dataclass(frozen=True)
class Result:
    """Means over seeds."""

    game: str
    budget: int
    contender: str
    error: float
    evaluations: float
    seconds: float
    overhead: float


class _Meter:
    """A value function that counts its coalitions and its time."""

    def __init__(self, case: Case) -> None:
        self._value = case.value
        self.evaluations, self.seconds = 0, 0.0

    def __call__(self, coalitions: Coalitions) -> Floats:
        start = time.process_time()
        worth = self._value(coalitions)
        self.seconds += time.process_time() - start
        self.evaluations += len(coalitions)
        return worth


def run_once(contender: str, case: Case, budget: int, seed: int) -> list[float] | None:
    """The numbers of a `Result`, or None if the contender cannot work with this budget."""
    meter, start = _Meter(case), time.process_time()
    try:
        with warnings.catch_warnings(action="ignore"):
            values = CONTENDERS[contender](meter, len(case.truth), budget, seed)
    except ValueError:
        return None
    seconds = time.process_time() - start
    error = float(((values - case.truth) ** 2).sum() / (case.truth**2).sum())
    if not np.isfinite(error):
        return None
    return [error, meter.evaluations, seconds, seconds - meter.seconds]


def compare(game: str, case: Case, budget: int, n_seeds: int) -> list[Result]:
    first = {name: run for name in CONTENDERS if (run := run_once(name, case, budget, 0))}
    best = min(run[0] for name, run in first.items() if name in PEERS)
    results = []
    for name, run in first.items():
        seeds = range(1, 1 if name in PEERS and run[0] > HOPELESS * best else n_seeds)
        runs = [run, *filter(None, (run_once(name, case, budget, seed) for seed in seeds))]
        results.append(Result(game, budget, name, *np.mean(runs, axis=0).tolist()))
    return results
