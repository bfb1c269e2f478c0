"""What the libraries' scikit-learn wrappers have in common."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from swiftshap._forest import Forest


def with_classes(forest: Forest, classes: Iterable[object] | None) -> Forest:
    """Records a classifier's labels, which also name its outputs if it has one for each."""
    labels = () if classes is None else tuple(np.asarray(classes).tolist())
    if len(labels) == forest.n_outputs:
        return replace(forest, classes=labels, output_names=tuple(map(str, labels)))
    is_binary = (len(labels), forest.n_outputs, forest.link.name) == (2, 1, "logistic")
    return replace(forest, classes=labels) if is_binary else forest
