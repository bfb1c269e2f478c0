"""scikit-learn's means of plain trees: single trees, forests, bagging and isolation forests."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swiftshap._forest import Forest, Link
from swiftshap.loaders._arrays import equal_rounds
from swiftshap.loaders._self_check import LibraryPredict
from swiftshap.loaders._sklearn_schema import probe, read_schema
from swiftshap.loaders._sklearn_trees import read_plain_trees
from swiftshap.loaders._wrappers import with_classes


def read_forest(model: Any) -> tuple[Forest, LibraryPredict]:
    """Read a tree or a forest. A classifier's outputs are its probabilities."""
    estimators = getattr(model, "estimators_", [model])
    if hasattr(model, "classes_"):
        values = [class_shares(estimator) for estimator in estimators]
        forest = _with_targets_of(model, _mean_of(model, estimators, values))
    else:
        forest = _mean_of(model, estimators, [each.tree_.value[:, :, 0] for each in estimators])
    return forest, mean_prediction(model)


def read_bagged_trees(model: Any) -> tuple[Forest, LibraryPredict]:
    """Read a bagging ensemble whose members are single trees with numeric splits."""
    estimators, subsets = model.estimators_, model.estimators_features_
    if not hasattr(model, "classes_"):
        values = [estimator.tree_.value[:, :, 0] for estimator in estimators]
        return _mean_of(model, estimators, values, subsets), mean_prediction(model)
    # A member's classes are positions in the ensemble's, and it may not have met them all.
    spread = np.eye(model.n_classes_)
    values = [class_shares(estimator) @ spread[estimator.classes_] for estimator in estimators]
    forest = with_classes(_mean_of(model, estimators, values, subsets), model.classes_)
    return forest, mean_prediction(model)


def read_isolation_forest(model: Any) -> tuple[Forest, LibraryPredict]:
    """The raw output is the mean path length, which is short for anomalies."""
    values = [
        (tree.compute_node_depths() - 1 + _mean_path_length(tree.n_node_samples))[:, None]
        for tree in (estimator.tree_ for estimator in model.estimators_)
    ]
    subsets = model.estimators_features_
    forest = _mean_of(model, model.estimators_, values, subsets, link=Link("other"))

    def predict(rows: NDArray[np.float64]) -> NDArray[np.float64]:
        scores = probe(model, "score_samples")(rows)
        lengths: NDArray[np.float64] = -np.log2(-scores) * _mean_path_length(model.max_samples_)
        return lengths

    return forest, predict


def class_shares(classifier: Any) -> NDArray[np.float64]:
    """Each node's probabilities, with the classes of several targets side by side."""
    stored = classifier.tree_.value
    n_nodes, n_targets, most_classes = stored.shape
    # Up to 1.3 the nodes hold counts. A product is much faster than a sum along a short axis.
    totals = stored.reshape(-1, most_classes).dot(np.ones(most_classes))
    shares: NDArray[np.float64] = stored / totals.reshape(n_nodes, n_targets, 1)
    if n_targets == 1:
        return shares[:, 0]
    return shares[:, np.arange(most_classes) < classifier.n_classes_[:, None]]


def mean_prediction(model: Any) -> LibraryPredict:
    """The prediction of a model that averages: a classifier's probabilities, or its values."""

    def predict(rows: Any) -> NDArray[np.float64]:
        result = probe(model, "predict_proba" if hasattr(model, "classes_") else "predict")(rows)
        return np.hstack(result) if isinstance(result, list) else np.asarray(result)

    return predict


def _mean_of(
    model: Any,
    estimators: Sequence[Any],
    values: Sequence[NDArray[np.float64]],
    subsets: Sequence[NDArray[np.intp]] | None = None,
    link: Link = Link(),  # noqa: B008 - it is frozen
) -> Forest:
    schema = read_schema(model)
    nodes, tree_starts = read_plain_trees(estimators, values, schema, subsets)
    return Forest(
        schema=schema,
        nodes=nodes,
        tree_starts=tree_starts,
        tree_output=np.zeros(len(estimators), np.int32),
        round_starts=equal_rounds(len(estimators), 1),
        intercept=np.zeros(nodes.value.shape[1]),
        averaged=True,
        link=link,
        float32_input=True,
    )


def _with_targets_of(classifier: Any, forest: Forest) -> Forest:
    if classifier.n_outputs_ == 1:
        return with_classes(forest, classifier.classes_)
    names = (f"{i}:{label}" for i, labels in enumerate(classifier.classes_) for label in labels)
    return replace(forest, classes=(), output_names=tuple(names))


def _mean_path_length(n_rows: ArrayLike) -> NDArray[np.float64]:
    """The depth that it would take, on average, to isolate one of so many rows."""
    others = np.maximum(np.asarray(n_rows) - 1.0, 1)
    estimate = 2 * (np.log(others) + np.euler_gamma - others / (others + 1))
    return np.where(others > 1, estimate, np.asarray(n_rows) > 1)
