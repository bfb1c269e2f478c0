"""What a run finds, and its JSON form."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

from benchmarks.contenders import Predict, Swiftshap
from swiftshap._files import replacing


class Status(StrEnum):
    OK = "ok"
    DISAGREES = "disagrees"
    TIMED_OUT = "timed out"
    OUT_OF_MEMORY = "out of memory"
    UNSUPPORTED = "unsupported"
    ABSENT = "absent"
    FAILED = "failed"


@dataclass
class Result:
    """One contender on one job."""

    status: Status
    detail: str = ""
    #: Per call; set exactly when the status is OK.
    seconds: float | None = None
    #: What is known of the seconds of a contender that timed out.
    at_least: float | None = None
    #: The rows that were really timed, where `seconds` is scaled up from fewer.
    scaled_from: int | None = None
    turns: int = 0
    peak_bytes: int | None = None
    #: The largest difference from the reference, relative to the largest value.
    error: float | None = None
    #: Taken from an earlier run's file.
    reused: bool = False


class WorkerError(Exception):
    """A contender gave no answer."""

    def __init__(self, status: Status, detail: str, at_least: float | None = None) -> None:
        super().__init__(status, detail, at_least)
        self.status = status
        self.result = Result(status, detail, at_least=at_least)


#: Task, case, container, rows and threads.
Key = tuple[str, str, str, int, int]


@dataclass
class Comparison:
    """Every contender on one job."""

    task: str
    case: str
    container: str
    rows: int
    threads: int
    target: float
    #: Whose results the others were checked against.
    reference: str | None
    results: dict[str, Result]

    @property
    def ours(self) -> Result:
        return self.results[Swiftshap.name]

    @property
    def peers(self) -> dict[str, Result]:
        others = (Swiftshap.name, Predict.name)
        return {name: result for name, result in self.results.items() if name not in others}

    @property
    def fastest_peer(self) -> str | None:
        times = {name: peer.seconds for name, peer in self.peers.items() if peer.seconds}
        return min(times, key=times.__getitem__, default=None)

    def ratio_to(self, name: str | None) -> float | None:
        """How many times faster swiftshap is than the named contender."""
        theirs = self.results[name].seconds if name in self.results else None
        return theirs / self.ours.seconds if theirs and self.ours.seconds else None

    def open_bounds(self) -> dict[str, float]:
        """The peers that were cut off too early to rule them out as the fastest."""
        best = self.results[self.fastest_peer].seconds if self.fastest_peer else None
        return {
            name: peer.at_least
            for name, peer in self.peers.items()
            if peer.at_least and (best is None or peer.at_least < best)
        }

    @property
    def ratio(self) -> float | None:
        """To the fastest peer that finished."""
        return self.ratio_to(self.fastest_peer)

    @property
    def least_ratio(self) -> float | None:
        """The ratio if every cut-off peer had been about to finish."""
        bounds = self.open_bounds().values()
        return min(bounds) / self.ours.seconds if bounds and self.ours.seconds else self.ratio

    @property
    def target_met(self) -> bool | None:
        """None where the measurements cannot tell."""
        if self.least_ratio and self.least_ratio >= self.target:
            return True
        return False if self.ratio and self.ratio < self.target else None


def save(path: Path, machine: Mapping[str, str], comparisons: Sequence[Comparison]) -> None:
    records = [
        asdict(comparison)
        | {
            "fastest_peer": comparison.fastest_peer,
            "ratio": comparison.ratio,
            "least_ratio": comparison.least_ratio,
            "target_met": comparison.target_met,
        }
        for comparison in comparisons
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_text(json.dumps({"machine": machine, "comparisons": records}, indent=1))


def load_for_reuse(path: Path) -> dict[Key, dict[str, Result]]:
    """Each job's results in a file written by `save`, marked as reused."""
    return {
        (job["task"], job["case"], job["container"], job["rows"], job["threads"]): {
            name: Result(**fields | {"status": Status(fields["status"]), "reused": True})
            for name, fields in job["results"].items()
        }
        for job in json.loads(path.read_text())["comparisons"]
    }
