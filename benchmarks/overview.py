"""The manual's table and chart, from runs' files: `python -m benchmarks.overview FILE.json ...`."""

import argparse
import json
import statistics
from collections import defaultdict
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from benchmarks.cases import RECIPES

Record = dict[str, Any]
#: For a task and a number of rows, each case's worst ratio over the kinds of input.
Columns = dict[tuple[str, int], dict[str, Record]]
_USUAL_ROWS = (0, 1, 10, 1_000, 20_000, 100_000)


def worst_by_case(records: list[Record]) -> Columns:
    columns: Columns = defaultdict(dict)
    for record in sorted(records, key=lambda record: -(record["least_ratio"] or 0)):
        # A batch that was shortened to fit in memory stands for the size that was asked for.
        rows = next((size for size in _USUAL_ROWS if size >= record["rows"]), record["rows"])
        columns[record["task"], rows][record["case"]] = record
    tasks = [record["task"] for record in records]
    return dict(sorted(columns.items(), key=lambda item: (tasks.index(item[0][0]), item[0][1])))


def table(columns: Columns) -> str:
    cases = [case for case in RECIPES if any(case in column for column in columns.values())]
    means = [
        statistics.geometric_mean(filter(None, (each["least_ratio"] for each in column.values())))
        for column in columns.values()
    ]
    lines = [
        ["Case", *(f"{task}, {rows:,}" if rows else task for task, rows in columns)],
        ["---"] * (len(columns) + 1),
        *([case, *(_cell(column.get(case)) for column in columns.values())] for case in cases),
        ["Geometric mean", *map(_number, means)],
        ["Target", *(f"{max(r['target'] for r in c.values()):g}" for c in columns.values())],
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(record: Record | None) -> str:
    if record is None or not record["least_ratio"]:
        return ""
    text = _number(record["least_ratio"])
    if record["least_ratio"] != record["ratio"]:
        text = f">{text}" + (f" ({_number(record['ratio'])})" if record["ratio"] else "")
    return text if record["target_met"] is not False else f"**{text}**"


def _number(ratio: float) -> str:
    return f"{ratio:.0f}" if ratio >= 10 else f"{ratio:.1f}"


def chart(records: dict[str, Record], path: Path) -> None:
    """Seconds for one batch of values: ours, the fastest peer's, and shap's as it comes."""
    shown = [records[case] for case in reversed(RECIPES) if case in records]
    figure = Figure(figsize=(8, 1.2 + 0.22 * len(shown)), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel=f"Seconds to explain {shown[0]['rows']:,} rows")
    for label, style, colour in (
        ("swiftshap", "o", "#e07b00"),
        ("fastest peer", "s", "#14418f"),
        ("shap", "x", "#555555"),
    ):
        names = [record["fastest_peer"] if label == "fastest peer" else label for record in shown]
        results = [each["results"].get(name, {}) for each, name in zip(shown, names, strict=True)]
        seconds = [result.get("seconds") or float("nan") for result in results]
        axes.plot(seconds, [each["case"] for each in shown], style, color=colour, label=label)
    axes.grid(color="#e5e5e5")
    axes.margins(y=0.03)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(path, dpi=100, metadata={"Software": None})


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.overview", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="written by --json; one table for all")
    parser.add_argument("--chart", type=Path, metavar="PNG", help="draw the values of 1,000 rows")
    options = parser.parse_args()
    runs = (json.loads(path.read_text())["comparisons"] for path in options.files)
    columns = worst_by_case([record for run in runs for record in run])
    print(table(columns))
    if options.chart:
        chart(columns["values", 1_000], options.chart)


if __name__ == "__main__":
    main()
