"""Checks for arguments that several explainers take."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from swiftshap import _checks, _core
from swiftshap._data.matching import list_some

_MAX_THREADS = 1024


def thread_limit(n_jobs: int | None) -> int:
    """The engine's form of `n_jobs`, in which 0 means every available CPU."""
    if n_jobs is None or n_jobs == -1:
        return 0
    if whole_number(n_jobs, "n_jobs") == 0:
        raise ValueError("n_jobs is 0. Pass a number of threads, or None for all available CPUs.")
    # As in scikit-learn, -2 leaves one CPU free.
    return (
        min(int(n_jobs), _MAX_THREADS)
        if n_jobs > 0
        else max(_core.available_cpus() + 1 + n_jobs, 1)
    )


def whole_number(value: Any, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}.") from None


def float_type(dtype: DTypeLike) -> np.dtype[Any]:
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise ValueError(f"dtype must be np.float64 or np.float32, not {np.dtype(dtype)}.")
    return np.dtype(dtype)


def read_names(feature_names: Iterable[str] | None, n_features: int) -> tuple[str, ...] | None:
    if feature_names is None:
        return None
    names = (feature_names,) if isinstance(feature_names, str) else tuple(map(str, feature_names))
    if len(names) != n_features:
        raise ValueError(
            f"feature_names has {len(names)} names, but the model has {n_features} features."
        )
    return names


def read_output_names(names: Iterable[str] | None, n_outputs: int) -> tuple[str, ...] | None:
    if names is None:
        return None
    if len(texts := tuple(map(str, names))) != n_outputs:
        raise ValueError(
            f"output_names has {len(texts)} names, but the model has {n_outputs} outputs."
        )
    return texts


def read_offsets(base_margin: ArrayLike, n_rows: int, n_outputs: int) -> NDArray[np.float64]:
    """`base_margin` with the shape (n_rows, n_outputs). One number serves for all."""
    offsets = finite_numbers(base_margin, "base_margin")
    shape = (n_rows, n_outputs)
    if offsets.ndim == 0:
        return np.broadcast_to(offsets, shape)
    if offsets.shape == shape or (1 in shape and offsets.shape == (n_rows * n_outputs,)):
        return offsets.reshape(shape)
    raise ValueError(
        f"base_margin has the shape {offsets.shape}, but {n_rows} rows of this model need "
        f"{shape if n_outputs > 1 else (n_rows,)}."
    )


def finite_numbers(values: ArrayLike, name: str) -> NDArray[np.float64]:
    try:
        numbers = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}") from None
    if not (is_finite := np.isfinite(numbers)).all():
        position = int(np.argmin(is_finite))
        raise ValueError(
            f"{name} must be finite, but holds {numbers.flat[position]} at position {position}."
        )
    return numbers


def read_seed(seed: int | None) -> int:
    return _checks.count(seed or 0, "seed", least=0)


def class_positions(y: ArrayLike | None, n_rows: int, classes: Sequence[Any]) -> NDArray[np.intp]:
    if y is None:
        raise ValueError('model_output="log_loss" needs the true labels. Pass y.')
    labels = np.asarray(y).ravel().tolist()
    if len(labels) != n_rows:
        raise ValueError(f"y has {len(labels)} labels, but X has {n_rows} rows.")
    positions = {label: position for position, label in enumerate(classes)}
    if unknown := [label for label in labels if label not in positions]:
        raise ValueError(
            f"y holds {unknown[0]!r}, which is not among the classes ({list_some(classes)})."
        )
    return np.array([positions[label] for label in labels], np.intp)
