"""Finds the forest behind a model that was passed to an explainer of any model."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np

from swiftshap._refusal import NotTreeSumError
from swiftshap.explainers._agnostic import AgnosticExplainer
from swiftshap.explainers._background import unwrap
from swiftshap.explainers._forest_function import forest_of
from swiftshap.explainers.tree import TreeExplainer
from swiftshap.loaders import load_model

_OUTPUT_OF_METHOD = {
    "decision_function": "raw",
    "predict": "response",
    "predict_proba": "predict_proba",
}
_ROWS_COMPARED = 32


def as_trees(model: Any, data: Any, options: dict[str, Any]) -> TreeExplainer | None:
    """The tree explainer of a model, or of its method. None if the model has to be called."""
    options = for_trees(options)
    if inspect.ismethod(model):
        return _for_method(model, data, options)
    is_estimator = hasattr(model, "get_params")
    if (forest := forest_of(model, can_be_called=is_estimator and data is not None)) is None:
        return None
    is_raw = options.get("model_output", "raw") == "raw"
    if forest.link.name == "other" and not is_raw and is_estimator:
        return None
    try:
        return TreeExplainer(forest, data, **options)
    except NotTreeSumError:
        return None


def for_trees(options: dict[str, Any]) -> dict[str, Any]:
    """Without the options that only a called model has, so the same call serves either kind."""
    accepted = inspect.signature(TreeExplainer).parameters
    only_for_others = inspect.signature(AgnosticExplainer).parameters.keys() - accepted
    return {name: value for name, value in options.items() if name not in only_for_others}


def _for_method(method: Any, data: Any, options: dict[str, Any]) -> TreeExplainer | None:
    """shap's users pass `model.predict`. What that returns depends on the model, so compare."""
    owner, output = method.__self__, _OUTPUT_OF_METHOD.get(method.__name__)
    if (
        data is None
        or output is None
        or options.get("model_output", "raw") != "raw"
        or (output == "response" and hasattr(owner, "classes_"))
    ):
        return None
    options = {**options, "model_output": output}
    try:
        if (forest := load_model(owner)).link.name == "other":
            return None
        explainer = TreeExplainer(forest, data, **options)
        some = unwrap(data, None)[0][:_ROWS_COMPARED]
        ours, theirs = explainer.predict(some), np.asarray(method(some))
    except (KeyError, TypeError, ValueError):
        return None  # If the fault is in the arguments, calling the model will meet it too.
    slack = 1e-5 * np.abs(ours).max()  # Some libraries add in float32.
    return explainer if ours.shape == theirs.shape and np.allclose(ours, theirs, 0, slack) else None
