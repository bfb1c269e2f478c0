"""scikit-learn's boosted trees: gradient boosting, histogram boosting and AdaBoost."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.tree import BaseDecisionTree

from swiftshap._forest import Forest, Link, Nodes
from swiftshap._refusal import NotTreeSumError
from swiftshap._schema import Schema
from swiftshap.loaders._arrays import equal_rounds
from swiftshap.loaders._self_check import LibraryPredict
from swiftshap.loaders._sklearn_schema import has_categories, probe, read_schema, trees_order
from swiftshap.loaders._sklearn_trees import read_histogram_trees, read_plain_trees
from swiftshap.loaders._wrappers import with_classes

_LINKS = {
    "HalfLogitLink": Link("logistic", 2.0),
    "IdentityLink": Link(),
    "LogLink": Link("exp"),
    "LogitLink": Link("logistic"),
    "MultinomialLogit": Link("softmax"),
}


def read_gradient_boosting(model: Any) -> tuple[Forest, LibraryPredict]:
    start = model.init_
    is_dummy = isinstance(start, DummyRegressor | DummyClassifier)
    if start != "zero" and not (is_dummy and start.strategy != "stratified"):
        raise NotTreeSumError(
            f"This {type(model).__name__} adds its trees to a {type(start).__name__}, whose "
            "prediction varies by row"
        )
    estimators = model.estimators_.ravel()
    schema = read_schema(model)
    values = [estimator.tree_.value[:, 0] for estimator in estimators]
    nodes, tree_starts = read_plain_trees(estimators, values, schema)
    nodes = replace(nodes, value=nodes.value * model.learning_rate)
    intercept = model._raw_predict_init(np.zeros((1, schema.n_features), np.float32))[0]
    forest = _one_tree_per_output(model, schema, nodes, tree_starts, intercept)

    method = "decision_function" if hasattr(model, "classes_") else "predict"
    return replace(forest, float32_input=True), probe(model, method)


def read_histogram_boosting(model: Any) -> tuple[Forest, LibraryPredict]:
    schema = read_schema(model)
    predictors = [predictor for one_round in model._predictors for predictor in one_round]
    nodes, tree_starts = read_histogram_trees(predictors, trees_order(schema))
    intercept = np.ravel(model._baseline_prediction)
    forest = _one_tree_per_output(model, schema, nodes, tree_starts, intercept)
    return forest, probe(model, "_raw_predict", n_threads=1)


def read_adaboost(model: Any) -> tuple[Forest, LibraryPredict]:
    """The raw output is `decision_function`: the weighted mean of the trees' votes."""
    estimators, n_classes = model.estimators_, model.n_classes_
    if not isinstance(estimators[0], BaseDecisionTree):
        raise NotTreeSumError(
            f"This AdaBoostClassifier counts the votes of {type(estimators[0]).__name__} members, "
            "which are not single trees"
        )
    if getattr(model, "algorithm", None) == "SAMME.R" or has_categories(estimators[0]):
        raise NotTreeSumError(
            "This AdaBoostClassifier uses SAMME.R, or trees that each encode categories"
        )
    if n_classes < 2:
        raise ValueError("it was fitted on one class, so it has nothing to explain.")
    # A vote is worth 1 to its class, and the others share -1. Two classes give their difference.
    worth = (np.eye(n_classes) * n_classes - 1) / (n_classes - 1)
    if n_classes == 2:
        worth = worth[:, 1:] - worth[:, :1]
    weights = model.estimator_weights_ / model.estimator_weights_.sum()
    values = [
        weight * worth[estimator.tree_.value[:, 0].argmax(axis=1)]
        for estimator, weight in zip(estimators, weights, strict=False)  # It may stop early.
    ]
    schema = read_schema(model)
    nodes, tree_starts = read_plain_trees(estimators, values, schema)
    forest = Forest(
        schema=schema,
        nodes=nodes,
        tree_starts=tree_starts,
        tree_output=np.zeros(len(estimators), np.int32),
        round_starts=equal_rounds(len(estimators), 1),
        intercept=np.zeros(worth.shape[1]),
        link=Link("logistic") if n_classes == 2 else Link("softmax", 1 / (n_classes - 1)),
        float32_input=True,
    )
    return with_classes(forest, model.classes_), probe(model, "decision_function")


def _one_tree_per_output(
    model: Any,
    schema: Schema,
    nodes: Nodes,
    tree_starts: NDArray[np.int64],
    intercept: NDArray[np.float64],
) -> Forest:
    n_trees, n_outputs = len(tree_starts) - 1, len(intercept)
    forest = Forest(
        schema=schema,
        nodes=nodes,
        tree_starts=tree_starts,
        tree_output=np.arange(n_trees, dtype=np.int32) % n_outputs,
        round_starts=equal_rounds(n_trees, n_outputs),
        intercept=intercept.astype(np.float64),
        link=_LINKS.get(type(getattr(model._loss, "link", None)).__name__, Link("other")),
    )
    return with_classes(forest, getattr(model, "classes_", None))
