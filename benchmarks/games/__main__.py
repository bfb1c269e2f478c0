"""The command line."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped, unused-ignore]

from benchmarks import games
from benchmarks.games import report
from benchmarks.games.cases import CASES, voting
from benchmarks.games.intervals import coverage_table
from benchmarks.games.measure import compare
from benchmarks.machine import describe_machine


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.games",
        description=games.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--game", nargs="+", default=[""], help="parts of the games' names")
    parser.add_argument("--budget", nargs="+", type=int, default=[128, 512, 2048])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--coverage", action="store_true", help="measure intervals, not errors")
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / ".cache/games")
    options = parser.parse_args()
    if not (names := [name for name in CASES if any(part in name for part in options.game)]):
        parser.error(f"No game matches. The games are {', '.join(CASES)}.")

    cases = {name: CASES[name]() for name in names}
    if options.coverage:
        print(coverage_table(cases, options.budget, options.seeds))
        return
    compare("warm-up", voting(8, 1 / 2, 0), 128, 1)  # Imports the peers, and their thread pools.
    results = []
    with threadpool_limits(1):
        for name, case in cases.items():
            print(name, file=sys.stderr)
            for budget in options.budget:
                results += compare(name, case, budget, options.seeds)

    options.output.mkdir(parents=True, exist_ok=True)
    record = {"machine": describe_machine(), "results": list(map(asdict, results))}
    (options.output / "results.json").write_text(json.dumps(record, indent=1))
    for measure in ("evaluations", "seconds"):
        report.plot(results, measure, options.output / f"error-by-{measure}.png")
    print(report.tables(results), f"\nPlots and figures are in {options.output}.", sep="\n")


if __name__ == "__main__":
    main()
