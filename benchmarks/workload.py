"""What happens inside a contender's subprocess: prepare a job, then time calls."""

import importlib
import statistics
import time
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import pandas as pd

from benchmarks.cases import Case
from benchmarks.contenders import Contender, Setup
from benchmarks.libraries import Array, load_model
from benchmarks.memory import PeakMemory
from benchmarks.tables import take_rows, with_codes
from benchmarks.tasks import Job

CHECKED_ROWS = 16
#: Small batches walk through this many rows, so that branch predictors cannot learn them.
MIN_POOL_ROWS = 1_000
#: Calls shorter than this are repeated within one turn.
TURN_SECONDS = 0.03


@dataclass(frozen=True)
class FirstCall:
    seconds: float
    peak_bytes: int | None
    #: The first rows of the result; None if the task explains nothing.
    head: Array | None


@lru_cache(maxsize=1)
def load_case(case: Case, interactions: bool, threads: int) -> tuple[pd.DataFrame, Setup]:
    table, library = case.load_table(), load_model(case.model_path, threads)
    if not library.takes_categories:
        table = with_codes(table)
    n_outputs = library.predict(table.iloc[:1]).size
    return table, Setup(library, table.shape[1], n_outputs, interactions, threads)


class Workload:
    """One contender's current job. Its explainer is kept from one size to the next."""

    def __init__(self, contender: type[Contender]) -> None:
        self._contender = contender
        self._job: Job | None = None

    def prepare(self, job: Job) -> None:
        """Do everything for `job` that is not to be timed."""
        previous, self._job = self._job, None
        if previous is None or replace(previous, rows=job.rows) != job:
            self._load(job)
        self._rows, self._timed, self._start = job.rows, job.task.timed, 0
        pool = take_rows(self._table, max(job.rows, MIN_POOL_ROWS))
        self._pool = self._contender.convert(pool, job.container, self._setup)
        self._job = job

    def _load(self, job: Job) -> None:
        for module in self._contender.modules:
            importlib.import_module(module)
        self._table, self._setup = load_case(job.case, job.task.interactions, job.threads)
        if job.task.background_rows:
            # From the far end of the table, away from the rows being explained.
            rows = take_rows(self._table.iloc[::-1], job.task.background_rows)
            setup = replace(self._setup, background=rows)
            converted = self._contender.convert(rows, job.container, setup)
            self._setup = replace(setup, background=converted)
        if job.task.timed == "explain":
            self._explainer = self._contender(self._setup)

    def first_call(self) -> FirstCall:
        """Make one call on the table's first rows, and keep what is needed to check it."""
        with PeakMemory() as memory:
            seconds, result = self._call(self._pool[: self._rows])
        head = None if result is None else self._explainer.head(result, CHECKED_ROWS)
        return FirstCall(seconds, memory.added_bytes, head)

    def take_turn(self) -> float:
        """The median seconds of one or more calls."""
        times: list[float] = []
        while sum(times) < TURN_SECONDS:
            self._start = (self._start + self._rows) % (len(self._pool) - self._rows + 1)
            times.append(self._call(self._pool[self._start : self._start + self._rows])[0])
        return statistics.median(times)

    def _call(self, X: Any) -> tuple[float, Any]:
        started = time.perf_counter()
        explainer = self._explainer if self._timed == "explain" else self._contender(self._setup)
        result = None if self._timed == "build" else explainer.explain(X)
        seconds = time.perf_counter() - started
        # Only now, so that freeing the previous explainer is not timed.
        self._explainer = explainer
        return seconds, result
