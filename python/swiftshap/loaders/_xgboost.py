"""XGBoost models: live objects, and the document that JSON and UBJSON files both hold."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._forest import Forest
from swiftshap.loaders._arrays import as_count, as_int32, as_output_count, equal_rounds
from swiftshap.loaders._errors import damaged, not_fitted
from swiftshap.loaders._saved import parse_json, parse_ubjson
from swiftshap.loaders._self_check import LibraryPredict
from swiftshap.loaders._wrappers import with_classes
from swiftshap.loaders._xgboost_objectives import read_objective
from swiftshap.loaders._xgboost_schema import read_schema
from swiftshap.loaders._xgboost_trees import read_trees

_OLDEST_VERSION = (1, 7)


def read_live(model: Any) -> tuple[Forest, LibraryPredict]:
    """Read a Booster or a scikit-learn wrapper. Changes XGBoost's settings for this thread."""
    import xgboost

    booster = _booster_of(model)
    quiet_and_serial = {"verbosity": 0, "nthread": 1}
    known = xgboost.get_config()  # "nthread" is there from 3.0.
    xgboost.set_config(**{key: value for key, value in quiet_and_serial.items() if key in known})

    document = parse_ubjson(booster.save_raw("ubj"))
    forest = _read_forest(document)
    if model is not booster:
        forest = _as_wrapper(forest, document, model.missing, getattr(model, "classes_", None))

    def predict(rows: NDArray[np.float64]) -> NDArray[np.float32]:
        margins: NDArray[np.float32] = booster.inplace_predict(
            rows,
            iteration_range=(0, forest.n_rounds),
            predict_type="margin",
            missing=forest.missing_value,
            validate_features=False,
        )
        return margins.copy()  # Some versions return a view of a buffer that they reuse.

    return forest, predict


def read_saved(document: dict[str, Any]) -> Forest:
    """Read a parsed file, which stands for the Booster or wrapper that saved it."""
    forest = _read_forest(document)
    if settings := document["learner"]["attributes"].get("scikit_learn"):
        wrapper = parse_json(settings)
        return _as_wrapper(forest, document, wrapper.get("missing"), wrapper.get("classes_"))
    return forest


def _booster_of(model: Any) -> Any:
    import xgboost

    if isinstance(model, xgboost.XGBModel):
        if not model.__sklearn_is_fitted__():
            raise not_fitted()
        return model.get_booster()
    if not isinstance(model, xgboost.Booster):
        raise TypeError(
            f"Cannot explain XGBoost's {type(model).__name__}. Pass a Booster, or a scikit-learn "
            "wrapper such as XGBClassifier."
        )
    return model


def _as_wrapper(
    forest: Forest, document: dict[str, Any], missing: float | None, classes: Any
) -> Forest:
    """Unlike a Booster, a wrapper stops at the best iteration and has its own missing value."""
    if best := document["learner"]["attributes"].get("best_iteration"):
        forest = forest.limited_to(as_count(best, "best_iteration") + 1)
    forest = replace(forest, missing_value=math.nan if missing is None else float(missing))
    # Two binary targets also have two classes, but the outputs are then the targets.
    return with_classes(forest, classes) if forest.link.name == "softmax" else forest


def _read_forest(document: dict[str, Any]) -> Forest:
    learner, version = document["learner"], tuple(document["version"])
    if version < _OLDEST_VERSION:
        raise ValueError(
            f"XGBoost {'.'.join(map(str, version))} wrote it. Load it with XGBoost 1.7 or later "
            "and save it again."
        )
    model, tree_weights = _tree_model(learner["gradient_booster"])
    n_trees = len(model["trees"])
    tree_output = as_int32(model["tree_info"], "tree_info")
    if not n_trees == len(tree_output) == int(model["gbtree_model_param"]["num_trees"]):
        raise damaged(f"it holds {n_trees} trees but claims another number")

    nodes, tree_starts = read_trees(model["trees"], tree_weights)
    params = learner["learner_model_param"]
    n_fed = n_trees * nodes.value.shape[1]
    n_outputs = max(as_output_count(params[key], key, n_fed) for key in ("num_class", "num_target"))
    intercept, link = read_objective(
        learner["objective"]["name"], params["base_score"], n_outputs, version
    )
    return Forest(
        schema=read_schema(learner, model, nodes, version),
        nodes=nodes,
        tree_starts=tree_starts,
        tree_output=tree_output,
        round_starts=_round_starts(model, n_outputs),
        intercept=intercept,
        link=link,
        offset_replaces_intercept=True,
        codes_may_be_missing=True,
        float32_input=True,
    )


def _tree_model(booster: dict[str, Any]) -> tuple[dict[str, Any], Any]:
    """The part of the document with the trees, and DART's weight for each tree or None."""
    if booster["name"] not in ("gbtree", "dart"):
        raise ValueError(
            f"its booster is {booster['name']!r}, which has no trees. Train with booster='gbtree'; "
            "a linear model's Shapley values are its weights times the centred features."
        )
    # DART has its own name and nesting up to 3.2, and its weights move inwards after 3.3.
    model = booster["gbtree"]["model"] if booster["name"] == "dart" else booster["model"]
    return model, booster.get("weight_drop", model.get("weight_drop"))


def _round_starts(model: dict[str, Any], n_outputs: int) -> NDArray[np.int64]:
    n_trees = len(model["trees"])
    if "iteration_indptr" not in model:  # 1.7
        n_parallel = as_count(model["gbtree_model_param"]["num_parallel_tree"], "num_parallel_tree")
        return equal_rounds(n_trees, n_outputs * n_parallel)
    starts = as_int32(model["iteration_indptr"], "iteration_indptr").astype(np.int64)
    if starts[0] != 0 or starts[-1] != n_trees or (np.diff(starts) < 0).any():
        raise damaged(f"iteration_indptr does not divide its {n_trees} trees into rounds")
    return starts
