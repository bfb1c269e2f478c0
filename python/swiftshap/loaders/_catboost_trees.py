"""Lays CatBoost's trees out as nodes. It goes right when a value exceeds a border."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._forest import Nodes
from swiftshap.loaders._arrays import starts_of
from swiftshap.loaders._catboost_model import FreeTrees, Model, ObliviousTrees
from swiftshap.loaders._errors import damaged

_DEEPEST_OBLIVIOUS = 16


@dataclass(frozen=True)
class Splits:
    """Every split that the model knows, in CatBoost's order."""

    feature: NDArray[np.int32]
    threshold: NDArray[np.float64]
    flags: NDArray[np.uint8]


@dataclass(frozen=True)
class _Shape:
    """Trees whose nodes name a split or a leaf by its position. Children count within a tree."""

    starts: NDArray[np.int64]
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    split: NDArray[np.int32]
    leaf: NDArray[np.int64]
    cover: NDArray[np.float64]


def read_trees(model: Model, splits: Splits) -> tuple[Nodes, NDArray[np.int64]]:
    """The nodes and the tree starts."""
    weights = model.leaf_weights
    if len(weights) != len(model.leaf_values):
        raise ValueError(
            "it lacks the training weight of its leaves, by which absent features are averaged. "
            "Use the model as CatBoost trained it."
        )
    if isinstance(model.trees, ObliviousTrees):
        shape = _oblivious_shape(model.trees, weights)
    else:
        shape = _free_shape(model.trees, weights)
    used = shape.split[shape.left >= 0]
    if used.size and not 0 <= used.min() <= used.max() < len(splits.feature):
        raise damaged(f"a tree uses a split that is not among its {len(splits.feature)}")

    def of_nodes(field: NDArray[Any]) -> NDArray[Any]:
        # The filler serves a model of single leaves, which has no splits.
        taken: NDArray[Any] = np.append(field, field.dtype.type(0)).take(shape.split, mode="clip")
        return taken

    nodes = Nodes(
        left=shape.left,
        right=shape.right,
        feature=of_nodes(splits.feature),
        threshold=of_nodes(splits.threshold),
        flags=of_nodes(splits.flags),
        cover=shape.cover,
        value=(model.leaf_values * model.scale).take(shape.leaf, axis=0),
    )
    return nodes, shape.starts


def _oblivious_shape(trees: ObliviousTrees, weights: NDArray[np.float64]) -> _Shape:
    """Complete trees, level by level, with the last split at the root as in CatBoost's values."""
    depths = trees.depths.astype(np.int64)
    is_sound = ((depths >= 0) & (depths <= _DEEPEST_OBLIVIOUS)).all()
    if not is_sound or (2**depths).sum() != len(weights) or depths.sum() != len(trees.splits):
        raise damaged("the depths of its trees do not fit their splits and leaves")
    starts, leaf_starts = starts_of(2 ** (depths + 1) - 1), starts_of(2**depths)
    split_ends = np.cumsum(depths)
    left, split = np.full(starts[-1], -1, np.int32), np.zeros(starts[-1], np.int32)
    leaf, cover = np.zeros(starts[-1], np.int64), np.empty(starts[-1])
    for depth in np.unique(depths).tolist():
        alike = np.flatnonzero(depths == depth)[:, None]
        leaves = leaf_starts[alike] + np.arange(2**depth)
        level_cover = weights[leaves]
        for level in range(depth, -1, -1):
            within = np.arange(2**level - 1, 2 ** (level + 1) - 1)
            nodes = starts[alike] + within
            if level == depth:
                leaf[nodes] = leaves
            else:
                left[nodes] = 2 * within + 1
                split[nodes] = trees.splits[split_ends[alike] - 1 - level]
                level_cover = level_cover[:, ::2] + level_cover[:, 1::2]
            cover[nodes] = level_cover
    return _Shape(starts, left, left + 1, split, leaf, cover)


def _free_shape(trees: FreeTrees, weights: NDArray[np.float64]) -> _Shape:
    n_nodes = len(trees.left)
    cover, leaf = np.zeros(n_nodes), np.zeros(n_nodes, np.int64)
    levels, level, n_reached = [], trees.starts[:-1], 0
    while level.size:
        if (n_reached := n_reached + level.size) > n_nodes:
            raise damaged("its nodes do not form trees")
        is_split = trees.left[level] >= 0
        ends = level[~is_split]
        leaf[ends] = trees.leaves[ends]
        cover[ends] = weights[leaf[ends]]
        levels.append(level[is_split])
        level = np.concatenate((trees.left[levels[-1]], trees.right[levels[-1]]))
    for level in reversed(levels):
        cover[level] = cover[trees.left[level]] + cover[trees.right[level]]
    root = np.repeat(trees.starts[:-1], np.diff(trees.starts))
    left, right = ((side - root).astype(np.int32) for side in (trees.left, trees.right))
    return _Shape(trees.starts, left, right, trees.splits, leaf, cover)
