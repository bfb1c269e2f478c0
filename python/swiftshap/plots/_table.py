"""An Explanation, checked once and laid out as rows by features for every plot."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._explanation import Explanation
from swiftshap._explanation.cells import CellReader, cell_reader
from swiftshap._explanation.tables import list_names
from swiftshap.plots import _rows, _text
from swiftshap.plots._column import Floats

_ROWS_AT_ONCE = 16_384
_REDUCTIONS = {"max", "mean", "min", "percentile", "sum"}


class Table:
    """The values of one output, as (n, p) even for a single row or a single feature."""

    def __init__(self, explanation: Any) -> None:
        self.explanation = explanation = one_output(explanation)
        axes = explanation.axes
        if axes.count("feature") > 1:
            raise ValueError(
                "This Explanation holds interactions. Draw them with plots.interactions, "
                "or add them up to Shapley values with e.sum(-1)."
            )
        sizes = dict(zip(axes, explanation.shape, strict=True))
        self.n_rows, self.n_features = sizes.get("row", 1), sizes.get("feature", 1)
        self.values: Floats = self._as_table(finite_values(explanation))
        errors = explanation.standard_errors
        self.errors: Floats | None = None if errors is None else self._as_table(errors)
        self.names = feature_names(explanation, self.n_features)

    def _as_table(self, array: Any) -> Any:
        return np.reshape(array, (self.n_rows, self.n_features))

    @cached_property
    def _reader(self) -> CellReader | None:
        return cell_reader(self.explanation, (self.n_rows, self.n_features))

    @property
    def has_data(self) -> bool:
        return self._reader is not None

    @cached_property
    def importance(self) -> Floats:
        return mean_absolute(self.values)

    @cached_property
    def base_values(self) -> Floats:
        if self.explanation.base_values is None:
            raise ValueError("This plot starts from the base value, but the Explanation has none.")
        return np.broadcast_to(np.asarray(self.explanation.base_values, float), self.n_rows)

    @cached_property
    def outputs(self) -> Floats:
        outputs: Floats = self.base_values + self.values.sum(axis=1, dtype=float)
        return outputs

    def cells(self, feature: int, rows: NDArray[np.intp]) -> NDArray[Any]:
        if self._reader is None:
            raise ValueError("This plot needs the features' values, but there is no data.")
        return self._reader(feature, rows)

    def position(self, feature: str | int) -> int:
        return position_among(self.names, feature)

    def lines(self, max_display: int | None, order: Any = None, fold: bool = True) -> list[Line]:
        """At most `max_display` lines. With `fold`, the last sums the features left over."""
        ranked = self.ranking(order)
        shown = ranked[: check_max_display(max_display)]
        if fold and len(shown) < self.n_features:
            shown = shown[:-1] if len(shown) == max_display else shown
            rest = sorted(set(range(self.n_features)).difference(shown))
            return [*(Line(self, [feature]) for feature in shown), Line(self, rest)]
        return [Line(self, [feature]) for feature in shown]

    def ranking(self, order: Any = None) -> list[int]:
        """Features by importance, or as `order` has them."""
        if order is None:
            return [int(feature) for feature in np.argsort(-self.importance, kind="stable")]
        ranked = [self.position(feature) for feature in as_positions(order, self.n_features)]
        if not ranked or len(set(ranked)) < len(ranked):
            raise ValueError("The order must name at least one feature, and none twice.")
        return ranked

    def row_order(self, order: Any, totals: Floats) -> NDArray[np.intp]:
        """Rows by rising `totals`, or as `order` has them."""
        if order is None:
            return np.argsort(totals, kind="stable")
        rows = np.asarray(as_positions(order, self.n_rows))
        if rows.ndim != 1 or rows.dtype.kind not in "iu":
            raise ValueError(f"An order of rows must be positions or an Explanation: {order!r}.")
        return rows

    def axis_label(self, quantity: str, with_error: bool = False, units: str | None = None) -> str:
        """`quantity` with its output and scale; `with_error` suits plots without error bars."""
        label = label_with_scale(quantity, self.explanation, units)
        if with_error and self.errors is not None:
            typical = float(np.mean(self.errors[_rows.sample(self.n_rows, _ROWS_AT_ONCE)]))
            label += f"\nsampled; mean standard error {typical:.2g}"
        return label


@dataclass(frozen=True)
class Line:
    """One line of a plot: a feature, or the sum of several."""

    table: Table
    features: list[int]

    @property
    def feature(self) -> int | None:
        return self.features[0] if len(self.features) == 1 else None

    @property
    def name(self) -> str:
        if self.feature is None:
            return _text.count(len(self.features), "other feature")
        return _text.literal(self.table.names[self.feature])

    @cached_property
    def values(self) -> Floats:
        table = self.table.values
        if self.feature is not None:
            return np.ascontiguousarray(table[:, self.feature])
        chosen = np.zeros(table.shape[1], table.dtype)
        chosen[self.features] = 1
        return np.asarray(table @ chosen)

    @property
    def error(self) -> float:
        """The mean standard error. NaN if exact, and for a sum, whose terms are correlated."""
        if self.table.errors is None or self.feature is None:
            return np.nan
        return float(self.table.errors[:, self.feature].mean())

    def name_with_value(self, separator: str = " = ") -> str:
        """The name and what the first row has there."""
        if self.feature is None or not self.table.has_data:
            return self.name
        cell = self.table.cells(self.feature, np.array([0]))[0]
        return f"{self.name}{separator}{_text.feature_value(cell)}"


def as_explanation(given: Any) -> Explanation:
    """Ours as it is, or shap's converted."""
    if isinstance(given, Explanation):
        return given
    if not hasattr(given, "base_values"):
        raise TypeError(
            f"Expected an Explanation, not {type(given).__name__}. Pass explainer(X) rather than "
            "explainer.shap_values(X), or use summary_plot, which takes arrays."
        )
    steps = {step.name for step in getattr(given, "op_history", ())}
    if steps & _REDUCTIONS and np.ndim(given.values) == 1:
        # shap reduces the data too, which would make a summary look like one row.
        return Explanation(given.values, feature_names=given.feature_names)
    fields = given.values, given.base_values, given.data, given.feature_names
    return Explanation(*fields, display_data=given.display_data)


