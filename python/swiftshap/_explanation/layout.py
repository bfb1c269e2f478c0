"""Finds what the axes of a user's arrays run over, from the shapes that they agree on."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from swiftshap._explanation.indexing import Axis

if TYPE_CHECKING:
    from swiftshap._explanation.explanation import Explanation

#: The ways to read an array of values, likeliest first.
_LAYOUTS: tuple[tuple[Axis, ...], ...] = (
    (),
    ("feature",),
    ("row",),
    ("row", "feature"),
    ("feature", "output"),
    ("feature", "feature"),
    ("row", "output"),
    ("row", "feature", "output"),
    ("row", "feature", "feature"),
    ("feature", "feature", "output"),
    ("row", "feature", "feature", "output"),
)


def infer_axes(e: Explanation) -> tuple[Axis, ...]:
    layouts = [axes for axes in _LAYOUTS if _fits(e, axes)]
    if not layouts:
        raise ValueError(_describe_shapes(e))
    if e.base_values is None:
        return layouts[0]
    # Prefer a reading that has a base value for each row and output, except that one base value
    # for a whole table is far commoner than one row's interactions, or than one for all outputs.
    given = np.shape(e.base_values)
    usual = (("row", "feature"), *[("row", "feature", "feature")] * (given == ()))
    return min(layouts, key=lambda axes: axes not in usual and base_shape(e, axes) != given)


def base_shape(e: Explanation, axes: tuple[Axis, ...]) -> tuple[int, ...]:
    return tuple(n for n, axis in zip(e.shape, axes, strict=True) if axis != "feature")


def _fits(e: Explanation, axes: tuple[Axis, ...]) -> bool:
    sizes = dict(zip(axes, e.shape, strict=False))
    if len(axes) != len(e.shape) or tuple(map(sizes.get, axes)) != e.shape:
        return False
    bases = base_shape(e, axes)
    data_shape = tuple(size for axis, size in sizes.items() if axis != "output")
    return (
        np.shape(e.base_values) in (bases, bases[1:] if "row" in axes else bases, ())
        and all(data is None or data.shape == data_shape for data in (e.data, e.display_data))
        and (e.standard_errors is None or e.standard_errors.shape == e.shape)
        and _names_fit(e.feature_names, sizes.get("feature"))
        and _names_fit(e.output_names, sizes.get("output"))
    )


def _names_fit(names: Any, size: int | None) -> bool:
    if names is None:
        return True
    if isinstance(names, str):
        return size is None
    return len(names) == (1 if size is None else size)


def _describe_shapes(e: Explanation) -> str:
    fields = (
        "base_values",
        "data",
        "display_data",
        "feature_names",
        "output_names",
        "standard_errors",
    )
    given = {field: getattr(e, field) for field in ("values", *fields)}
    shapes = ", ".join(f"{k} {np.shape(v)}" for k, v in given.items() if v is not None)
    return (
        f"These shapes do not fit together: {shapes}. For n rows, p features and k outputs, "
        "pass values (n, p[, k]), base_values (n[, k]) and data (n, p)."
    )
