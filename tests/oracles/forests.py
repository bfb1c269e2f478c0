"""Forests built by hand, from nested `split` and `leaf` calls."""

from dataclasses import dataclass

import numpy as np

from swiftshap._forest import CATEGORICAL, Forest, Nodes
from swiftshap._schema import Schema


@dataclass(frozen=True, eq=False)
class Node:
    cover: float
    value: tuple = ()
    feature: int = -1
    threshold: float = np.nan
    flags: int = 0
    categories: tuple = ()
    children: tuple = ()


def leaf(value, cover=1):
    """`value` is a number, or one number per output for a vector leaf."""
    return Node(cover, tuple(np.atleast_1d(value).tolist()))


def split(feature, at, left, right, flags=0):
    """`at` is a threshold, or the set of categories that go left."""
    cover, children = left.cover + right.cover, (left, right)
    if isinstance(at, set):
        return Node(cover, (), feature, np.nan, flags | CATEGORICAL, tuple(at), children)
    return Node(cover, (), feature, at, flags, (), children)


def chain(conditions, leaves):
    """Each (feature, at) has a leaf on its left and the next condition on its right."""
    *sides, tree = leaves
    for (feature, at), side in reversed(list(zip(conditions, sides, strict=True))):
        tree = split(feature, at, side, tree)
    return tree


def random_tree(random, n_features, depth, stop=0.0):
    """A tree for standard normal rows. Below the root, a node ends early with chance `stop`."""

    def grow(level):
        if level == depth or (level and random.random() < stop):
            return leaf(random.normal(), cover=random.integers(1, 20))
        return split(random.integers(n_features), random.normal(), grow(level + 1), grow(level + 1))

    return grow(0)


def forest_of(*trees, n_features=None, names=None, intercept=0.0, **fields):
    """The trees feed the outputs in turn, and there is one output per entry of `intercept`."""
    nodes, links, tree_starts = [], [], [0]
    for tree in trees:
        # The list grows while it is read, so any depth is flattened without recursion.
        level_order = [tree]
        for node in level_order:
            links.append((len(level_order), len(level_order) + 1) if node.children else (-1, -1))
            level_order += node.children
        nodes += level_order
        tree_starts.append(len(nodes))

    def column(name, dtype):
        return np.array([getattr(node, name) for node in nodes], dtype)

    width = max(len(node.value) for node in nodes)
    intercept = np.array(intercept, np.float64, ndmin=1)
    per_round = len(intercept) // width
    left, right = np.array(links, np.int32).T.copy()
    feature = column("feature", np.int32)
    return Forest(
        schema=Schema(n_features or max(int(feature.max()) + 1, 1), names),
        nodes=Nodes(
            left=left,
            right=right,
            feature=feature,
            threshold=column("threshold", np.float64),
            flags=column("flags", np.uint8),
            cover=column("cover", np.float64),
            value=np.array([node.value or (0,) * width for node in nodes], np.float64),
            category_starts=np.cumsum([0, *(len(node.categories) for node in nodes)]),
            categories=np.array([code for node in nodes for code in node.categories], np.int32),
        ),
        tree_starts=np.array(tree_starts),
        tree_output=np.arange(len(trees), dtype=np.int32) % per_round * width,
        round_starts=np.arange(0, len(trees) + 1, per_round),
        intercept=intercept,
        **fields,
    )
