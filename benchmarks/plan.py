"""Which jobs a task has on a case."""

from collections.abc import Iterator, Sequence

from benchmarks.cases import Case
from benchmarks.contenders import Container
from benchmarks.tables import category_columns
from benchmarks.tasks import Job, Task
from benchmarks.workload import load_case

MAX_RESULT_BYTES = 512_000_000


def plan_jobs(
    task: Task, case: Case, sizes: Sequence[int], containers: Sequence[Container], threads: int
) -> Iterator[Job]:
    """Jobs from small to large. Empty `containers` stands for the task's usual ones."""
    table, setup = load_case(case, task.interactions, threads=1)
    row_bytes = 8 * setup.n_outputs * setup.n_features ** (2 if task.interactions else 1)
    max_rows = max(1, MAX_RESULT_BYTES // row_bytes)
    natural: Container = "frame" if category_columns(table) else "array"
    usual: Sequence[Container] = ("array", "frame") if task.both_containers else (natural,)
    if task.timed == "build":
        sizes, containers = [0], [natural]
    for container in containers or usual:
        for rows in sorted({min(size, max_rows) for size in sizes}):
            yield Job(task, case, container, rows, task.threads or threads)
