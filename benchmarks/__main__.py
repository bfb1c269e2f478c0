"""The command line."""

import argparse
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import benchmarks
import swiftshap
from benchmarks import report, results
from benchmarks.cases import QUICK_CASES, RECIPES, Case, standard_case, user_case
from benchmarks.contest import Contest, Settings
from benchmarks.machine import describe_machine
from benchmarks.plan import plan_jobs
from benchmarks.tasks import TASKS, Job

QUICK_MAX_ROWS = 20_000


def main(argv: Sequence[str] | None = None) -> int:
    options = _parse(argv)
    reused = results.load_for_reuse(options.reuse_peers) if options.reuse_peers else None
    settings = Settings(options.time_cap, int(options.memory_cap * 1e9), options.peer, reused)
    machine = describe_machine()
    comparisons = []
    print(report.header(), flush=True)
    with tempfile.TemporaryDirectory() as scratch, Contest(settings) as contest:
        for job in _jobs(options, _cases(options, Path(scratch))):
            comparisons.append(contest.compare(job))
            print(report.row(comparisons[-1]), flush=True)
            if options.json:
                results.save(options.json, machine, comparisons)
    print(report.summary(comparisons, machine), end="")
    if broken := sum(each.ours.status is not results.Status.OK for each in comparisons):
        print(f"ERROR: swiftshap disagreed or failed on {broken} job(s).", file=sys.stderr)
    return 1 if broken else 0


def _cases(options: argparse.Namespace, scratch: Path) -> list[Case]:
    if options.model:
        return [user_case(options.model, options.data, scratch)]
    names = QUICK_CASES if options.quick and not options.case else RECIPES
    return [standard_case(name) for name in names if _selected(name, options.case)]


def _jobs(options: argparse.Namespace, cases: Sequence[Case]) -> Iterator[Job]:
    for task in TASKS:
        if _selected(task.name, options.task):
            usual = [size for size in task.targets if not options.quick or size <= QUICK_MAX_ROWS]
            sizes = options.rows or usual
            for case in cases:
                yield from plan_jobs(task, case, sizes, options.input, options.threads)


def _selected(name: str, filters: Sequence[str]) -> bool:
    return not filters or bool(set(filters) & set(_filters_for([name])))


def _filters_for(names: Iterable[str]) -> list[str]:
    """A name is selected by itself, or by one of its parts between hyphens."""
    return sorted({part for name in names for part in (name, *name.split("-"))})


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, not {text}")
    return int(text)


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=benchmarks.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    _add_filters(parser)
    add = parser.add_argument
    add("--quick", action="store_true", help="two cases, without the largest size")
    cores = swiftshap.build_info()["threads"]
    add("--threads", type=_positive, default=cores, help=f"for every contender (default {cores})")
    add("--model", type=Path, metavar="FILE", help="your own XGBoost or LightGBM model")
    add("--data", type=Path, metavar="FILE", help="CSV or Parquet file of that model's columns")
    add("--json", type=Path, metavar="FILE", help="write every contender's results as they come")
    add("--reuse-peers", type=Path, metavar="FILE", help="take peers' times from an earlier --json")
    add("--time-cap", type=float, default=10, metavar="SECONDS", help="per peer call (default 10)")
    add("--memory-cap", type=float, default=8, metavar="GB", help="per contender (default 8)")
    options = parser.parse_args(argv)
    if bool(options.model) != bool(options.data):
        parser.error("--model and --data go together")
    return options


def _add_filters(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "filters",
        "Each takes one or more values. Part of a task's or case's name selects all\n"
        "that have it: --task background --case loans xgb6",
    )
    tasks = [task.name for task in TASKS]
    peers = sorted({peer.name for task in TASKS for peer in task.peers})
    filters = {
        "--task": (tasks, _filters_for(tasks)),
        "--case": (list(RECIPES), _filters_for(RECIPES)),
        "--peer": (peers, peers),
        "--input": (["array", "frame"], ["array", "frame"]),
    }
    for flag, (names, choices) in filters.items():
        group.add_argument(
            flag,
            action="extend",
            nargs="+",
            default=[],
            choices=choices,
            metavar="NAME",
            help=", ".join(names),
        )
    group.add_argument("--rows", action="extend", nargs="+", type=_positive, help="any sizes")


if __name__ == "__main__":
    sys.exit(main())
