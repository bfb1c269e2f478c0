"""What the libraries' scikit-learn wrappers have in common."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from swiftshap._forest import Forest


def with_class_names(forest: Forest, classes: Collection[object] | None) -> Forest:
    """Name the outputs after a classifier's classes, if it has one output for each."""
    if classes is None or len(classes) != forest.n_outputs:
        return forest
    return replace(forest, output_names=tuple(map(str, classes)))
