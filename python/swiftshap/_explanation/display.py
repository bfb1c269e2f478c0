"""How an explanation shows itself at a prompt and in a notebook."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._explanation import tables
from swiftshap._explanation.indexing import abridge

if TYPE_CHECKING:
    from swiftshap._explanation.explanation import Explanation

_FEATURES_SHOWN = 10


def as_text(e: Explanation) -> str:
    lines = [_title(e)]
    if summary := _summary(e):
        widths = [max(map(len, column)) for column in zip(*summary, strict=True)]
        for name, *cells in summary:
            lines.append(
                "  ".join(["", name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
            )
        return "\n".join(lines)
    for field in ("feature_names", "output_names"):
        if (names := getattr(e, field)) is not None:
            lines.append(f".{field} = {abridge(names)}")
    for field in ("values", "standard_errors", "base_values"):
        if (array := getattr(e, field)) is not None:
            text = np.array2string(np.asarray(array), precision=4, threshold=60)
            lines.append(f".{field} =\n{text}")
    return "\n".join(lines)


def as_html(e: Explanation) -> str | None:
    """None leaves a notebook to show the text."""
    from html import escape

    if not (summary := _summary(e)):
        return None
    rows = (
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for tag, row in zip(["th", *["td"] * len(summary)], summary, strict=False)
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    # These classes keep notebooks from reading dollar signs as mathematics.
    opening = '<div class="tex2jax_ignore mathjax_ignore">'
    return f"{opening}<p>{escape(_title(e))}</p><table>{body}</table></div>"


def _title(e: Explanation) -> str:
    sizes = (f"{n} {axis}{'s' * (n != 1)}" for n, axis in zip(e.shape, e.axes, strict=True))
    units = f", in {e.units}" if e.units else ""
    return f"Explanation of {' x '.join(sizes) or 'one value'}{units}"


def _summary(e: Explanation) -> list[list[str]]:
    """A header and the strongest features, for one row or a table of them; otherwise nothing."""
    if (
        e.axes not in (("feature",), ("row", "feature"))
        or 0 in e.shape
        or e.values.dtype.kind != "f"
    ):
        return []
    values = np.atleast_2d(e.values)
    strength = np.abs(values).mean(axis=0)
    shown = np.argsort(-strength, kind="stable")[:_FEATURES_SHOWN]
    names = tables.feature_names(e, len(strength))
    columns = {"feature": [names[feature] for feature in shown]}
    if "row" in e.axes:
        columns["mean |value|"] = _numbers(strength[shown])
        columns["least"] = _numbers(values[:, shown].min(axis=0))
        columns["most"] = _numbers(values[:, shown].max(axis=0))
    else:
        if e.data is not None:
            columns["data"] = _numbers(tables.values_at(e, np.zeros_like(shown), shown))
        columns["value"] = _numbers(e.values[shown])
        if e.standard_errors is not None:
            columns["standard error"] = _numbers(e.standard_errors[shown])
    rows = [list(columns), *map(list, zip(*columns.values(), strict=True))]
    blanks = [""] * (len(columns) - 1)
    if n_more := len(names) - len(shown):
        rows.append([f"and {n_more} more", *blanks])
    if e.base_values is not None:
        rows.append(
            [f"{'mean ' * ('row' in e.axes)}base value {np.mean(e.base_values):.6g}", *blanks]
        )
    return rows


def _numbers(cells: NDArray[Any]) -> list[str]:
    return [
        "missing"
        if cell is None or cell != cell
        else cell
        if isinstance(cell, str)
        else f"{cell:.5g}"
        for cell in cells.tolist()
    ]
