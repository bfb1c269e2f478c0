"""Timing one contender on one job, on as few rows as give a fair figure."""

import math
import statistics
from dataclasses import replace

import numpy as np

from benchmarks.contenders import Contender, Predict, Swiftshap
from benchmarks.libraries import Array
from benchmarks.results import Result, Status, WorkerError
from benchmarks.tasks import Job
from benchmarks.worker import Worker
from benchmarks.workload import FirstCall

#: Relative to the largest value. XGBoost adds up thousands of terms in float32.
TOLERANCE = 1e-4
#: A first call this long gains nothing from a warm-up, and counts as a turn.
LONG_CALL_SECONDS = 0.5
#: The same for swiftshap, whose figure every ratio rests on.
OUR_LONG_CALL_SECONDS = 2.0
#: A scaled figure rests on at least this much work beyond the cost of one row.
SCALING_SECONDS = 0.1
#: Batches up to this size are never scaled.
SMALL_ROWS = 16

#: First calls already made, so that larger sizes of a case need not repeat them.
Probes = dict[tuple[str, Job], FirstCall]


class Trial:
    """Starts by checking the contender's answer; `result` is up to date after each turn."""

    def __init__(
        self, contender: type[Contender], worker: Worker, job: Job, cap: float, probes: Probes
    ) -> None:
        self.contender = contender
        self.result = Result(Status.OK)
        self._worker, self._job, self._cap, self._probes = worker, job, cap, probes
        self._timed_job = job
        self._times: list[float] = []

    @property
    def seconds_spent(self) -> float:
        return sum(self._times)

    def start(self, expected: Array | None) -> None:
        try:
            if self.contender.scalable_on(self._job.case) and self._job.rows > SMALL_ROWS:
                self._timed_job = replace(self._job, rows=self._enough_rows())
            first = self._probe(self._timed_job.rows)
        except WorkerError as error:
            self.result = error.result
            return
        self.result.peak_bytes = first.peak_bytes
        if expected is not None and first.head is not None and self.contender is not Predict:
            self.result.error = relative_error(first.head, expected)
            if self.result.error > TOLERANCE:
                self.result.status = Status.DISAGREES
                self.result.detail = f"by {self.result.error:.1e}"
                return
        self._record(first.seconds)

    def take_turn(self) -> None:
        try:
            self._record(self._worker.take_turn(self._timed_job, 2 * self._cap))
        except WorkerError as error:
            # It has finished once, so running out of time now is no bound on its time.
            if error.status is not Status.TIMED_OUT:
                self.result = error.result

    def _probe(self, rows: int) -> FirstCall:
        """The first call on this many rows, with the time of a warm one."""
        job = replace(self._job, rows=rows)
        key = self.contender.name, job
        if key not in self._probes:
            call = self._worker.first_call(job, self._cap)
            if call.seconds < self._long_call_seconds(rows):
                call = replace(call, seconds=self._worker.take_turn(job, self._cap))
            self._probes[key] = call
        return self._probes[key]

    def _long_call_seconds(self, rows: int) -> float:
        if issubclass(self.contender, Swiftshap):
            return OUR_LONG_CALL_SECONDS
        warmed_on_fewer_rows = self.contender.scalable_on(self._job.case) and rows > SMALL_ROWS
        return SCALING_SECONDS if warmed_on_fewer_rows else LONG_CALL_SECONDS

    def _enough_rows(self) -> int:
        """Grow the batch until the cost of its rows stands out from the fixed cost."""
        fixed = self._probe(1).seconds
        goal = max(SCALING_SECONDS, fixed)
        rows = 4
        while rows < self._job.rows:
            extra = self._probe(rows).seconds - fixed
            if extra >= goal:
                return rows
            rows *= math.ceil(1.5 * goal / max(extra, goal / 10))
        return self._job.rows

    def _record(self, seconds: float) -> None:
        self._times.append(seconds)
        median, timed_rows = statistics.median(self._times), self._timed_job.rows
        if timed_rows < self._job.rows:
            per_row = max(0, median - self._probe(1).seconds) / (timed_rows - 1)
            median += per_row * (self._job.rows - timed_rows)
            self.result.scaled_from = timed_rows
        self.result.seconds, self.result.turns = median, len(self._times)


def relative_error(actual: Array, expected: Array) -> float:
    """The largest difference on the rows that both have, over the largest expected value."""
    rows = min(len(actual), len(expected))
    actual, expected = actual[:rows].ravel(), expected[:rows].ravel()
    if actual.size != expected.size or not np.isfinite(actual).all():
        return math.inf
    return float(np.abs(actual - expected).max() / (np.abs(expected).max() or 1))
