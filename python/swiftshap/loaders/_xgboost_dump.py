"""XGBoost's JSON dump, which holds the trees and nothing else."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swiftshap._forest import Forest, Link, Nodes
from swiftshap._schema import Schema
from swiftshap.loaders._arrays import (
    as_float32,
    as_int32,
    categorical_features,
    equal_rounds,
    starts_of,
)
from swiftshap.loaders._errors import naming_faults, reading_fields
from swiftshap.loaders._saved import parse_json, read_file
from swiftshap.loaders._xgboost_trees import normalised_nodes

Node = dict[str, Any]
_HOW_TO_DUMP = "Make it with get_dump(dump_format='json', with_stats=True)."


def from_xgboost_dump(
    dump: Sequence[str] | Sequence[Node] | str | os.PathLike[str],
    *,
    intercept: ArrayLike,
    n_outputs: int = 1,
    feature_names: Sequence[str] | None = None,
) -> Forest:
    """Make a model to explain from XGBoost's dump and the facts that a dump lacks.

    Parameters
    ----------
    dump
        What ``get_dump(dump_format="json", with_stats=True)`` returns, or the path of the file
        that ``dump_model`` writes with those arguments.
    intercept
        The constant added to the trees on the margin's scale, so the logit of ``base_score`` for
        a logistic model. One number, or one per output.
    n_outputs
        The number of classes or targets. Tree ``i`` feeds output ``i % n_outputs``.
    feature_names
        All training columns in order. Without them the splits must name ``f0``, ``f1`` and so
        on, and the last feature that a split uses is taken to be the last column.

    A dump does not show DART's weights, nor that ``num_parallel_tree`` ordered the trees of several
    outputs otherwise. Such models need the file that ``save_model`` writes.
    """
    intercepts = np.ravel(np.asarray(intercept, dtype=np.float64))
    if n_outputs < 1 or len(intercepts) not in (1, n_outputs):
        raise ValueError(
            f"intercept has {len(intercepts)} entries, but n_outputs is {n_outputs}. Pass a "
            "positive n_outputs, and one intercept for all outputs or one for each."
        )
    with naming_faults("this XGBoost dump"), reading_fields():
        trees = [_flatten(root) for root in _parse_roots(dump)]
        names = None if feature_names is None else tuple(map(str, feature_names))
        nodes = _read_nodes([node for tree in trees for node in tree], names)
        per_round = _trees_per_round(len(trees), nodes.value.shape[1], n_outputs)
        forest = Forest(
            schema=Schema(
                n_features=int(nodes.feature.max()) + 1 if names is None else len(names),
                names=names,
                categorical=categorical_features(nodes),
                absent_is_missing=True,
            ),
            nodes=nodes,
            tree_starts=starts_of([len(tree) for tree in trees]),
            tree_output=np.arange(len(trees), dtype=np.int32) % per_round,
            round_starts=equal_rounds(len(trees), per_round),
            intercept=np.resize(intercepts, n_outputs),
            link=Link("other"),
            offset_replaces_intercept=True,
            float32_input=True,
        )
        _ = forest.native  # Validates the trees.
    return forest


def _parse_roots(dump: Sequence[str] | Sequence[Node] | str | os.PathLike[str]) -> list[Node]:
    try:
        trees = parse_json(read_file(dump)) if isinstance(dump, str | os.PathLike) else dump
        roots = [parse_json(tree) if isinstance(tree, str) else tree for tree in trees]
    except ValueError as error:
        raise ValueError(f"it is not a complete dump in JSON. {_HOW_TO_DUMP}") from error
    if not roots or any("cover" not in root for root in roots):
        raise ValueError(f"it does not hold trees with their covers. {_HOW_TO_DUMP}")
    return roots


def _flatten(root: Node) -> list[Node]:
    """A tree's nodes breadth first, as copies whose "yes" and "no" are positions in that list."""
    nodes = [dict(root)]
    for node in nodes:
        if "leaf" in node:
            continue
        if "split_condition" not in node:
            raise ValueError(
                f"it omits the threshold of the boolean feature {node['split']!r}. Pass the file "
                'that save_model writes, or change "i" to "q" in booster.feature_types first.'
            )
        children = {child["nodeid"]: child for child in node["children"]}
        node["missing_is_yes"] = node["missing"] == node["yes"]
        for side in ("yes", "no"):
            nodes.append(dict(children.pop(node[side])))
            node[side] = len(nodes) - 1
    return nodes


def _read_nodes(nodes: list[Node], names: tuple[str, ...] | None) -> Nodes:
    conditions = [node.get("split_condition", 0) for node in nodes]
    listed = [condition if isinstance(condition, list) else [] for condition in conditions]
    columns = _columns({str(node["split"]) for node in nodes if "split" in node}, names)
    is_leaf = np.array(["leaf" in node for node in nodes])
    leaves = as_float32([node["leaf"] for node in nodes if "leaf" in node])
    value = np.zeros((len(nodes), leaves[0].size))
    value[is_leaf] = leaves.reshape(len(leaves), -1)
    numeric = normalised_nodes(
        yes=as_int32([node.get("yes", -1) for node in nodes], "yes"),
        no=as_int32([node.get("no", -1) for node in nodes], "no"),
        missing_is_yes=np.array([node.get("missing_is_yes", False) for node in nodes]),
        feature=as_int32([columns[str(n["split"])] if "split" in n else 0 for n in nodes], "split"),
        cut=as_float32([0 if isinstance(cut, list) else cut for cut in conditions]),
        is_categorical=np.array([isinstance(condition, list) for condition in conditions]),
        cover=as_float32([node["cover"] for node in nodes]),
        value=value,
    )
    return replace(
        numeric,
        category_starts=starts_of([len(codes) for codes in listed]),
        categories=as_int32([code for codes in listed for code in codes], "split_condition"),
    )


def _columns(used: set[str], names: tuple[str, ...] | None) -> dict[str, int]:
    """The column of each name that a split uses."""
    if names is not None and used.issubset(names):
        return {name: column for column, name in enumerate(names)}
    if all(name.startswith("f") and name[1:].isdecimal() for name in used):
        return {name: int(name[1:]) for name in used}
    raise ValueError(
        f"it splits on {min(used.difference(names or ()))!r}, whose column is unknown. Pass all "
        "the training columns, in order, as feature_names."
    )


def _trees_per_round(n_trees: int, leaf_width: int, n_outputs: int) -> int:
    if leaf_width not in (1, n_outputs) or n_trees % (n_outputs // leaf_width):
        raise ValueError(
            f"{n_trees} trees with {leaf_width} value(s) per leaf cannot feed {n_outputs} outputs "
            "equally. Pass the number of classes or targets as n_outputs."
        )
    return n_outputs // leaf_width
