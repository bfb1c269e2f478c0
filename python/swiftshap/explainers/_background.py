"""The rows that stand in for absent features, in each form that users pass them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swiftshap._data import RowReader, Rows
from swiftshap.explainers._arguments import finite_numbers
from swiftshap.maskers import Summary


@dataclass(frozen=True)
class Background:
    rows: Rows
    #: One per row, with a mean of 1; None if they are equal.
    weights: NDArray[np.float64] | None


def read_background(reader: RowReader, data: Any, weights: ArrayLike | None) -> Background:
    table, own_weights = unwrap(data, weights)
    rows = reader.read_background(table)
    return Background(rows, read_weights(own_weights, rows.n_rows))


def unwrap(data: Any, weights: ArrayLike | None) -> tuple[Any, ArrayLike | None]:
    """The table and weights in a masker or summary, ours or shap's; else the arguments."""
    if isinstance(data, Summary):
        return data.data, _either(data.weights, weights)
    classes = {cls.__name__ for cls in type(data).__mro__ if cls.__module__.startswith("shap.")}
    if "Independent" in classes:
        names, dtypes = getattr(data, "feature_names", None), getattr(data, "data_dtypes", None)
        return _restore_frame(data.data, names, dtypes), weights
    if classes & {"DenseData", "SparseData"}:
        weights = _either(data.weights, weights)
        table = data.data.T if data.transposed else data.data
        # shap numbers the columns of an array, as text.
        is_named = data.group_names is not None and list(data.group_names) != [
            str(column) for column in range(table.shape[1])
        ]
        return _restore_frame(table, data.group_names if is_named else None, None), weights
    if classes:
        raise TypeError(
            f"data is shap's {type(data).__name__}, which defines other values than Shapley values "
            "against a background. Pass the table itself, or an Independent masker."
        )
    return data, weights


def _either(own: ArrayLike | None, given: ArrayLike | None) -> ArrayLike | None:
    if own is not None and given is not None:
        raise ValueError("data is a summary with its own weights. Drop background_weights.")
    return given if own is None else own


def read_weights(weights: ArrayLike | None, n_rows: int) -> NDArray[np.float64] | None:
    if n_rows == 0:
        raise ValueError("data has no rows. Pass at least one background row, or no data.")
    if weights is None:
        return None
    numbers = finite_numbers(weights, "background_weights")
    if numbers.shape != (n_rows,):
        raise ValueError(
            f"background_weights has the shape {numbers.shape}, but data has {n_rows} rows."
        )
    if numbers.min() < 0 or numbers.max() == 0:
        raise ValueError("background_weights must not be negative, and must not all be zero.")
    scaled: NDArray[np.float64] = numbers / numbers.max()  # first, so the sum cannot overflow
    return np.asarray(scaled * (n_rows / scaled.sum()))


def _restore_frame(values: Any, names: Any, dtypes: Any) -> Any:
    """shap keeps a frame's values apart from its names, by which columns must be matched."""
    if names is None:
        return values
    import pandas as pd

    frame = pd.DataFrame(values, columns=names)
    return frame.infer_objects() if dtypes is None else frame.astype(dtypes)
