"""What the libraries' scikit-learn wrappers have in common."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from swiftshap._forest import Forest


def with_class_names(forest: Forest, classes: Collection[object] | None) -> Forest:
    """Name the outputs after a classifier's classes, if it has one output for each."""
    # Several binary targets also have two classes, but the outputs are then the targets.
    is_multiclass = forest.n_outputs > 2 or forest.link.name == "softmax"
    if classes is None or len(classes) != forest.n_outputs or not is_multiclass:
        return forest
    return replace(forest, output_names=tuple(map(str, classes)))
