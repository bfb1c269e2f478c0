"""Shapley values of a link or a loss of a forest's output, from the engine's sampler."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swiftshap import _core
from swiftshap._data import Rows
from swiftshap._data.rows import CHUNK_VALUES, Matrix
from swiftshap._forest import Forest
from swiftshap._progress import Progress
from swiftshap.explainers._assignment import shares_by_variance
from swiftshap.explainers._chains import ChainMaker, Chains, Floats
from swiftshap.explainers._exact import ExactTrees, Settings
from swiftshap.explainers._goal import (
    ROWS_PER_COALITION,
    TOLERANCE_MULTIPLE,
    Goal,
    is_time_to_enumerate,
)
from swiftshap.explainers._results import USE_BATCHES, zeros
from swiftshap.explainers._tree_outputs import every_label, make_output, read_labels, transformed
from swiftshap.games._game import MAX_EXACT_PLAYERS
from swiftshap.games._student import widening

#: By default, each background row gets a quad of chains, within these totals. With fewer than
#: the first, standard errors are too unsure themselves.
_FEWEST_QUADS, _MOST_QUADS = 64, 256
#: The engine follows this many at once, so fewer would save nothing.
_QUADS_AT_ONCE = 16
_ROWS_AT_ONCE = 512
#: The engine's sums: those of the values and of the control, three for their (co)variances, and
#: one for how concentrated those are. Each is of this power of the samples' weights.
_POWERS = np.array([1, 1, 2, 2, 2, 4])
_N_MOMENTS = len(_POWERS)


class Explained(NamedTuple):
    values: NDArray[Any]
    base_values: Floats
    standard_errors: NDArray[Any] | None


@dataclass(frozen=True)
class _Cases:
    """Some rows, with each one's shift of the raw outputs and its labels."""

    matrix: Matrix
    shifts: Floats
    labels: Floats | None

    def __getitem__(self, chosen: NDArray[np.intp]) -> _Cases:
        labels = None if self.labels is None else self.labels[chosen]
        return _Cases(self.matrix[chosen], self.shifts[chosen], labels)


