"""Running the contenders against each other, one job at a time."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from benchmarks.cases import Case
from benchmarks.contenders import Contender, Predict, Swiftshap
from benchmarks.libraries import Array
from benchmarks.results import Comparison, Key, Result, Status, WorkerError
from benchmarks.tasks import Job, Task
from benchmarks.trial import Probes, Trial
from benchmarks.worker import Worker
from benchmarks.workload import CHECKED_ROWS

MAX_TURNS = 5
#: A contender gets no more turns on a job once its calls add up to this.
BUDGET_SECONDS = 1.0
#: A peer this many times slower than another is clearly not the fastest.
CLEARLY_SLOWER = 1.5
#: No call is cut off sooner, since restarting the subprocess takes about as long.
MIN_CAP_SECONDS = 2.0
#: The calls that every figure depends on, ours and the reference's, get this much longer.
ESSENTIAL_CAP_FACTOR = 60


@dataclass(frozen=True)
class Settings:
    time_cap_seconds: float
    memory_cap_bytes: int
    #: Names of the only peers to run; empty for all.
    peers: Collection[str] = ()
    #: Earlier results to use instead of timing anyone but swiftshap.
    reused: Mapping[Key, Mapping[str, Result]] | None = None


@dataclass
class _Series:
    """What the jobs of one task and case learn from each other."""

    task_and_case: tuple[Task, Case]
    probes: Probes = field(default_factory=dict)
    references: dict[str, tuple[str | None, Array | None]] = field(default_factory=dict)
    setbacks: list[tuple[str, Job, Result]] = field(default_factory=list)


class Contest:
    """Owns the subprocesses, which last from job to job; use it in a `with` block."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._workers: dict[type[Contender], Worker] = {}
        self._series: _Series | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for worker in self._workers.values():
            worker.stop()

    def compare(self, job: Job) -> Comparison:
        series = self._series_of(job)
        if job.container not in series.references:
            series.references[job.container] = self._reference(job)
        reference, expected = series.references[job.container]
        key = job.task.name, job.case.name, job.container, job.rows, job.threads
        results: dict[str, Result] = {}
        trials: list[Trial] = []
        for contender in self._contenders(job):
            best = _best_peer_seconds(trials)
            known = self._reused(contender, key) or self._foregone(contender, job, series, best)
            if known:
                results[contender.name] = known
                continue
            worker, cap = self._worker(contender, job), self._cap(contender, best)
            trials.append(Trial(contender, worker, job, cap, series.probes))
            trials[-1].start(expected)
        _interleave(trials)
        for trial in trials:
            results[trial.contender.name] = trial.result
            if trial.result.status not in (Status.OK, Status.DISAGREES):
                series.setbacks.append((trial.contender.name, job, trial.result))
        return Comparison(*key, job.task.target(job.rows), reference, results)

    def _series_of(self, job: Job) -> _Series:
        if self._series is None or self._series.task_and_case != (job.task, job.case):
            self._series = _Series((job.task, job.case))
        return self._series

    def _contenders(self, job: Job) -> list[type[Contender]]:
        wanted = self._settings.peers
        peers = [peer for peer in job.task.peers if not wanted or peer.name in wanted]
        floor = [] if job.task.timed == "build" else [Predict]
        return [Swiftshap, *peers, *floor]

    def _worker(self, contender: type[Contender], job: Job) -> Worker:
        if contender not in self._workers:
            memory_cap = self._settings.memory_cap_bytes
            self._workers[contender] = Worker(contender, job.threads, memory_cap)
        return self._workers[contender]

    def _reference(self, job: Job) -> tuple[str | None, Array | None]:
        cap = ESSENTIAL_CAP_FACTOR * self._settings.time_cap_seconds
        for contender in job.task.references:
            try:
                call = self._worker(contender, job).first_call(replace(job, rows=CHECKED_ROWS), cap)
            except WorkerError:
                continue
            return contender.name, call.head
        return None, None

    def _cap(self, contender: type[Contender], best_peer_seconds: float) -> float:
        cap = self._settings.time_cap_seconds
        if issubclass(contender, Swiftshap):
            return ESSENTIAL_CAP_FACTOR * cap
        return min(cap, max(MIN_CAP_SECONDS, CLEARLY_SLOWER * best_peer_seconds))

    def _reused(self, contender: type[Contender], key: Key) -> Result | None:
        if self._settings.reused is None or issubclass(contender, Swiftshap):
            return None
        missing = Result(Status.ABSENT, "not in the reused file", reused=True)
        return self._settings.reused.get(key, {}).get(contender.name, missing)

    def _foregone(
        self, contender: type[Contender], job: Job, series: _Series, best_peer_seconds: float
    ) -> Result | None:
        """A setback on no more rows than this job's, if trying again could not change it."""
        useful_bound = min(self._settings.time_cap_seconds, best_peer_seconds)
        for name, earlier, result in reversed(series.setbacks):
            if name != contender.name or earlier.rows > job.rows:
                continue
            if result.at_least is None and earlier.container == job.container:
                return result
            if result.at_least is not None and result.at_least >= useful_bound:
                return replace(result, detail=f"on {earlier.rows:,} rows ({earlier.container})")
        return None


def _interleave(trials: list[Trial]) -> None:
    for _ in range(MAX_TURNS - 1):
        for trial in trials:
            if _deserves_turn(trial, _best_peer_seconds(trials)):
                trial.take_turn()


def _deserves_turn(trial: Trial, best_peer_seconds: float) -> bool:
    seconds = trial.result.seconds
    if seconds is None or trial.seconds_spent >= BUDGET_SECONDS or trial.contender is Predict:
        return False
    return trial.contender is Swiftshap or seconds < CLEARLY_SLOWER * best_peer_seconds


def _best_peer_seconds(trials: Iterable[Trial]) -> float:
    peers = (trial for trial in trials if trial.contender not in (Swiftshap, Predict))
    return min((trial.result.seconds or math.inf for trial in peers), default=math.inf)
