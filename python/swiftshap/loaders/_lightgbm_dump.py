"""The nested document that LightGBM's ``dump_model`` returns."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from swiftshap.loaders._arrays import as_count, as_int32
from swiftshap.loaders._errors import damaged
from swiftshap.loaders._lightgbm_model import (
    CATEGORICAL_BIT,
    DEFAULT_LEFT_BIT,
    MISSING_NAN,
    MISSING_NONE,
    MISSING_TYPE_SHIFT,
    MISSING_ZERO,
    Columns,
    Model,
    Trees,
    linear_trees_error,
)

Node = dict[str, Any]
_COMPARISONS = {"<=": 0, "==": CATEGORICAL_BIT}
_MISSING_TYPES = {"None": MISSING_NONE, "Zero": MISSING_ZERO, "NaN": MISSING_NAN}
_STANDS_FOR_INFINITY = 1e300


class _FlatTree(NamedTuple):
    splits: list[Node]
    leaves: list[Node]
    #: Each split's left and then right child, numbered as `Trees` numbers them.
    children: list[int]


def parse_dump(dump: dict[str, Any]) -> Model:
    return Model(
        trees=_parse_trees(dump["tree_info"]),
        columns=_parse_columns(dump),
        max_feature_idx=dump["max_feature_idx"],
        num_tree_per_iteration=dump["num_tree_per_iteration"],
        objective=dump.get("objective", ""),
        average_output=bool(dump["average_output"]),
    )


def _flatten(tree: dict[str, Any]) -> _FlatTree:
    n_leaves = as_count(tree["num_leaves"], "num_leaves")
    splits: list[Node] = []
    leaves: list[Node] = []

    def add(node: Node) -> int:
        if "leaf_value" in node:
            leaves.append(node)
            return ~(len(leaves) - 1)
        splits.append(node)
        return len(splits) - 1

    add(tree["tree_structure"])
    children = []
    for split in splits:  # Grows as it is walked, so depth costs no recursion.
        children += [add(split["left_child"]), add(split["right_child"])]
        if len(splits) >= n_leaves:
            break
    if not len(leaves) == len(splits) + 1 == n_leaves:
        raise damaged(f"a tree does not have the {n_leaves} leaves that it claims")
    return _FlatTree(splits, leaves, children)


def _parse_trees(tree_info: list[dict[str, Any]]) -> Trees:
    trees = [_flatten(tree) for tree in tree_info]
    splits = [split for tree in trees for split in tree.splits]
    leaves = [leaf for tree in trees for leaf in tree.leaves]
    children = [child for tree in trees for child in tree.children]
    if any("leaf_const" in leaf for leaf in leaves):
        raise linear_trees_error()
    sets = [str(s["threshold"]).split("||") for s in splits if s["decision_type"] == "=="]
    threshold = np.array(
        [0 if s["decision_type"] == "==" else s["threshold"] for s in splits], dtype=np.float64
    )
    threshold[np.abs(threshold) >= _STANDS_FOR_INFINITY] *= np.inf
    # LightGBM 3 gives a tree's only leaf neither an index nor a count.
    leaf_counts = [leaf["leaf_count"] if "leaf_index" in leaf else 1 for leaf in leaves]
    return Trees(
        n_leaves=as_int32([len(tree.leaves) for tree in trees], "num_leaves"),
        left=as_int32(children[0::2], "left_child"),
        right=as_int32(children[1::2], "right_child"),
        feature=as_int32([split["split_feature"] for split in splits], "split_feature"),
        threshold=threshold,
        decision_type=as_int32([_decision_type(split) for split in splits], "decision_type"),
        split_count=as_int32([split["internal_count"] for split in splits], "internal_count"),
        leaf_count=as_int32(leaf_counts, "leaf_count"),
        leaf_value=np.array([leaf["leaf_value"] for leaf in leaves], dtype=np.float64),
        set_sizes=np.array([len(codes) for codes in sets], dtype=np.int64),
        categories=as_int32([int(code) for codes in sets for code in codes], "threshold"),
    )


def _decision_type(split: Node) -> int:
    return (
        _COMPARISONS[split["decision_type"]]
        | (DEFAULT_LEFT_BIT if split["default_left"] else 0)
        | _MISSING_TYPES[split["missing_type"]] << MISSING_TYPE_SHIFT
    )


def _parse_columns(dump: dict[str, Any]) -> Columns:
    names, infos = dump["feature_names"], dump["feature_infos"]
    kept = {feature: infos[name] for feature, name in enumerate(names) if name in infos}
    return Columns(
        names=names,
        highest_codes={i: max(info["values"]) for i, info in kept.items() if info["values"]},
        ranges=[(i["min_value"], i["max_value"]) for i in kept.values() if not i["values"]],
        pandas_categorical=dump.get("pandas_categorical") or [],
    )