class SampledTrees:
    """One forest and one transform of its output. Every result keeps its output axis.

    Attributes:
        expected: The mean result over the background; for a loss, one for each true class.
    """

    def __init__(
        self, forest: Forest, exact: ExactTrees, settings: Settings, transform: str, seed: int
    ) -> None:
        background = settings.background
        if background is None or exact.background is None or settings.only_covers:
            raise ValueError(
                "This model_output is not a sum of the trees, so its Shapley values need "
                'background rows. Pass data, with feature_perturbation="interventional".'
            )
        self._forest, self._exact, self._settings, self._seed = forest, exact, settings, seed
        self._is_loss = transform.endswith("_loss")
        self._output = make_output(transform, forest)
        self._sampler = _core.Sampler(exact.background, settings.players.of_feature, self._output)
        self._used = self._sampler.players()
        self.n_results = self._output.n_results()
        m = background.rows.n_rows
        self._weights = np.full(m, 1 / m) if background.weights is None else background.weights / m
        self._raw = np.ascontiguousarray(exact.predict(background.rows).T)
        scales = np.ones(m)
        if transform == "exp":  # Chains then vary in proportion to the predictions at their ends.
            relative = np.exp(self._raw.max(axis=0) - self._raw.max())
            scales = relative + self._weights @ relative + np.finfo(float).tiny
        self._chains = ChainMaker(len(self._used), self._weights, self._raw, scales)
        labels = every_label(forest) if self._is_loss else None
        no_shifts = np.zeros((1 if labels is None else len(labels), forest.n_outputs))
        means = self._means(no_shifts, labels)
        self.expected = means if self._is_loss else means[0]

    def predict(self, rows: Rows, shifts: Floats | float, y: ArrayLike | None) -> Floats:
        return self._transformed(self._exact.predict(rows) + shifts, self._labels(rows, y))

    def explain(
        self, rows: Rows, shifts: Floats | float, y: ArrayLike | None, goal: Goal
    ) -> Explained:
        n, players = rows.n_rows, self._settings.players
        labels = self._labels(rows, y)
        shape = (n, players.count, self.n_results)
        values, errors = (zeros(shape, self._settings.dtype, USE_BATCHES) for _ in range(2))
        base_values = np.empty((n, self.n_results))
        all_shifts = np.broadcast_to(shifts, (n, self._forest.n_outputs))
        positions = players.positions(rows)
        places = self._used if positions is None else positions[self._used]
        widest = max(_N_MOMENTS * players.count * self._forest.n_outputs, self._forest.n_features)
        step = min(CHUNK_VALUES // widest or 1, _ROWS_AT_ONCE)
        is_exact, n_unmet, progress = True, 0, Progress(n, rows.silent)
        try:
            for start in range(0, n, step):
                some = slice(start, min(start + step, n))
                progress.start_batch(some.stop - start)
                cases = _Cases(
                    rows.take(start, some.stop),
                    np.ascontiguousarray(all_shifts[some]),
                    None if labels is None else labels[some],
                )
                base_values[some] = self._base_values(cases)
                if places.size:
                    found, variances = self._solve(rows, cases, places, base_values[some], goal)
                    values[some, places] = found
                    if variances is not None:
                        errors[some, places], is_exact = np.sqrt(variances), False
                        n_unmet += int(goal.is_unmet(variances).sum())
        finally:
            progress.close()
        goal.warn_if_cut_short(n_unmet, stacklevel=4)
        return Explained(values, base_values, None if is_exact else errors)

    def _solve(
        self, rows: Rows, cases: _Cases, places: NDArray[np.int32], base_values: Floats, goal: Goal
    ) -> tuple[Floats, Floats | None]:
        """The used players' values, and their variances unless all are exact."""
        piece = rows.with_numbers(cases.matrix)
        piece.silent = True
        totals = self._transformed(self._exact.predict(piece) + cases.shifts, cases.labels)
        totals -= base_values
        shape = (piece.n_rows, len(places), self.n_results)
        values, variances = np.zeros((2, *shape))
        moments = np.zeros((piece.n_rows, _N_MOMENTS, *shape[1:]))
        unfinished, spent, is_partial = np.arange(piece.n_rows), 0, False
        for number, n_quads in enumerate(self._rounds(goal)):
            if n_quads is None:
                sums = self._moments(rows, cases[unfinished], self._chains.exhaustive())
                values[unfinished], variances[unfinished] = sums[:, 0], 0
                if len(unfinished) == piece.n_rows:
                    return values, None
                break
            if number == 0:
                control = self._control(piece, cases.labels)[:, places]
            spent += n_quads
            is_partial |= not self._chains.covers_all(n_quads)
            chains = self._chains.random(n_quads, np.random.default_rng([self._seed, number]))
            share, powers = n_quads / spent, _POWERS[:, None, None]
            moments[unfinished] *= (1 - share) ** powers
            moments[unfinished] += share**powers * self._moments(rows, cases[unfinished], chains)
            found = _estimate(moments[unfinished], control[unfinished])
            if is_partial:
                found = _spread_remainder(*found, totals[unfinished])
            values[unfinished], variances[unfinished] = found
            if goal.tolerance is not None:
                unfinished = unfinished[goal.is_unmet(variances[unfinished])]
                if not unfinished.size:
                    break
        return values, variances

    def _rounds(self, goal: Goal) -> Iterator[int | None]:
        """The quads of each round, or None for enumeration. They do not depend on the rows."""
        p, m = len(self._used), self._chains.n_rows
        each = self._chains.n_quads_for_all
        default = min(each * math.ceil(_FEWEST_QUADS / each), _MOST_QUADS)
        left: float = default * (TOLERANCE_MULTIPLE if goal.tolerance else 1)
        mixes_per_quad = 4 * (p + 1)
        if goal.max_evals is not None:
            left = max(goal.max_evals * min(m, ROWS_PER_COALITION) / mixes_per_quad, _QUADS_AT_ONCE)
        exact_cost = 2**p * m / mixes_per_quad if p <= MAX_EXACT_PLAYERS else math.inf
        spent = 0
        while left >= _QUADS_AT_ONCE:
            wanted = int(min(max(spent, default), left) if goal.tolerance else left)
            if is_time_to_enumerate(exact_cost, wanted, left):
                yield None
                return
            yield wanted
            spent, left = spent + wanted, left - wanted
            if not goal.tolerance or left < m <= spent:
                return

    def _moments(self, rows: Rows, cases: _Cases, pieces: Iterator[Chains]) -> Floats:
        shape = (len(cases.matrix), _N_MOMENTS, len(self._used), self.n_results)
        total, part = np.zeros(shape), np.zeros(shape)
        for chains in pieces:
            self._sampler.moments(
                cases.matrix,
                rows.columns,
                cases.shifts,
                cases.labels,
                chains,
                part,
                self._settings.n_threads,
            )
            total += _finite(part)
        return total

    def _control(self, piece: Rows, labels: Floats | None) -> NDArray[Any]:
        """The exact values of the raw output that each result follows most closely."""
        raw = self._exact.values(piece, check=True)
        if labels is None or self.n_results == self._forest.n_outputs:
            return raw
        return np.take_along_axis(raw, labels.argmax(axis=1)[:, None, None], axis=2)

    def _base_values(self, cases: _Cases) -> Floats:
        """Background rows take the explained row's offset and label, which most rows share."""
        if cases.labels is None and not cases.shifts.any():
            return self.expected
        terms = cases.shifts if cases.labels is None else np.hstack((cases.shifts, cases.labels))
        _, first, inverse = np.unique(terms, axis=0, return_index=True, return_inverse=True)
        distinct = cases[first]
        means = self._means(distinct.shifts, distinct.labels)
        return means[inverse.ravel()]

    def _labels(self, rows: Rows, y: ArrayLike | None) -> Floats | None:
        return read_labels(y, rows.n_rows, self._forest) if self._is_loss else None

    def _transformed(self, raw: Floats, labels: Floats | None) -> Floats:
        return _finite(transformed(self._output, raw, labels, self._settings.n_threads))

    def _means(self, shifts: Floats, labels: Floats | None) -> Floats:
        """The background's mean result under each row of shifts and labels."""
        out = np.empty((len(shifts), self.n_results))
        self._output.means(self._raw, self._weights, shifts, labels, out, self._settings.n_threads)
        return _finite(out)


class BothClasses:
    """A binary model's probability, with that of the other class before it."""

    n_results = 2

    def __init__(self, positive: SampledTrees) -> None:
        self._positive = positive
        self.expected = _beside(1 - positive.expected, positive.expected)

    def predict(self, rows: Rows, shifts: Floats | float, y: ArrayLike | None) -> Floats:
        predictions = self._positive.predict(rows, shifts, y)
        return _beside(1 - predictions, predictions)

    def explain(
        self, rows: Rows, shifts: Floats | float, y: ArrayLike | None, goal: Goal
    ) -> Explained:
        values, bases, errors = self._positive.explain(rows, shifts, y, goal)
        both_errors = None if errors is None else _beside(errors, errors)
        return Explained(_beside(-values, values), _beside(1 - bases, bases), both_errors)


def _beside(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate((first, second), axis=-1)


def _estimate(moments: Floats, control: NDArray[Any]) -> tuple[Floats, Floats]:
    """Corrects the sampled values by the error that the same chains make on the raw output."""
    gain, sampled_control, gain_gaps, cross_gaps, control_gaps, fourths = moments.swapaxes(0, 1)
    # One slope for all players keeps the values' sum unchanged.
    cross, spread = (each.sum(axis=1, keepdims=True) for each in (cross_gaps, control_gaps))
    slope = np.divide(cross, spread, out=np.zeros_like(cross), where=spread > 0)
    variances = gain_gaps - slope * (2 * cross_gaps - slope * control_gaps)
    # A few quads may dominate a variance, and a result has no degrees of freedom to say so. Widen
    # it as Student's t would a 95% interval, with Satterthwaite's rule for the degrees.
    squares = 3 * gain_gaps**2
    inverse_degrees = np.divide(fourths, squares, out=np.zeros_like(squares), where=squares > 0)
    variances = variances.clip(min=0) * widening(0.95, inverse_degrees) ** 2
    return gain + slope * (control - sampled_control), variances


def _spread_remainder(values: Floats, variances: Floats, totals: Floats) -> tuple[Floats, Floats]:
    """Makes values from a part of the background add up as they would for all of it."""
    shares = shares_by_variance(variances.swapaxes(0, 1)).swapaxes(0, 1)
    change = shares * (totals - values.sum(axis=1))[:, None]
    return values + change, np.maximum(variances, change**2)


def _finite(numbers: Floats) -> Floats:
    if not np.isfinite(numbers).all():
        raise OverflowError(
            "The model's predictions are too large to explain on this scale. Check base_margin, "
            'which is on the raw scale, or use model_output="raw".'
        )
    return numbers
