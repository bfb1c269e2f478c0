"""The flat forest that every loader produces and the engine consumes."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from swiftshap import _core
from swiftshap._schema import Schema

# Bits of `Nodes.flags`; cpp/forest/forest.h has the same values.
MISSING_GOES_LEFT = 1
ZERO_IS_MISSING = 2
CATEGORICAL = 4

LinkName = Literal["identity", "logistic", "softmax", "exp", "softplus", "signed_square", "other"]


@dataclass(frozen=True)
class Link:
    """The library's prediction is ``name(scale * raw output)``; "other" is none of these."""

    name: LinkName = "identity"
    scale: float = 1.0


@dataclass(frozen=True, eq=False)
class Nodes:
    """The nodes of all trees, one array per field.

    A row goes left at a split when

    - its value is missing and the split has `MISSING_GOES_LEFT`; otherwise, when
    - the split is `CATEGORICAL` and lists the value, truncated to an integer; or when
    - the split is numeric and ``value <= threshold``.
    """

    #: Children count from their own tree's first node. A negative `left` marks a leaf.
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: NDArray[np.float64]
    flags: NDArray[np.uint8]
    #: Training weight that reached the node. Only the ratio between siblings matters.
    cover: NDArray[np.float64]
    #: Shape (nodes, leaf width), read at leaves only. The width is 1 except for vector leaves.
    value: NDArray[np.float64]
    #: Node ``i`` lists ``categories[category_starts[i]:category_starts[i + 1]]``, in any order.
    #: Both may be empty when no split is categorical.
    category_starts: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    categories: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))


@dataclass(frozen=True, eq=False)
class Forest:
    """A sum of trees plus an intercept per output, free of any library's conventions.

    Nothing is checked here: the engine validates the arrays when `native` is first used.
    """

    schema: Schema
    nodes: Nodes
    #: Tree ``i`` owns nodes ``tree_starts[i]:tree_starts[i + 1]``, and the first is its root.
    #: Nodes that the root does not reach are ignored.
    tree_starts: NDArray[np.int64]
    #: The output that each tree feeds; a vector leaf feeds consecutive outputs from there.
    tree_output: NDArray[np.int32]
    #: Round ``r`` added trees ``round_starts[r]:round_starts[r + 1]``.
    round_starts: NDArray[np.int64]
    #: Shape (outputs,), on the raw scale.
    intercept: NDArray[np.float64]
    #: How many rounds count; None means all. Early stopping keeps later trees unused.
    rounds_used: int | None = None
    #: The trees' sum is divided by the number of rounds that count, as in a random forest.
    averaged: bool = False
    link: Link = Link()
    #: Class labels or target names, one per output, where the model has them.
    output_names: tuple[str, ...] | None = None
    #: A classifier's labels, where it has them; empty if it has several targets.
    classes: tuple[object, ...] | None = None
    #: A per-row offset stands in for the intercept. Otherwise it is added to it.
    offset_replaces_intercept: bool = False
    #: Input is rounded to float32 before anything else.
    float32_input: bool = False
    #: A value that counts as missing at every split, as NaN always does.
    missing_value: float = math.nan
    #: The library itself applies such a value to category codes.
    codes_may_be_missing: bool = False
    #: At a `ZERO_IS_MISSING` split, values no larger than this in magnitude count as missing.
    zero_band: float = 0.0
    #: Values in (-1, 0) are category 0. Otherwise no negative value is in any category set.
    negative_fraction_is_category_zero: bool = False

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "native"}

    @property
    def n_features(self) -> int:
        """How many features the trees read: the schema's columns, or those derived from them."""
        schema = self.schema
        return len(schema.sources) if schema.derivations else schema.n_features

    @property
    def n_outputs(self) -> int:
        return len(self.intercept)

    @property
    def n_rounds(self) -> int:
        """How many rounds count."""
        return len(self.round_starts) - 1 if self.rounds_used is None else self.rounds_used

    def limited_to(self, n_rounds: int | None) -> Forest:
        """The same model with at most its first `n_rounds` rounds; None means all it has stored."""
        n_stored = len(self.round_starts) - 1
        return replace(self, rounds_used=None if n_rounds is None else min(n_rounds, n_stored))

    def with_unknown_link(self) -> Forest:
        return replace(self, link=Link("other"))

    def with_missing(self, value: float) -> Forest:
        """The same model, reading `value` in the user's columns as missing."""
        schema = self.schema
        n_codes = max(map(len, (*schema.labels.values(), *schema.unplaced_labels)), default=0)
        hides_a_label = value in range(n_codes) and not self.codes_may_be_missing
        if hides_a_label or (
            not math.isnan(value) and (schema.derivations or schema.numbers_are_labels)
        ):
            raise ValueError(
                "missing= cannot be used with this model, which transforms or encodes its columns "
                "before its trees read them. Replace that value with NaN in the table instead."
            )
        return self if self.schema.derivations else replace(self, missing_value=value)

    @cached_property
    def native(self) -> _core.Forest:
        """The engine's validated copy. Raises ValueError, naming the fault, for a broken forest."""
        bounds = np.concatenate(([0], self.round_starts, [len(self.tree_output)]))
        if (np.diff(bounds) < 0).any() or not 0 <= self.n_rounds < len(self.round_starts):
            raise ValueError(
                f"round_starts must ascend within 0 to {len(self.tree_output)}, "
                "and cover every round that counts"
            )
        n_trees = int(self.round_starts[self.n_rounds])
        return _core.Forest(
            nodes=self.nodes,
            tree_starts=self.tree_starts[: n_trees + 1],
            tree_output=self.tree_output[:n_trees],
            intercept=self.intercept,
            leaf_scale=1 / max(self.n_rounds, 1) if self.averaged else 1.0,
            n_features=self.n_features,
            float32_input=self.float32_input,
            missing_value=self.missing_value,
            zero_band=self.zero_band,
            negative_fraction_is_category_zero=self.negative_fraction_is_category_zero,
        )

    def predict(self, matrix: NDArray[np.floating]) -> NDArray[np.float64]:
        """Raw output, shape (rows, outputs), of a matrix of the features that the trees read."""
        out = np.empty((len(matrix), self.n_outputs))
        self.native.predict(matrix, None, out, 1)
        return out
