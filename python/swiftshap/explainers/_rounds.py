"""Solves masking games: by enumeration if the budget allows, and otherwise in rounds of samples."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from swiftshap.explainers._goal import TOLERANCE_MULTIPLE, Goal, is_time_to_enumerate
from swiftshap.explainers._masking import MaskingGame, StandIns
from swiftshap.games._coalitions import Floats, Indices, decode
from swiftshap.games._exact import shapley_from_table
from swiftshap.games._game import MAX_EXACT_PLAYERS
from swiftshap.games._sampler import Fit, batches

#: Rows are solved in blocks that hold about this many numbers, and call for this many mixed rows.
_BLOCK_NUMBERS, _BLOCK_MIXES = 2**20, 2**20
#: A larger budget is spent in several rounds, so that one row's samples fit in memory.
_ROUND_NUMBERS = 2**22
#: Some 10**10 mixed rows for one explained row. A larger budget counts as this many rounds.
_MAX_ROUNDS = 4096


@dataclass(frozen=True)
class Solution:
    """Values and their variances, each (rows, p, k)."""

    values: Floats
    variances: Floats
    is_exact: bool


@dataclass(frozen=True)
class Round:
    """One independent estimate. Counts are for one explained row."""

    #: Takes a game, and a generator that is the same for all rows. None enumerates.
    estimate: Callable[[MaskingGame, np.random.Generator], Fit] | None
    n_coalitions: int
    n_mixes: int
    #: The numbers held at once, for each output.
    n_numbers: int

    def blocks(self, rows: Indices, n_outputs: int) -> Iterator[Indices]:
        step = max(
            min(_BLOCK_NUMBERS // (self.n_numbers * n_outputs), _BLOCK_MIXES // self.n_mixes), 1
        )
        return (rows[start : start + step] for start in range(0, len(rows), step))


def enumeration(n_players: int, stand_ins: StandIns) -> Round:
    size = 2**n_players
    return Round(None, size, size * len(stand_ins), size)


@dataclass(frozen=True)
class Method:
    """A way to sample games of some number of players. Budgets are in coalitions."""

    #: Takes a game, a generator and a budget that leaves out the empty and the full coalition.
    estimate: Callable[[MaskingGame, np.random.Generator, int], Fit]
    least: int
    default: int
    mixes_per_coalition: int
    numbers_per_coalition: int

    def plan(self, n_players: int, stand_ins: StandIns, goal: Goal) -> Plan:
        default = max(self.default, 2 * self.least)
        limit = goal.max_evals or default * (TOLERANCE_MULTIPLE if goal.tolerance else 1)
        exact_cost = math.inf
        if n_players <= MAX_EXACT_PLAYERS:
            exact_cost = -(-(2**n_players - 2) * len(stand_ins) // self.mixes_per_coalition)
        if limit - 2 < (needed := min(self.least, exact_cost)):
            raise ValueError(
                f"max_evals is {limit}, but {n_players} features need at least {needed + 2} "
                "with this background."
            )
        largest = max(_ROUND_NUMBERS // self.numbers_per_coalition, self.least)
        rounds: list[Round] = []
        spent, left = 0, limit - 2
        while True:
            # With a tolerance, each round doubles the total, and rows drop out when they meet it.
            wanted = min(max(spent, default // 2), left) if goal.tolerance else left
            if is_time_to_enumerate(exact_cost, wanted, left):
                return Plan([*rounds, enumeration(n_players, stand_ins)], goal)
            if (size := min(wanted, largest)) < self.least:
                return Plan(rounds, goal)
            rounds.append(self._round(size))
            spent, left = spent + size, left - size
            if len(rounds) > _MAX_ROUNDS:
                return Plan(rounds, goal)

    def _round(self, size: int) -> Round:
        return Round(
            lambda game, rng: self.estimate(game, rng, size),
            size,
            size * self.mixes_per_coalition,
            size * self.numbers_per_coalition,
        )


@dataclass(frozen=True)
class Plan:
    """Rounds that depend on no row, so that a row's result does not depend on its batch."""

    rounds: list[Round]
    goal: Goal

    def blocks(self, rows: Indices, n_outputs: int) -> Iterator[Indices]:
        return self.rounds[0].blocks(rows, n_outputs)

    def solve(self, game: MaskingGame, seed: int) -> Solution:
        n_rows, k = game.full.shape
        values, variances = np.zeros((2, n_rows, game.n_players, k))
        is_exact = np.zeros(n_rows, np.bool_)
        unfinished, spent = np.arange(n_rows), 0
        for number, round_ in enumerate(self.rounds):
            spent += round_.n_coalitions
            share = 1.0 if round_.estimate is None else round_.n_coalitions / spent
            for block in round_.blocks(unfinished, k):
                part, rng = game.restricted_to(block), np.random.default_rng([seed, number])
                fit = _enumerate(part) if round_.estimate is None else round_.estimate(part, rng)
                shape = game.n_players, len(block), k
                values[block] *= 1 - share
                values[block] += share * fit.values.reshape(shape).swapaxes(0, 1)
                variances[block] *= (1 - share) ** 2
                variances[block] += share**2 * fit.variances.reshape(shape).swapaxes(0, 1)
                is_exact[block] = round_.estimate is None
            if self.goal.tolerance is not None:
                unfinished = unfinished[self.goal.is_unmet(variances[unfinished])]
        return Solution(values, variances, bool(is_exact.all()))


def _enumerate(game: MaskingGame) -> Fit:
    p = game.n_players
    table = np.empty((2**p, game.full.size))
    table[0], table[-1] = game.ends
    for batch in batches(2**p - 2, p):
        codes = np.arange(batch.start, batch.stop) + 1
        table[codes] = game.worth(decode(codes, p)[None])[0]
    values = shapley_from_table(table)
    return Fit(values, np.zeros_like(values))
