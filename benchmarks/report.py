"""Results as Markdown."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from benchmarks.contenders import Predict, Shap
from benchmarks.results import Comparison, Result, Status

#: Each column's title and width, so that the table also reads well in a terminal.
COLUMNS = {
    "Task": 16,
    "Case": 16,
    "Input": 5,
    "Rows": 7,
    "swiftshap": 9,
    "Fastest peer": 17,
    "Its time": 9,
    "Ratio": 6,
    "To shap": 7,
    "predict": 9,
    "Target": 6,
    "Met": 3,
    "Peak MB": 7,
    "Notes": 5,
}
LEGEND = (
    'Times are per call. "~" is scaled from fewer rows. "Ratio" is to the fastest peer, '
    'and a lower bound (">") where that may be one that was cut off. "To shap" is to shap as '
    "it comes. Peak memory includes the result."
)
#: Geometric means are given apart for small and large batches, whose targets differ.
BATCH_ROWS = 100


def header() -> str:
    return "\n".join([_line(COLUMNS), _line("-" * width for width in COLUMNS.values())])


def row(comparison: Comparison) -> str:
    fastest, ours = comparison.fastest_peer, comparison.ours
    return _line(
        [
            comparison.task,
            comparison.case,
            comparison.container if comparison.rows else "",
            f"{comparison.rows:,}" if comparison.rows else "",
            _time(ours),
            fastest or "",
            _time(comparison.results[fastest]) if fastest else "",
            _ratio(comparison),
            _number(comparison.ratio_to(Shap.name)),
            _time(comparison.results.get(Predict.name)),
            f"{comparison.target:g}",
            {True: "yes", False: "NO", None: "?"}[comparison.target_met],
            "" if ours.peak_bytes is None else f"{ours.peak_bytes / 1e6:.1f}",
            "; ".join(_notes(comparison)),
        ]
    )


def summary(comparisons: Sequence[Comparison], machine: Mapping[str, str]) -> str:
    threads = ", ".join(sorted({str(comparison.threads) for comparison in comparisons}))
    setting = ", ".join(f"{name} {value}" for name, value in machine.items())
    sections = [
        LEGEND,
        _means(comparisons),
        _failures(comparisons),
        f"{setting}, threads {threads}",
    ]
    return "".join(f"\n{section}\n" for section in sections if section)


def _notes(comparison: Comparison) -> Iterable[str]:
    if comparison.ours.status is not Status.OK:
        yield f"**SWIFTSHAP {comparison.ours.status.upper()}** {comparison.ours.detail}"
    if comparison.rows and comparison.reference is None:
        yield "**unchecked: no reference**"
    if any(peer.reused for peer in comparison.peers.values()):
        yield "peers reused"
    open_bounds = comparison.open_bounds()
    for name, peer in comparison.peers.items():
        if peer.at_least:
            doubt = " (may be the fastest)" if name in open_bounds else ""
            yield f"{name} > {_duration(peer.at_least)}{doubt}"
        elif peer.status is not Status.OK:
            yield f"{name} {peer.status}"


def _means(comparisons: Sequence[Comparison]) -> str:
    groups = defaultdict(list)
    for comparison in comparisons:
        size = ", batches" if comparison.rows >= BATCH_ROWS else ", few rows"
        groups[comparison.task + (size if comparison.rows else "")].append(comparison)
    return "\n".join(_mean(label, group) for label, group in groups.items())


def _mean(label: str, group: Sequence[Comparison]) -> str:
    ratios = [ratio for each in group if (ratio := each.least_ratio)]
    line = f"- {label}: {sum(bool(each.target_met) for each in group)} of {len(group)} targets met"
    if not ratios:
        return line
    mean, worst = _number(statistics.geometric_mean(ratios)), _number(min(ratios))
    doubtful = sum(bool(each.open_bounds()) for each in group)
    caveat = f" ({doubtful} of the ratios are lower bounds)" if doubtful else ""
    return f"{line}; geometric mean ratio {mean}, worst {worst}{caveat}"


def _failures(comparisons: Sequence[Comparison]) -> str:
    """Each reason for which a contender has no time, once, with the cases that it hit."""
    cases: dict[str, dict[str, None]] = defaultdict(dict)
    for comparison in comparisons:
        for name, result in comparison.results.items():
            if result.status not in (Status.OK, Status.TIMED_OUT):
                detail = "" if result.status is Status.DISAGREES else f" ({result.detail})"
                cases[f"{name} {result.status}{detail}"][comparison.case] = None
    return "\n".join(f"- {reason}: {', '.join(names)}" for reason, names in cases.items())


def _line(cells: Iterable[str]) -> str:
    padded = (cell.ljust(width) for cell, width in zip(cells, COLUMNS.values(), strict=True))
    return f"| {' | '.join(padded)} |"


def _ratio(comparison: Comparison) -> str:
    is_bound = comparison.least_ratio != comparison.ratio
    return (">" if is_bound else "") + _number(comparison.least_ratio)


def _time(result: Result | None) -> str:
    if result is None or result.seconds is None:
        return ""
    return ("~" if result.scaled_from else "") + _duration(result.seconds)


def _duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{_number(seconds * 1e6)} µs"
    return f"{_number(seconds * 1e3)} ms" if seconds < 1 else f"{_number(seconds)} s"


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
