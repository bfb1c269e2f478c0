"""Spark ML's decision trees, random forests and gradient-boosted trees."""

from __future__ import annotations

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyspark import SparkContext
from pyspark.ml import classification, regression
from pyspark.ml.base import Estimator
from pyspark.ml.linalg import Vectors
from pyspark.serializers import CPickleSerializer

from swiftshap._forest import CATEGORICAL, Forest, Link, Nodes
from swiftshap._refusal import NotTreeSumError
from swiftshap._schema import Schema
from swiftshap.loaders._arrays import categorical_features, equal_rounds, starts_of
from swiftshap.loaders._errors import not_fitted
from swiftshap.loaders._self_check import LibraryPredict
from swiftshap.loaders._wrappers import with_classes

_JACKSON = "com.fasterxml.jackson"
#: Each long reply from the JVM waits some 40 ms for the socket.
_TREES_PER_REPLY = 32
_SINGLE = classification.DecisionTreeClassificationModel, regression.DecisionTreeRegressionModel
_FORESTS = classification.RandomForestClassificationModel, regression.RandomForestRegressionModel
_BOOSTED = classification.GBTClassificationModel, regression.GBTRegressionModel


def read_live(model: Any) -> tuple[Forest, LibraryPredict]:
    """Tree and forest classifiers give probabilities, and a boosted one its margin."""
    model = _unwrap(model)
    trees = _fetch_trees(model)
    is_boosted, is_classifier = isinstance(model, _BOOSTED), hasattr(model, "numClasses")
    gives_shares = is_classifier and not is_boosted
    sizes = [len(tree) for tree in trees]
    weights = np.repeat(model.treeWeights if is_boosted else np.ones(len(trees)), sizes)
    nodes = _read_nodes([node for tree in trees for node in tree], gives_shares, weights)
    n_outputs = nodes.value.shape[1]
    forest = Forest(
        schema=Schema(model.numFeatures, categorical=categorical_features(nodes)),
        nodes=nodes,
        tree_starts=starts_of(sizes),
        tree_output=np.zeros(len(trees), np.int32),
        round_starts=equal_rounds(len(trees), 1),
        intercept=np.zeros(n_outputs),
        averaged=not is_boosted,
        link=Link("logistic", 2.0) if is_classifier and is_boosted else Link(),
    )
    forest = with_classes(forest, range(n_outputs) if gives_shares else None)

    def predict(rows: NDArray[np.float64]) -> NDArray[np.float64]:
        # The Python methods take a dozen calls to the JVM for each row.
        pickled = CPickleSerializer().dumps([Vectors.dense(row) for row in rows])
        vectors = _jvm_class("org.apache.spark.ml.python.MLSerDe").loads(bytearray(pickled))
        if not is_classifier:
            return np.array([model._java_obj.predict(vector) for vector in vectors])
        method = model._java_obj.predictRaw if is_boosted else model._java_obj.predictProbability
        outputs = np.array([json.loads(method(vector).toString()) for vector in vectors])
        return outputs[:, -n_outputs:]

    return forest, predict


def _unwrap(model: Any) -> Any:
    model = getattr(model, "bestModel", model)
    name = type(model).__name__
    if isinstance(model, Estimator):
        raise not_fitted()
    if hasattr(model, "stages"):
        raise TypeError(
            f"Cannot explain Spark's {name}, whose stages run only inside Spark. Pass its tree "
            "model, stages[-1], and explain rows of the feature vectors that it was given."
        )
    if not isinstance(model, _SINGLE + _FORESTS + _BOOSTED):
        raise NotTreeSumError(f"Spark's {name} is not a tree model")
    return model


def _fetch_trees(model: Any) -> list[list[dict[str, Any]]]:
    """Each tree's nodes in preorder, in the form that Spark saves.

    Asking the JVM for each field of each node would take minutes for a large forest, and saving
    needs a file system shared with the executors. So Spark's own JSON library writes them out.
    """
    if SparkContext._jvm is None or not hasattr(model._java_obj, "_target_id"):
        raise ValueError(
            "its trees are not in this process's JVM, as happens with Spark Connect. Save it, and "
            "load it in a classic Spark session."
        )
    mapper = _jvm_class(f"{_JACKSON}.databind.ObjectMapper")()
    mapper.registerModule(_jvm_class(f"{_JACKSON}.module.scala.DefaultScalaModule")())
    # A leaf's getSplit() throws, so only the records' own fields are to be written.
    accessor = _jvm_class(f"{_JACKSON}.annotation.PropertyAccessor")
    visibility = _jvm_class(f"{_JACKSON}.annotation.JsonAutoDetect$Visibility")
    mapper.setVisibility(accessor.ALL, visibility.NONE)
    mapper.setVisibility(accessor.FIELD, visibility.ANY)
    node_data = _jvm_class("org.apache.spark.ml.tree.DecisionTreeModelReadWrite$NodeData$")
    flatten = getattr(node_data, "MODULE$").build
    trees = [model._java_obj] if isinstance(model, _SINGLE) else model._java_obj.trees()
    flat = [flatten(tree.rootNode(), 0) for tree in trees]
    batches = (flat[i : i + _TREES_PER_REPLY] for i in range(0, len(flat), _TREES_PER_REPLY))
    return [nodes for batch in batches for nodes, _ in json.loads(mapper.writeValueAsString(batch))]


def _jvm_class(name: str) -> Any:
    return getattr(SparkContext._jvm, name)


def _read_nodes(
    records: list[dict[str, Any]], gives_shares: bool, weights: NDArray[np.float64]
) -> Nodes:
    left = np.array([record["leftChild"] for record in records], np.int32)
    right = np.array([record["rightChild"] for record in records], np.int32)
    splits = [record["split"] for record in records]
    threshold = np.full(len(records), np.nan)
    flags = np.zeros(len(records), np.uint8)  # NaN fails `<=`, so it goes right.
    listed: list[list[float]] = [[]] * len(records)
    for node in np.flatnonzero(left >= 0):
        stored, n_categories = (
            splits[node]["leftCategoriesOrThreshold"],
            splits[node]["numCategories"],
        )
        if n_categories < 0:
            threshold[node] = float(stored[0])
            continue
        flags[node], listed[node] = CATEGORICAL, stored
        # Spark keeps the smaller side's categories, and sends any other value to the larger side.
        if len(stored) > n_categories // 2:
            listed[node] = sorted(set(range(n_categories)).difference(stored))
            left[node], right[node] = right[node], left[node]

    # A classifier's statistics are each class's weight; a regressor's start with the total.
    statistics = np.array([record["impurityStats"] for record in records], np.float64)
    cover = statistics.sum(axis=1) if gives_shares else statistics[:, 0].copy()
    if gives_shares:
        value = statistics / np.where(cover > 0, cover, 1)[:, None]
    else:
        value = (weights * [record["prediction"] for record in records])[:, None]
    return Nodes(
        left=left,
        right=right,
        feature=np.array([split["featureIndex"] for split in splits], np.int32),
        threshold=threshold,
        flags=flags,
        cover=cover,
        value=value,
        category_starts=starts_of([len(codes) for codes in listed]),
        categories=np.array([code for codes in listed for code in codes]).astype(np.int32),
    )