def one_output(given: Any) -> Explanation:
    explanation = as_explanation(given)
    if "output" not in explanation.axes:
        return explanation
    if (n_outputs := explanation.shape[-1]) == 1:
        return explanation[..., 0]
    names = explanation.output_names or list(range(n_outputs))
    listed = ", ".join(map(repr, names[:5])) + ", ..." * (n_outputs > 5)
    raise ValueError(
        f"This Explanation has {n_outputs} outputs ({listed}). "
        f"Which one should be drawn? Choose it with, for example, e[..., {n_outputs - 1}]."
    )


def finite_values(explanation: Explanation) -> Floats:
    values = np.asarray(explanation.values)
    if not values.size:
        raise ValueError(f"There is nothing to draw: the values have shape {values.shape}.")
    values = values if values.dtype == np.float32 else values.astype(float, copy=False)
    if not np.isfinite(values.sum(dtype=float)):
        raise ValueError("The values to draw include NaN or infinity.")
    return values


def mean_absolute(values: Floats) -> Floats:
    """Over the first axis, without a copy of the whole array."""
    starts = range(0, len(values), _ROWS_AT_ONCE)
    sums = [np.abs(values[at : at + _ROWS_AT_ONCE]).sum(axis=0, dtype=float) for at in starts]
    means: Floats = np.sum(sums, axis=0) / len(values)
    return means


def feature_names(explanation: Explanation, n_features: int) -> list[str]:
    return list_names(explanation.feature_names, "Feature {}", n_features)


def position_among(names: list[str], feature: Any) -> int:
    if isinstance(feature, Integral) and -len(names) <= int(feature) < len(names):
        return int(feature) % len(names)
    if isinstance(feature, str) and feature in names:
        return names.index(feature)
    raise ValueError(f"There is no feature {feature!r} among the {len(names)}: {names[:5]}.")


def as_positions(order: Any, size: int) -> Any:
    """A list as it is. An Explanation holds scores, highest first, unless it is an `argsort`."""
    if not hasattr(order, "base_values"):
        return order
    scores = np.asarray(order.values)
    if scores.shape != (size,):
        raise ValueError(f"An order needs {size} scores, but this one has shape {scores.shape}.")
    is_argsort = scores.dtype.kind in "iu" and np.array_equal(np.sort(scores), np.arange(size))
    return scores if is_argsort else np.argsort(-scores, kind="stable")


def check_max_display(max_display: int | None) -> int | None:
    if max_display is not None and not (isinstance(max_display, Integral) and max_display >= 1):
        raise ValueError(f"max_display must be a positive integer or None, not {max_display!r}.")
    return max_display


def label_with_scale(quantity: str, explanation: Explanation, units: str | None = None) -> str:
    if isinstance(explanation.output_names, str):
        quantity += f" for {_text.literal(explanation.output_names)}"
    units = units or explanation.units
    return f"{quantity} ({_text.literal(units)})" if units else quantity
