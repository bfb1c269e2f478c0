"""A forest as a function of tables, so that `model_output` means the same to every explainer."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._forest import Forest
from swiftshap._refusal import NotTreeSumError
from swiftshap.explainers._tree_outputs import choose_transform, make_output, transformed, units_of
from swiftshap.explainers.tree import TreeExplainer
from swiftshap.loaders import load_model


class ForestFunction:
    """For "log_loss" it gives the probabilities from which the losses are taken."""

    def __init__(self, forest: Forest, model_output: str) -> None:
        self.classes = forest.classes
        self._has_both_classes = model_output == "predict_proba" and forest.n_outputs == 1
        self._trees = TreeExplainer(forest, n_jobs=1)
        name = choose_transform(
            "probability" if model_output == "log_loss" else model_output, forest
        )
        self._forest, self._transform = forest, name
        self.units = units_of(model_output, forest)

    def __call__(self, table: Any) -> NDArray[np.float64]:
        raw = self._trees.predict(table)
        if self._transform is None:
            return raw
        results = transformed(
            make_output(self._transform, self._forest), raw.reshape(len(raw), -1), None, n_threads=1
        )
        return np.hstack((1 - results, results)) if self._has_both_classes else results


def as_function(model: Any, model_output: str) -> ForestFunction | None:
    """None if the model's own methods have to be called."""
    if callable(model):
        return None
    is_estimator = hasattr(model, "get_params")
    forest = forest_of(model, can_be_called=is_estimator)
    if forest is None or (is_estimator and forest.link.name == "other"):
        return None
    return ForestFunction(forest, model_output)


def forest_of(model: Any, can_be_called: bool) -> Forest | None:
    """None for a model that is not a sum of trees.

    One that cannot be read, such as one with linear leaves, is an error unless it can be called.
    """
    try:
        return load_model(model)
    except NotTreeSumError:
        return None
    except ValueError:
        if can_be_called:
            return None
        raise
