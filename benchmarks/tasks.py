"""Tasks: the kinds of work that are timed, with their sizes, peers and targets."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from benchmarks.cases import Case
from benchmarks.contenders import (
    Baseline,
    Container,
    Contender,
    Native,
    Shap,
    ShapExperimental,
    ShapExperimentalBackground,
    Shapiq,
    SwiftshapOneThread,
    Woodelf,
)

Contenders = tuple[type[Contender], ...]


@dataclass(frozen=True)
class Task:
    name: str
    #: The standard sizes, and how many times faster than the fastest peer we aim to be
    #: from each size on.
    targets: Mapping[int, float] = field(hash=False)
    #: Likely winners first: the best time so far tightens the cap on the rest.
    peers: Contenders
    #: The first of these that can do the work says what the right answer is.
    references: Contenders = (Native, Baseline)
    timed: Literal["build", "explain", "both"] = "explain"
    interactions: bool = False
    background_rows: int = 0
    #: Overrides the command line's.
    threads: int | None = None
    #: By default a table with categories is passed as a frame, and any other as an array.
    both_containers: bool = False

    def target(self, rows: int) -> float:
        size = max((size for size in self.targets if size <= rows), default=min(self.targets))
        return self.targets[size]


@dataclass(frozen=True)
class Job:
    """One line of the report."""

    task: Task
    case: Case
    container: Container
    rows: int
    threads: int


PATH_PEERS = (Native, ShapExperimental, Shapiq, Shap, Baseline, Woodelf)


def _background_task(background_rows: int) -> Task:
    return Task(
        f"background-{background_rows}",
        targets={1: 1, 1_000: 15, 100_000: 15},
        peers=(ShapExperimentalBackground, Shap, Shapiq, Woodelf),
        references=(ShapExperimentalBackground, Shap),
        timed="both",
        background_rows=background_rows,
    )


TASKS = (
    Task("values", {1: 10, 10: 10, 1_000: 25, 100_000: 25}, PATH_PEERS, both_containers=True),
    Task("build", {0: 2}, (Shap, Shapiq, Woodelf), references=(), timed="build"),
    Task("interactions", {1: 10, 10: 10, 1_000: 20}, PATH_PEERS, interactions=True),
    _background_task(100),
    _background_task(10_000),
    Task("threads", {20_000: 1.8}, (SwiftshapOneThread,), threads=2),
)
