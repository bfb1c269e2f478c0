"""Checked conversions and whole-forest index arithmetic that the loaders share."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swiftshap._forest import CATEGORICAL, Nodes
from swiftshap.loaders._errors import damaged

INT32_MAX = 2**31 - 1
#: A model with no trees yet may still claim this many outputs.
_MOST_OUTPUTS_WITHOUT_TREES = 2**16


def as_int32(values: ArrayLike, name: str) -> NDArray[np.int32]:
    """Convert without truncating a fraction or wrapping a large number around."""
    array = np.asarray(values)
    if array.size == 0:
        return np.empty(0, np.int32)
    fits = np.can_cast(array.dtype, np.int32) or (
        array.dtype.kind in "iu" and array.min() >= -INT32_MAX - 1 and array.max() <= INT32_MAX
    )
    if not fits or array.ndim != 1:
        raise damaged(f"{name} is not a list of 32-bit integers")
    return array.astype(np.int32, copy=False)


def as_float32(values: ArrayLike) -> NDArray[np.float32]:
    """Round to float32; a number beyond its range becomes infinite, as it does in C."""
    with np.errstate(over="ignore"):
        return np.asarray(values, dtype=np.float32)


def as_count(value: Any, name: str, most: int = INT32_MAX) -> int:
    """A size that a file claims, checked before anything is allocated for it."""
    if not str(value).isdecimal() or int(value) > most:
        raise damaged(f"{name} is {value!r}, not a count of at most {most}")
    return int(value)


def as_output_count(value: Any, name: str, n_fed: int) -> int:
    """The number of outputs that a file claims, when its trees can feed `n_fed` at most."""
    return max(as_count(value, name, max(n_fed, _MOST_OUTPUTS_WITHOUT_TREES)), 1)


def starts_of(sizes: ArrayLike) -> NDArray[np.int64]:
    """Where each of consecutive runs starts, followed by where the last one ends."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))


def positions_in_runs(sizes: NDArray[np.integer]) -> NDArray[np.int64]:
    """Count from zero within each run: sizes 2, 3 give 0, 1, 0, 1, 2."""
    starts = starts_of(sizes)
    return np.arange(starts[-1], dtype=np.int64) - np.repeat(starts[:-1], sizes)


def category_starts(n_nodes: int, owners: ArrayLike, sizes: ArrayLike) -> NDArray[np.int64]:
    """`Nodes.category_starts` for sets that belong to the nodes `owners`, in ascending order."""
    node_sizes = np.zeros(n_nodes, np.int64)
    node_sizes[np.asarray(owners, dtype=np.int64)] = sizes
    return starts_of(node_sizes)


def equal_rounds(n_trees: int, trees_per_round: int) -> NDArray[np.int64]:
    """`Forest.round_starts` for a model that adds the same number of trees in every round."""
    if trees_per_round < 1 or n_trees % trees_per_round:
        raise damaged(f"{n_trees} trees do not make whole rounds of {trees_per_round}")
    return np.arange(0, n_trees + 1, trees_per_round, dtype=np.int64)


def categorical_features(nodes: Nodes) -> frozenset[int]:
    """The features that some categorical split reads."""
    return frozenset(nodes.feature[nodes.flags & CATEGORICAL != 0].tolist())
