"""LightGBM's splits and leaves as `Nodes`: within a tree, the splits first and then the leaves."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._forest import CATEGORICAL, MISSING_GOES_LEFT, ZERO_IS_MISSING, Nodes
from swiftshap.loaders._arrays import category_starts, starts_of
from swiftshap.loaders._errors import damaged
from swiftshap.loaders._lightgbm_model import (
    CATEGORICAL_BIT,
    DEFAULT_LEFT_BIT,
    MISSING_NAN,
    MISSING_NONE,
    MISSING_TYPE_SHIFT,
    MISSING_ZERO,
    Trees,
)

#: LightGBM reads any input no larger than this in magnitude as zero.
ZERO_BAND = float(np.float32(1e-35))


def read_trees(trees: Trees) -> tuple[Nodes, NDArray[np.int64]]:
    """The nodes, and where each tree starts among them."""
    n_splits = trees.n_leaves - 1
    tree_starts = starts_of(n_splits + trees.n_leaves)
    runs = np.column_stack((n_splits, trees.n_leaves)).ravel()
    is_split = np.repeat(np.tile([True, False], len(n_splits)), runs)
    is_leaf = ~is_split
    first_leaf = np.repeat(n_splits, n_splits)

    def per_node(at_splits: NDArray[Any], at_leaves: Any) -> NDArray[Any]:
        field = np.empty(len(is_split), at_splits.dtype)
        field[is_split], field[is_leaf] = at_splits, at_leaves
        return field

    flags = _flags(trees)
    nodes = Nodes(
        left=per_node(_node_numbers(trees.left, first_leaf), -1),
        right=per_node(_node_numbers(trees.right, first_leaf), -1),
        feature=per_node(trees.feature, 0),
        threshold=per_node(_outside_zero_band(trees.threshold), 0),
        flags=per_node(flags, 0),
        cover=per_node(trees.split_count.astype(np.float64), trees.leaf_count),
        value=per_node(np.zeros(len(flags)), trees.leaf_value)[:, None],
    )
    if trees.set_sizes.size:
        owners = np.flatnonzero(nodes.flags & CATEGORICAL)
        starts = category_starts(len(is_split), owners, trees.set_sizes)
        nodes = replace(nodes, category_starts=starts, categories=trees.categories)
    return nodes, tree_starts


def _node_numbers(children: NDArray[np.int32], first_leaf: NDArray[np.int32]) -> NDArray[np.int32]:
    # Checked here because, once renumbered, a split past the last would pass for a leaf.
    if ((children >= first_leaf) | (~children > first_leaf)).any():
        raise damaged("a split's child is outside its tree")
    return np.where(children < 0, first_leaf + ~children, children)


def _outside_zero_band(threshold: NDArray[np.float64]) -> NDArray[np.float64]:
    """Move thresholds that cut the band to its edge, so that all of it goes where zero goes."""
    edge = np.where(threshold < 0, np.nextafter(-ZERO_BAND, -np.inf), ZERO_BAND)
    return np.where(np.abs(threshold) <= ZERO_BAND, edge, threshold)


def _flags(trees: Trees) -> NDArray[np.uint8]:
    missing_type = trees.decision_type >> MISSING_TYPE_SHIFT
    if ((missing_type < MISSING_NONE) | (missing_type > MISSING_NAN)).any():
        raise damaged("a split has an unknown decision_type")
    default_left = trees.decision_type & DEFAULT_LEFT_BIT != 0
    # Without a missing type, NaN is compared as zero and the default side means nothing.
    missing_left = np.where(missing_type == MISSING_NONE, trees.threshold >= 0, default_left)
    numeric = missing_left * MISSING_GOES_LEFT | (missing_type == MISSING_ZERO) * ZERO_IS_MISSING
    # At a categorical split NaN goes right, whatever the other bits say.
    return np.where(trees.decision_type & CATEGORICAL_BIT, CATEGORICAL, numeric).astype(np.uint8)
