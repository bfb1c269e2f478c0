"""The nodes of scikit-learn's two kinds of tree: the plain one, and histogram boosting's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._forest import CATEGORICAL, Nodes
from swiftshap._schema import Schema
from swiftshap.loaders._arrays import category_starts, positions_in_runs, starts_of

#: Values of `split_kind`.
_NUMERIC, _BITSET, _HASH = range(3)


def read_plain_trees(
    estimators: Sequence[Any],
    values: Sequence[NDArray[np.float64]],
    schema: Schema,
    subsets: Sequence[NDArray[np.intp]] | None = None,
) -> tuple[Nodes, NDArray[np.int64]]:
    """The nodes and tree starts. Tree ``i`` has `values[i]`, and read the columns `subsets[i]`."""
    # Unlike the tree's attributes, its state shows the same fields as the version's C struct.
    records = [estimator.tree_.__getstate__()["nodes"] for estimator in estimators]
    features = [record["feature"] for record in records]
    if subsets is not None:
        features = [
            subset.take(f, mode="clip") for subset, f in zip(subsets, features, strict=True)
        ]
    nodes = Nodes(
        left=_field(records, "left_child", np.int32),
        right=_field(records, "right_child", np.int32),
        feature=np.concatenate(features, dtype=np.int32),
        threshold=_field(records, "threshold", np.float64),
        flags=_field(records, "missing_go_to_left", np.uint8),
        cover=_field(records, "weighted_n_node_samples", np.float64),
        value=np.concatenate(values),
    )
    if schema.labels:
        nodes = _with_plain_categories(nodes, records, schema)
    return nodes, starts_of([len(record) for record in records])


def read_histogram_trees(
    predictors: Sequence[Any], columns: NDArray[np.intp]
) -> tuple[Nodes, NDArray[np.int64]]:
    """The nodes and tree starts. The trees' feature ``i`` is the column `columns[i]`."""
    records = [predictor.nodes for predictor in predictors]
    is_leaf = _field(records, "is_leaf", np.bool_)
    nodes = Nodes(
        left=np.where(is_leaf, np.int32(-1), _field(records, "left", np.int32)),
        right=_field(records, "right", np.int32),
        feature=columns.astype(np.int32)[_field(records, "feature_idx", np.intp)],
        threshold=_field(records, "num_threshold", np.float64),
        flags=_field(records, "missing_go_to_left", np.uint8),
        cover=_field(records, "count", np.float64),
        value=_field(records, "value", np.float64)[:, None],
    )
    sizes = [len(record) for record in records]
    splits = np.flatnonzero(_field(records, "is_categorical", np.bool_) & ~is_leaf)
    if splits.size:
        bitsets = [predictor.raw_left_cat_bitsets for predictor in predictors]
        first_bitset = np.repeat(starts_of([len(each) for each in bitsets])[:-1], sizes)
        chosen = (first_bitset + _field(records, "bitset_idx", np.int64))[splits]
        owners, codes = np.nonzero(_bits(np.concatenate(bitsets)[chosen]))
        nodes = _with_categories(nodes, splits, owners, codes)
    return nodes, starts_of(sizes)


def _field(records: Sequence[NDArray[Any]], name: str, dtype: type[Any]) -> NDArray[Any]:
    return np.concatenate([record[name] for record in records], dtype=dtype, casting="unsafe")


def _with_plain_categories(nodes: Nodes, records: Sequence[NDArray[Any]], schema: Schema) -> Nodes:
    kinds = np.where(nodes.left < 0, _NUMERIC, _field(records, "split_kind", np.int8))
    if unknown := set(np.unique(kinds).tolist()) - {_NUMERIC, _BITSET, _HASH}:
        raise ValueError(f"it has splits of the unknown kind {min(unknown)}. Upgrade swiftshap.")
    splits = np.flatnonzero(kinds != _NUMERIC)
    words = _field(records, "left_cat_bitset", np.uint32)[splits]
    n_labels = np.array([len(schema.labels.get(i, ())) for i in range(schema.n_features)])
    sizes = n_labels[nodes.feature[splits]]
    # Ask each split about each of its feature's categories.
    owners = np.repeat(np.arange(len(splits)), sizes)
    codes = positions_in_runs(sizes).astype(np.uint32)
    in_bitset = words[owners, codes // 32 % words.shape[1]] >> codes % 32
    low_bits = np.where(kinds[splits][owners] == _HASH, _mix(words[owners, 0] ^ codes), in_bitset)
    goes_left = low_bits & 1 == 1
    return _with_categories(nodes, splits, owners[goes_left], codes[goes_left])


def _mix(words: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The "lowbias32" hash, with which a random splitter sends each category to one side."""
    for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B), (16, 1)):
        words = (words ^ words >> shift) * np.uint32(factor)
    return words


def _bits(words: NDArray[np.uint32]) -> NDArray[np.uint8]:
    return np.unpackbits(words.astype("<u4").view(np.uint8), axis=1, bitorder="little")


def _with_categories(
    nodes: Nodes, splits: NDArray[np.intp], owners: NDArray[np.intp], codes: NDArray[np.integer]
) -> Nodes:
    """Send `codes[i]` left at the node ``splits[owners[i]]``. `owners` ascends."""
    flags = nodes.flags.copy()
    flags[splits] |= CATEGORICAL
    starts = category_starts(len(flags), splits, np.bincount(owners, minlength=len(splits)))
    return replace(nodes, flags=flags, category_starts=starts, categories=codes.astype(np.int32))
