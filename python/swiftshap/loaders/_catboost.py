"""CatBoost models: live objects, and the one conversion that both saved forms share."""

from __future__ import annotations

from typing import Any

import numpy as np

from swiftshap._forest import Forest, Link, LinkName
from swiftshap.loaders._arrays import as_output_count, equal_rounds
from swiftshap.loaders._catboost_binary import parse_binary
from swiftshap.loaders._catboost_features import list_splits, read_schema
from swiftshap.loaders._catboost_json import parse_document
from swiftshap.loaders._catboost_model import Model
from swiftshap.loaders._catboost_trees import read_trees
from swiftshap.loaders._errors import not_fitted
from swiftshap.loaders._self_check import LibraryPredict
from swiftshap.loaders._wrappers import with_classes

#: The losses for which the prediction is not the raw output.
_LINKS: dict[str, LinkName] = {
    "CrossEntropy": "logistic",
    "Focal": "logistic",
    "Logloss": "logistic",
    "MultiClass": "softmax",
    "MultiClassOneVsAll": "logistic",
    "MultiCrossEntropy": "logistic",
    "MultiLogloss": "logistic",
    "Poisson": "exp",
    "RMSEWithUncertainty": "other",
    "Tweedie": "exp",
}


def read_live(model: Any) -> tuple[Forest, LibraryPredict]:
    import catboost

    if not isinstance(model, catboost.CatBoost):
        raise TypeError(
            f"Cannot explain CatBoost's {type(model).__name__}. Pass a model, such as a "
            "CatBoostClassifier."
        )
    if not model.is_fitted():
        raise not_fitted()
    # This is how CatBoost pickles a model. Its public ways to save one all need a file.
    forest = read_binary(bytes(model._serialize_model()))

    def predict(rows: Any) -> Any:
        # The base class's method, since a ranker's own takes no prediction type.
        margins = catboost.CatBoost.predict(model, rows, "RawFormulaVal", thread_count=1)
        # It adds a column of -inf for each declared class that training did not see.
        return margins if margins.ndim == 1 else margins[:, ~np.isneginf(margins[0])]

    return forest, predict


def read_binary(content: bytes) -> Forest:
    return _to_forest(parse_binary(content))


def read_document(document: dict[str, Any]) -> Forest:
    return _to_forest(parse_document(document))


def _to_forest(model: Model) -> Forest:
    schema = read_schema(model)
    nodes, tree_starts = read_trees(model, list_splits(model))
    n_trees = len(tree_starts) - 1
    n_outputs = as_output_count(model.leaf_values.shape[1], "its dimension", model.leaf_values.size)
    classes = _read_classes(model.info)
    forest = Forest(
        schema=schema,
        nodes=nodes,
        tree_starts=tree_starts,
        tree_output=np.zeros(n_trees, np.int32),
        round_starts=equal_rounds(n_trees, 1),
        intercept=np.zeros(n_outputs) + (model.bias if model.bias.size else 0),
        link=_read_link(model.info, n_outputs),
        float32_input=True,
    )
    return with_classes(forest, classes)


def _read_classes(info: dict[str, Any]) -> list[Any] | None:
    """The label of each output. Classes that training did not see have no output."""
    stored = info.get("class_params", {})
    names, positions = stored.get("class_names"), stored.get("class_to_label")
    return [names[int(position)] for position in positions] if names and positions else positions


def _read_link(info: dict[str, Any], n_outputs: int) -> Link:
    loss = info.get("params", {}).get("loss_function", {}).get("type")
    if loss in _LINKS:
        return Link(_LINKS[loss])
    if "class_params" in info:  # A classifier with a custom loss.
        return Link("logistic" if n_outputs == 1 else "softmax")
    return Link()
