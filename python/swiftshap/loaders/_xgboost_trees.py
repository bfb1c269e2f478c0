"""XGBoost's trees as `Nodes`. Each field is joined over all trees and converted in one pass."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._forest import CATEGORICAL, MISSING_GOES_LEFT, Nodes
from swiftshap.loaders._arrays import as_count, as_float32, as_int32, category_starts, starts_of
from swiftshap.loaders._errors import damaged

Trees = list[dict[str, Any]]


@np.errstate(invalid="ignore")  # Damage can make any NaN; the engine names those that matter.
def read_trees(trees: Trees, tree_weights: Any) -> tuple[Nodes, NDArray[np.int64]]:
    """The nodes of a saved model's trees, scaled by DART's weights if any, and the tree starts."""
    width = _leaf_width(trees)
    sizes = _sizes(trees, "left_children")
    tree_starts = starts_of(sizes)

    def integers(key: str) -> NDArray[np.int32]:
        return as_int32(_join(trees, key, sizes), key)

    left, right = integers("left_children"), integers("right_children")
    # One field holds two things: the cut at a split and the output at a scalar leaf.
    conditions = as_float32(_join(trees, "split_conditions", sizes))
    if width == 1:
        value = np.where(left < 0, conditions, 0).astype(np.float64)[:, None]
    else:
        value = _vector_leaves(trees, width, sizes, left < 0, right)
    if tree_weights is not None:
        if len(tree_weights) != len(trees):
            raise damaged(f"it has {len(tree_weights)} DART weights for {len(trees)} trees")
        value *= np.repeat(as_float32(tree_weights), sizes)[:, None]

    is_categorical = integers("split_type") != 0
    default_left = integers("default_left") != 0
    # XGBoost sends listed categories right, so those splits are mirrored.
    yes, no = _swapped(left, right, is_categorical & (left >= 0))
    nodes = normalised_nodes(
        yes=yes,
        no=no,
        missing_is_yes=default_left != is_categorical,
        feature=integers("split_indices"),
        cut=conditions,
        is_categorical=is_categorical,
        cover=as_float32(_join(trees, "sum_hessian", sizes)),
        value=value,
    )
    if is_categorical.any():
        nodes = _with_category_sets(nodes, trees, tree_starts, is_categorical)
    return nodes, tree_starts


def normalised_nodes(
    *,
    yes: NDArray[np.int32],
    no: NDArray[np.int32],
    missing_is_yes: NDArray[np.bool_],
    feature: NDArray[np.int32],
    cut: NDArray[np.float32],
    is_categorical: NDArray[np.bool_],
    cover: NDArray[np.float32],
    value: NDArray[np.float64],
) -> Nodes:
    """Rows go to `yes` on ``x < cut`` or a listed category. A negative `yes` marks a leaf."""
    is_split = yes >= 0
    is_numeric = is_split & ~is_categorical
    # We go left on x <= threshold. Rows are rounded to float32 first, so the float32 just below
    # the cut routes them the same. Where the cut is filler, it can be NaN.
    with np.errstate(all="ignore"):
        below_cut = np.nextafter(np.where(is_numeric, cut, 1), np.float32(-np.inf))
    # Nothing is below a cut at -inf, and no threshold says that: mirror it, and send all left.
    mirrored = is_numeric & (cut == -np.inf)
    below_cut[mirrored] = np.inf
    missing_left = missing_is_yes != mirrored
    flags = missing_left * np.uint8(MISSING_GOES_LEFT) | is_categorical * np.uint8(CATEGORICAL)
    left, right = _swapped(yes, no, mirrored)
    return Nodes(
        left=left,
        right=right,
        feature=feature * is_split,
        threshold=below_cut.astype(np.float64),
        flags=flags * is_split,
        cover=cover.astype(np.float64),
        value=value,
    )


def _swapped(
    left: NDArray[np.int32], right: NDArray[np.int32], where: NDArray[np.bool_]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    if not where.any():
        return left, right
    return np.where(where, right, left), np.where(where, left, right)


def _sizes(trees: Trees, key: str) -> list[int]:
    return [len(tree[key]) for tree in trees]


def _join(trees: Trees, key: str, sizes: list[int]) -> NDArray[Any]:
    """One field of every tree, end to end, given how long each tree's must be."""
    parts = [tree[key] for tree in trees]
    if list(map(len, parts)) != sizes:
        raise damaged(f"a tree's {key} has the wrong length")
    if parts and isinstance(parts[0], np.ndarray):  # UBJSON
        return np.concatenate(parts)
    return np.array(list(chain.from_iterable(parts)))


def _leaf_width(trees: Trees) -> int:
    stated = {tree["tree_param"]["size_leaf_vector"] for tree in trees}
    widths = {max(as_count(width, "size_leaf_vector"), 1) for width in stated} or {1}
    if len(widths) > 1:
        raise ValueError(
            "it mixes trees with vector leaves and trees with scalar leaves. Train it with one "
            "multi_strategy throughout."
        )
    width = widths.pop()
    if width > 1 and "leaf_weights" not in trees[0]:
        raise ValueError(
            "XGBoost before 3.2 does not record how much data reached each node of a tree with "
            "vector leaves. Train it with 3.2 or later, or multi_strategy='one_output_per_tree'."
        )
    return width


def _vector_leaves(
    trees: Trees, width: int, sizes: list[int], is_leaf: NDArray[np.bool_], right: NDArray[np.int32]
) -> NDArray[np.float64]:
    """A leaf's right child is its row in its own tree's table of leaf weights."""
    n_rows = [size // width for size in _sizes(trees, "leaf_weights")]
    table = as_float32(_join(trees, "leaf_weights", [n * width for n in n_rows])).reshape(-1, width)
    tree_of_leaf = np.repeat(np.arange(len(trees)), sizes)[is_leaf]
    rows = right[is_leaf]
    # Fewer rows than half the nodes would let a small file claim a huge table of values.
    if 2 * len(table) < len(right) or ((rows < 0) | (rows >= np.take(n_rows, tree_of_leaf))).any():
        raise damaged("a leaf has no row in leaf_weights")
    value = np.zeros((len(right), width))
    value[is_leaf] = table[starts_of(n_rows)[tree_of_leaf] + rows]
    return value


def _with_category_sets(
    nodes: Nodes, trees: Trees, tree_starts: NDArray[np.int64], is_categorical: NDArray[np.bool_]
) -> Nodes:
    n_sets, n_listed = _sizes(trees, "categories_nodes"), _sizes(trees, "categories")
    owners, segments, set_sizes = (
        as_int32(_join(trees, key, n_sets), key)
        for key in ("categories_nodes", "categories_segments", "categories_sizes")
    )
    categories = as_int32(_join(trees, "categories", n_listed), "categories")
    # XGBoost writes the sets back to back in node order, which is our layout too.
    all_owners = owners + np.repeat(tree_starts[:-1], n_sets)
    all_segments = segments + np.repeat(starts_of(n_listed)[:-1], n_sets)
    if not (
        np.array_equal(all_owners, np.flatnonzero(is_categorical))
        and np.array_equal(np.append(all_segments, len(categories)), starts_of(set_sizes))
    ):
        raise damaged("its category sets do not match its categorical splits")
    starts = category_starts(len(is_categorical), all_owners, set_sizes)
    return replace(nodes, category_starts=starts, categories=categories)
