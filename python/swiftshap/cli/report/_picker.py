"""The rows that the page embeds, as the JSON that `picker.js` draws."""

from __future__ import annotations

import json
from typing import Any

import numpy as np
import pyarrow as pa

from swiftshap.cli.report._findings import Findings

_STEPS_SHOWN = 10
_LONGEST_TEXT = 40


def embedded_rows(findings: Findings, n_rows: int) -> str:
    """JSON that is safe inside a script element. Rows hold only their strongest features."""
    sample, explanation = findings.sample, findings.explanation
    cells = [column[:n_rows].to_pylist() for column in sample.features.columns]
    keys = [column[:n_rows] for column in sample.kept.columns]
    rows = []
    for row in np.argsort(sample.numbers[:n_rows]):
        values, base = explanation.values[row], explanation.base_values[row]
        order = np.argsort(-np.abs(values), kind="stable")
        shown, others = order[:_STEPS_SHOWN].tolist(), order[_STEPS_SHOWN:]
        rows.append(
            {
                "number": int(sample.numbers[row]),
                "key": _shorten(", ".join(_as_text(key[row]) for key in keys)),
                "base": _rounded(base),
                "output": _rounded(base + values.sum()),
                "steps": [[i, _display(cells[i][row]), _rounded(values[i])] for i in shown],
                "others": _rounded(values[others].sum()),
            }
        )
    document = {"features": sample.features.column_names, "rows": rows}
    return json.dumps(document, separators=(",", ":"), ensure_ascii=False).replace("<", "\\u003c")


def _as_text(cell: Any) -> str:
    # Arrow's own text for a time, since Python's would need pandas for nanoseconds.
    value = (cell.cast(pa.string()) if pa.types.is_temporal(cell.type) else cell).as_py()
    return "" if value is None else str(value)


def _display(value: object) -> str:
    if value is None or value != value:
        return "missing"
    return f"{value:.7g}" if isinstance(value, float) else _shorten(str(value))


def _shorten(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"


def _rounded(number: float) -> float:
    return float(f"{number:.7g}")
