"""The loose arrays that shap's older plots take, gathered into Explanations."""

from __future__ import annotations

from typing import Any

import numpy as np

from swiftshap._explanation import Axis, Explanation
from swiftshap.plots._table import as_explanation, feature_names

_AXES_OF_ONE_OUTPUT: dict[int, tuple[Axis, ...]] = {
    1: ("feature",),
    2: ("row", "feature"),
    3: ("row", "feature", "feature"),
}


def gather(values: Any, features: Any = None, names: Any = None, base: Any = None) -> Explanation:
    """`features` may be a table, one row, or just names. A list of arrays has one per output."""
    if names is None and _are_names(features, values):
        features, names = None, features
    if hasattr(values, "base_values"):
        given = as_explanation(values)
        if features is None and names is None and base is None:
            return given
        values, axes = np.asarray(given.values), given.axes
    else:
        given = Explanation(np.zeros(()), axes=())
        values, axes = _read_values(values)
    sizes = dict(zip(axes, values.shape, strict=True))
    for source in (names, _names_of(features), given.feature_names):
        if source is not None:
            names = [str(name) for name in np.atleast_1d(source)]
            break
    if names is not None and len(names) != sizes.get("feature", 1):
        raise ValueError(
            f"There are {len(names)} feature names for values of shape {values.shape}."
            + _advice_on_outputs(len(names), sizes)
        )
    base = given.base_values if base is None else _read_base(base, sizes)
    explanation = given.replaced(values=values, base_values=base, feature_names=names, axes=axes)
    if features is not None:
        _check_column_order(_names_of(features), given.feature_names)
        explanation.data, explanation.display_data = _read_features(features, sizes), None
    return explanation


def holds_interactions(explanation: Explanation) -> bool:
    return explanation.axes.count("feature") == 2


def pairs_as_features(interactions: Explanation) -> Explanation:
    """Main effects and pairs as the features of a table, whose rows have the same sums."""
    names = feature_names(interactions, interactions.shape[-1])
    first, second = np.triu_indices(len(names))
    values = interactions.values[..., first, second] * np.where(first == second, 1, 2)
    labels = [
        names[i] if i == j else f"{names[i]} * {names[j]}"
        for i, j in zip(first, second, strict=True)
    ]
    base, units, axes = interactions.base_values, interactions.units, interactions.axes[:-1]
    return Explanation(values, base, feature_names=labels, units=units, axes=axes)


def _read_values(given: Any) -> tuple[Any, tuple[Axis, ...]]:
    per_output = isinstance(given, list) and bool(given) and isinstance(given[0], np.ndarray)
    values = np.stack(given, axis=-1) if per_output else np.asarray(given)
    if not 1 <= values.ndim <= 4 or values.dtype.kind not in "iuf":
        raise ValueError(
            f"Expected an array of Shapley values, but got {type(given).__name__} "
            f"of shape {values.shape} and type {values.dtype}."
        )
    if per_output or values.ndim == 4 or (values.ndim == 3 and not _is_symmetric(values)):
        return values, (*_AXES_OF_ONE_OUTPUT[values.ndim - 1], "output")
    return values, _AXES_OF_ONE_OUTPUT[values.ndim]


def _is_symmetric(values: Any) -> bool:
    """What tells interactions from a model that has as many outputs as features."""
    if values.shape[1] != values.shape[2]:
        return False
    some = values[:100]
    return np.allclose(some, some.swapaxes(1, 2), atol=1e-3 * np.abs(some).max(initial=0))


def _are_names(features: Any, values: Any) -> bool:
    is_flat = isinstance(features, list | tuple) or type(features).__name__ == "Index"
    # Beside one row's values, an array of text may be that row's categories.
    if isinstance(features, np.ndarray) and features.ndim == 1:
        is_flat = np.size(getattr(values, "values", values)) > features.size
    return is_flat and all(isinstance(item, str) for item in features)


def _names_of(features: Any) -> Any:
    if hasattr(features, "columns"):
        return list(getattr(features, "column_names", features.columns))
    return list(features.index) if hasattr(features, "iloc") else None


def _check_column_order(columns: Any, explained: Any) -> None:
    if columns and explained and columns != explained and set(columns) == set(explained):
        raise ValueError("The features are not in the Explanation's order. Leave them out.")


def _read_features(features: Any, sizes: dict[Axis, int]) -> Any:
    n_rows, n_features = sizes.get("row", 1), sizes.get("feature", 1)
    if hasattr(features, "tocsr"):
        data = features.tocsr() if n_rows > 1 else features.toarray()
    else:
        data = np.asarray(features, dtype=object if isinstance(features, list) else None)
    if data.shape != (n_rows, n_features) and (n_rows, *data.shape) != (1, n_features):
        raise ValueError(
            f"The features have shape {data.shape}, but the values are for {n_rows} rows and "
            f"{n_features} features. Pass the rows that were explained."
            + _advice_on_outputs(data.shape[-1] if data.ndim else 0, sizes)
        )
    return data.reshape((n_rows, n_features) if "row" in sizes else n_features)


def _advice_on_outputs(n_features: int, sizes: dict[Axis, int]) -> str:
    """Older tutorials write shap_values[1] for a class, which now picks a row's (p, k) values."""
    if sizes.get("row") != n_features or sizes.get("feature") == n_features:
        return ""
    return " Outputs are on the last axis: class 1 is shap_values[..., 1], not shap_values[1]."


def _read_base(base: Any, sizes: dict[Axis, int]) -> Any:
    shape = tuple(size for axis, size in sizes.items() if axis != "feature")
    given = np.squeeze(np.asarray(base, dtype=float))
    if given.ndim and given.shape != shape[-given.ndim :]:
        raise ValueError(
            f"There are {given.size} base values. If the model has several outputs, choose one: "
            "for example expected_value[1] with shap_values[..., 1]."
        )
    return np.broadcast_to(given, shape)
