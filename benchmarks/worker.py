"""A subprocess that serves one contender's `Workload`, under time and memory caps."""

import contextlib
import os
import re
import resource
import subprocess
import sys
import time
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from benchmarks.contenders import Contender
from benchmarks.results import Status, WorkerError
from benchmarks.tasks import Job
from benchmarks.workload import FirstCall, Workload

PREPARE_CAP_SECONDS = 120
IDLE_POLL_SECONDS = 0.005
MAX_IDLE_POLLS = 100

_STATUS_OF_ERROR = {
    ModuleNotFoundError: Status.ABSENT,
    NotImplementedError: Status.UNSUPPORTED,
    MemoryError: Status.OUT_OF_MEMORY,
}


class Worker:
    """The parent's handle. The process starts on demand, and again after being cut off.

    Every request raises `WorkerError` if the contender does not answer it.
    """

    def __init__(self, contender: type[Contender], threads: int, memory_cap_bytes: int) -> None:
        self._contender = contender
        self._threads = threads
        self._memory_cap_bytes = memory_cap_bytes
        self._process: subprocess.Popen[bytes] | None = None
        self._job: Job | None = None

    def first_call(self, job: Job, cap_seconds: float) -> FirstCall:
        self._prepare(job)
        call: FirstCall = self._request(cap_seconds, "first_call")
        return call

    def take_turn(self, job: Job, cap_seconds: float) -> float:
        self._prepare(job)
        return float(self._request(cap_seconds, "take_turn"))

    def stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.wait()
            self._connection.close()
        self._process = self._job = None

    def _prepare(self, job: Job) -> None:
        if job == self._job:
            return
        self._job = None
        try:
            self._request(PREPARE_CAP_SECONDS, "prepare", job)
        except WorkerError as error:
            if error.status is not Status.TIMED_OUT:
                raise
            # This is no bound on the call that was to be timed.
            raise WorkerError(Status.FAILED, f"not ready in {PREPARE_CAP_SECONDS} s") from None
        self._job = job

    def _request(self, cap_seconds: float, method: str, *arguments: Any) -> Any:
        process = self._process or self._start()
        try:
            self._connection.send((method, arguments))
            if not self._connection.poll(cap_seconds):
                self.stop()
                raise WorkerError(Status.TIMED_OUT, "", cap_seconds)
            reply = self._connection.recv()
        except (EOFError, ConnectionError):
            status = process.wait()
            self.stop()
            raise WorkerError(Status.FAILED, f"process ended with status {status}") from None
        if isinstance(reply, WorkerError):
            raise reply
        return reply

    def _start(self) -> subprocess.Popen[bytes]:
        self._connection, theirs = Pipe()
        pools = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(self._threads))
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-W", "ignore", "-m", __name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=os.environ | pools | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdout=subprocess.DEVNULL,
            )
        self._connection.send((self._contender, self._memory_cap_bytes))
        return self._process


def _serve(connection: Connection) -> None:
    contender, memory_cap_bytes = connection.recv()
    resource.setrlimit(resource.RLIMIT_AS, (memory_cap_bytes, memory_cap_bytes))
    workload = Workload(contender)
    while True:
        method, arguments = connection.recv()
        try:
            reply = getattr(workload, method)(*arguments)
        except Exception as error:
            reply = _describe(error)
        _wait_until_idle()
        connection.send(reply)


def _describe(error: Exception) -> WorkerError:
    statuses = (status for kind, status in _STATUS_OF_ERROR.items() if isinstance(error, kind))
    # Native libraries prefix the time and source line, which would make equal errors differ.
    first_line = re.sub(r"^\[[\d:]+\] \S+ ", "", str(error).partition("\n")[0])
    return WorkerError(next(statuses, Status.FAILED), f"{type(error).__name__}: {first_line}")


def _wait_until_idle() -> None:
    """Thread pools spin for a while after a call, and would slow down the next contender."""
    for _ in range(MAX_IDLE_POLLS):
        before = time.process_time()
        time.sleep(IDLE_POLL_SECONDS)
        if time.process_time() - before < IDLE_POLL_SECONDS / 10:
            return


if __name__ == "__main__":
    with contextlib.suppress(EOFError, KeyboardInterrupt):
        _serve(Connection(int(sys.argv[1])))
