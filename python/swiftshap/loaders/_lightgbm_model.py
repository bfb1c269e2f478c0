"""A LightGBM model in LightGBM's own terms, as both its text and its dump are first read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A split's `decision_type` holds two flags and, above them, one of three missing types.
CATEGORICAL_BIT = 1
DEFAULT_LEFT_BIT = 2
MISSING_TYPE_SHIFT = 2
MISSING_NONE, MISSING_ZERO, MISSING_NAN = range(3)


@dataclass(frozen=True)
class Trees:
    """The splits of all trees end to end, and likewise their leaves."""

    #: Per tree. A tree has one split fewer than it has leaves.
    n_leaves: NDArray[np.int32]
    #: Counted within the tree; a negative child ``c`` is leaf ``~c``.
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: NDArray[np.float64]
    decision_type: NDArray[np.int32]
    split_count: NDArray[np.int32]
    leaf_count: NDArray[np.int32]
    leaf_value: NDArray[np.float64]
    #: How many of `categories` each categorical split lists, in the splits' order.
    set_sizes: NDArray[np.integer]
    categories: NDArray[np.int32]


@dataclass(frozen=True)
class Columns:
    """What the model records about its training table."""

    names: list[str]
    #: The highest code seen in each categorical feature; -1 if LightGBM did not keep the feature.
    highest_codes: dict[int, int]
    #: The least and greatest value seen in each numeric feature.
    ranges: list[tuple[float, float]]
    #: One list of labels per category-typed column, in column order.
    pandas_categorical: list[list[Any]]


@dataclass(frozen=True)
class Model:
    trees: Trees
    columns: Columns
    #: As the file has them, not yet checked.
    max_feature_idx: Any
    num_tree_per_iteration: Any
    #: The objective's name and options, such as ``binary sigmoid:1``; empty for a custom one.
    objective: str
    average_output: bool


def linear_trees_error() -> ValueError:
    return ValueError(
        "its leaves hold linear models, which TreeSHAP cannot explain exactly. Train it with "
        "linear_tree=False."
    )
