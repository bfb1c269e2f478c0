"""Adds forests up into one. Each keeps its own way of reading the shared input."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._forest import Forest, Nodes
from swiftshap._refusal import NotTreeSumError
from swiftshap._schema import Derivation, Schema
from swiftshap.loaders._arrays import as_float32, starts_of
from swiftshap.loaders._probes import with_examples_of


def _unchanged(rows: Any) -> Any:
    return rows


@dataclass(frozen=True)
class Term:
    forest: Forest
    weight: float
    #: The first of the sum's outputs that the forest feeds.
    output: int = 0
    #: The input columns that the forest reads, and the function that takes them; None for all.
    subset: NDArray[np.intp] | None = None
    transform: Callable[[Any], Any] = _unchanged

    @property
    def columns(self) -> list[int]:
        whole = range(self.forest.schema.n_features)
        return list(whole if self.subset is None else self.subset.tolist())


def add_forests(terms: Sequence[Term], schema: Schema) -> Forest:
    """The weighted sum of raw outputs, with a round for each term. `schema` names the input."""
    forests = [term.forest for term in terms]
    if not all(math.isnan(forest.missing_value) for forest in forests):
        raise NotTreeSumError("One of the ensemble's members has its own marker for missing values")
    if len({forest.nodes.value.shape[1] for forest in forests}) > 1:
        raise NotTreeSumError("The ensemble's members differ in the outputs that each tree feeds")
    counts = [int(forest.round_starts[forest.n_rounds]) for forest in forests]
    first_features = starts_of([forest.n_features for forest in forests])
    parts = [_nodes_of(term, first) for term, first in zip(terms, first_features, strict=False)]
    first_nodes = starts_of([len(nodes.left) for nodes in parts])

    intercept = np.zeros(max(term.output + term.forest.n_outputs for term in terms))
    tree_starts, tree_outputs = [], []
    for term, count, first_node in zip(terms, counts, first_nodes, strict=False):
        forest = term.forest
        intercept[term.output : term.output + forest.n_outputs] += term.weight * forest.intercept
        tree_starts.append(first_node + forest.tree_starts[:count])
        tree_outputs.append(term.output + forest.tree_output[:count])
    return Forest(
        schema=_with_derivations(schema, terms),
        nodes=_concatenate(parts),
        tree_starts=np.concatenate([*tree_starts, first_nodes[-1:]]),
        tree_output=np.concatenate(tree_outputs),
        round_starts=starts_of(counts),
        intercept=intercept,
        zero_band=max(forest.zero_band for forest in forests),
        negative_fraction_is_category_zero=any(
            forest.negative_fraction_is_category_zero for forest in forests
        ),
    )


def _with_derivations(schema: Schema, terms: Sequence[Term]) -> Schema:
    for term in terms:
        schema = with_examples_of(term.forest, schema, term.columns)
    derivations = (
        Derivation(term.transform, term.forest.schema, tuple((c,) for c in term.columns))
        for term in terms
    )
    return replace(schema, derivations=tuple(derivations))


def _nodes_of(term: Term, first_feature: int) -> Nodes:
    forest, nodes = term.forest, term.forest.nodes
    scale = term.weight / (max(forest.n_rounds, 1) if forest.averaged else 1)
    return replace(
        nodes,
        feature=np.where(nodes.left < 0, 0, nodes.feature) + np.int32(first_feature),
        threshold=_for_float64(nodes.threshold) if forest.float32_input else nodes.threshold,
        value=nodes.value * scale,
    )


def _for_float64(thresholds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Thresholds that route any value as the given ones route it once rounded to float32."""
    with np.errstate(over="ignore"):
        nearest = as_float32(thresholds)
        below = np.where(nearest > thresholds, np.nextafter(nearest, -np.inf), nearest)
        middle = (below.astype(np.float64) + np.nextafter(below, np.inf)) / 2
        return np.where(as_float32(middle) == below, middle, np.nextafter(middle, -np.inf))


def _concatenate(parts: Sequence[Nodes]) -> Nodes:
    names = [each.name for each in fields(Nodes) if each.name != "category_starts"]
    joined = {name: np.concatenate([getattr(nodes, name) for nodes in parts]) for name in names}
    set_sizes = [
        np.diff(nodes.category_starts) if nodes.category_starts.size else np.zeros_like(nodes.left)
        for nodes in parts
    ]
    return Nodes(**joined, category_starts=starts_of(np.concatenate(set_sizes)))
