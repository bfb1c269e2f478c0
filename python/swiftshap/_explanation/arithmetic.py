"""Sums, multiples and reductions of explanations.

Rows share their samples, so their errors are not independent. A result's standard errors are
therefore bounds, which hold however the errors are correlated.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from swiftshap._explanation.indexing import Axis, abridge

if TYPE_CHECKING:
    from swiftshap._explanation.explanation import Explanation

Operation = Callable[[Any, Any], Any]


def position_of(e: Explanation, axis: int | str) -> int:
    if isinstance(axis, str) and axis in e.axes:
        return list(map(str, e.axes)).index(axis)
    if isinstance(axis, int | np.integer) and -len(e.axes) <= axis < len(e.axes):
        return int(axis) % len(e.axes)
    raise ValueError(f"This Explanation has no axis {axis!r}: its axes are {e.axes}.")


def reduce(
    e: Explanation, function: Operation, axis: int | Axis | None, errors_by: Operation = np.max
) -> Explanation:
    """`function` and `errors_by` take an array and its axes. None is all of them."""
    gone = tuple(range(len(e.axes))) if axis is None else (position_of(e, axis),)
    axes = tuple(name for position, name in enumerate(e.axes) if position not in gone)
    kinds = {e.axes[position] for position in gone}
    base_axes = [position for position, name in enumerate(e.axes) if name != "feature"]
    gone_from_base = tuple(i for i, position in enumerate(base_axes) if position in gone)
    if "feature" in kinds and "feature" in axes and e.partners:
        is_first = gone[0] == e.axes.index("feature")
        names, data, shown = e.partners if is_first else (e.feature_names, e.data, e.display_data)
        e = e.replaced(feature_names=names, _data=data, _display_data=shown, partners=None)
    result = e.replaced(values=function(e.values, gone), axes=axes)
    if e.base_values is not None and gone_from_base:
        result.base_values = function(e.base_values, gone_from_base)
    if e.standard_errors is not None:
        result.standard_errors = errors_by(e.standard_errors, gone)
    if "output" in kinds:
        result.output_names = None
    if loses_features := "feature" in kinds and "feature" not in axes:
        result.feature_names = None
    if loses_features or "row" in kinds:
        result.data = result.display_data = None
        result.partners = e.partners._replace(data=None, display_data=None) if e.partners else None
    if "row" in kinds:
        result.origin = e.origin._replace(index=None)
    return result


def add(e: Explanation, other: Any, operation: Operation) -> Explanation:
    if not isinstance(other, type(e)):
        values = operation(e.values, _operand(e, other))
        return e.replaced(values=values, base_values=_apply_to_base(e, other, operation))
    for field in ("axes", "shape", "feature_names", *["output_names"] * ("output" in e.axes)):
        ours, theirs = getattr(e, field), getattr(other, field)
        if ours is not None and theirs is not None and list(ours) != list(theirs):
            raise ValueError(
                f"These explanations differ in their {field}: {abridge(ours)} and "
                f"{abridge(theirs)}. Select the same rows, features and outputs from both."
            )
    bases = e.base_values, other.base_values
    errors = [each.standard_errors for each in (e, other) if each.standard_errors is not None]
    return e.replaced(
        values=operation(e.values, other.values),
        base_values=None if any(base is None for base in bases) else operation(*bases),
        standard_errors=sum(errors) if errors else None,
        units=e.units if e.units == other.units else None,
    )


def scale(e: Explanation, other: Any, operation: Operation) -> Explanation:
    factors, errors = _operand(e, other), e.standard_errors
    return e.replaced(
        values=operation(e.values, factors),
        base_values=_apply_to_base(e, other, operation),
        standard_errors=None if errors is None else np.abs(operation(errors, factors)),
        units=None,
    )


def _operand(e: Explanation, other: Any) -> Any:
    if np.broadcast_shapes(np.shape(other), e.shape) != e.shape:
        raise ValueError(f"The shape {np.shape(other)} does not fit values of the shape {e.shape}.")
    return other if np.isscalar(other) else np.asarray(other)


def _apply_to_base(e: Explanation, other: Any, operation: Operation) -> Any:
    """A base value has a counterpart only in an operand that is the same for all features."""
    operand = np.array(other, ndmin=len(e.axes))
    features = tuple(position for position, axis in enumerate(e.axes) if axis == "feature")
    if e.base_values is None or any(operand.shape[position] > 1 for position in features):
        return None
    return operation(e.base_values, operand.squeeze(features))
