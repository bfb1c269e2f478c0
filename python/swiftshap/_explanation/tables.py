"""An explanation as tables: of all its values, of the strongest reasons, and of importance."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from swiftshap import _checks
from swiftshap._explanation.cells import cell_reader

if TYPE_CHECKING:
    from swiftshap._explanation.explanation import Explanation

Direction = Literal["positive", "negative"] | None


def cube(e: Explanation, purpose: str) -> NDArray[Any]:
    """The values as (rows, outputs, features), with an axis of length 1 for any that is absent."""
    if e.axes.count("feature") > 1:
        raise ValueError(
            f"{purpose} needs one value per feature, but these are interactions. Add them up with "
            '.sum(2), or select one feature\'s with [:, "name"].'
        )
    sizes = dict(zip(e.axes, e.shape, strict=True))
    shape = sizes.get("row", 1), sizes.get("feature", 1), sizes.get("output", 1)
    return np.reshape(e.values, shape).swapaxes(1, 2)


def feature_names(e: Explanation, count: int) -> list[str]:
    return list_names(e.feature_names, "Feature {}" if "feature" in e.axes else "value", count)


def importance(e: Explanation) -> dict[str, float]:
    values = cube(e, "importance")
    if not len(values):
        raise ValueError("This Explanation has no rows, so there is no mean to take.")
    means = np.abs(values).mean(axis=0, dtype=np.float64).sum(axis=0)
    names = feature_names(e, len(means))
    return {names[feature]: float(means[feature]) for feature in np.argsort(-means, kind="stable")}


def to_frame(e: Explanation) -> Any:
    values = cube(e, "to_frame")
    n, k, p = values.shape
    by_feature = np.ascontiguousarray(values.reshape(n * k, p).T)
    columns = [
        *_output_column(e, np.tile(np.arange(k), n), k),
        *zip(feature_names(e, p), by_feature, strict=True),
    ]
    if e.base_values is not None:
        columns.append(("base_value", np.ravel(e.base_values)))
    names = [name for name, _ in columns]
    if len(table := dict(columns)) < len(columns):
        repeated = next(name for name in table if names.count(name) > 1)
        raise ValueError(
            f"The table would have two columns named {repeated!r}. Rename that feature."
        )
    return e.origin.make_frame(table, np.arange(n).repeat(k) if k > 1 else None)


def reasons(e: Explanation, n_reasons: int, direction: Direction) -> Any:
    if direction not in (None, "positive", "negative"):
        raise ValueError(f'direction must be "positive", "negative" or None, not {direction!r}.')
    values = cube(e, "reasons")
    _, k, p = values.shape
    strength = (
        np.abs(values) if direction is None else values if direction == "positive" else -values
    )
    # A stable sort, so that equal contributions are always reported in the same order.
    strongest = np.argsort(-strength, axis=2, kind="stable")[..., : _checks.count(n_reasons, "k")]
    rows, outputs, ranks = np.nonzero(np.take_along_axis(strength, strongest, axis=2) > 0)
    features = strongest[rows, outputs, ranks]
    columns = {
        "row": rows,
        **dict(_output_column(e, outputs, k)),
        "rank": ranks + 1,
        "feature": np.array(feature_names(e, p), object)[features],
        "value": values_at(e, rows, features),
        "contribution": values[rows, outputs, features],
    }
    return e.origin.make_frame(columns, rows)


def values_at(e: Explanation, rows: NDArray[np.intp], features: NDArray[np.intp]) -> NDArray[Any]:
    """Those cells of the data: floats, or text if it has labels, so that a column has one type."""
    n, _, p = cube(e, "reasons").shape
    if (read := cell_reader(e, (n, p))) is None:
        return np.full(len(rows), np.nan)
    places = np.split(np.argsort(features), np.bincount(features, minlength=p).cumsum()[:-1])
    columns = [read(feature, rows[own]) for feature, own in enumerate(places)]
    is_numeric = all(column.dtype.kind in "biuf" for column in columns)
    cells = np.empty(len(rows), np.float64 if is_numeric else object)
    for own, column in zip(places, columns, strict=True):
        cells[own] = column if is_numeric else list(map(_as_text, column.tolist()))
    return cells


def _as_text(value: Any) -> str | None:
    if isinstance(value, float):
        return None if value != value else str(value).removesuffix(".0")
    if isinstance(value, tuple):
        return ", ".join(_as_text(each) or "missing" for each in value)
    return None if value is None or type(value).__name__ == "NAType" else str(value)


def _output_column(
    e: Explanation, outputs: NDArray[np.intp], count: int
) -> list[tuple[str, NDArray[Any]]]:
    names = np.array(list_names(e.output_names, "{}", count), object)
    return [("output", names[outputs])] if "output" in e.axes else []


def list_names(given: Any, pattern: str, count: int) -> list[str]:
    """An axis's names as text. Without any, `pattern` is filled with each position."""
    if given is None:
        return list(map(pattern.format, range(count)))
    return [given] if isinstance(given, str) else list(map(str, given))
