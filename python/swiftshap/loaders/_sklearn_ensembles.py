"""scikit-learn's weighted sums of other models: voting, bagging, and one model per target."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import BaseDecisionTree

from swiftshap._forest import Forest
from swiftshap._refusal import NotTreeSumError
from swiftshap._schema import Schema
from swiftshap.loaders._dispatch import load_model
from swiftshap.loaders._self_check import LibraryPredict
from swiftshap.loaders._sklearn_forests import mean_prediction, read_bagged_trees
from swiftshap.loaders._sklearn_schema import has_categories, read_names
from swiftshap.loaders._sums import Term, add_forests
from swiftshap.loaders._wrappers import with_classes


def read_voting(model: Any) -> tuple[Forest, LibraryPredict]:
    if getattr(model, "voting", None) == "hard":
        raise NotTreeSumError("A VotingClassifier with hard voting counts its members' choices")
    given = [1] * len(model.estimators) if model.weights is None else model.weights
    kept = [w for w, (_, each) in zip(given, model.estimators, strict=True) if each != "drop"]
    terms = [
        Term(_load_member(model, member), weight / sum(kept))
        for member, weight in zip(model.estimators_, kept, strict=True)
    ]
    return _read_sum(model, terms)


def read_bagging(model: Any) -> tuple[Forest, LibraryPredict]:
    members = model.estimators_
    if isinstance(members[0], BaseDecisionTree) and not has_categories(members[0]):
        return read_bagged_trees(model)
    terms = [
        Term(_load_member(model, member), 1 / len(members), 0, subset, partial(_select, subset))
        for member, subset in zip(members, model.estimators_features_, strict=True)
    ]
    return _read_sum(model, terms, Schema(model.n_features_in_, read_names(model)))


def read_one_per_target(model: Any) -> tuple[Forest, LibraryPredict]:
    members = enumerate(model.estimators_)
    return _read_sum(model, [Term(_load_member(model, each), 1, i) for i, each in members])


def _read_sum(
    model: Any, terms: list[Term], schema: Schema | None = None
) -> tuple[Forest, LibraryPredict]:
    forest = add_forests(terms, schema or _shared_input(terms))
    return with_classes(forest, getattr(model, "classes_", None)), mean_prediction(model)


def _shared_input(terms: list[Term]) -> Schema:
    """The columns that every member takes, by their names as the user wrote them if possible."""
    schemas = (term.forest.schema for term in terms)
    best = min(schemas, key=lambda schema: (schema.names is None, schema.spaces_become_underscores))
    return Schema(best.n_features, best.names, best.spaces_become_underscores)


def _load_member(model: Any, member: Any) -> Forest:
    """The member's forest, if what the ensemble takes from it is that forest's raw output."""
    forest = load_model(member)
    lacks_classes = hasattr(model, "classes_") and forest.n_outputs != len(model.classes_)
    if forest.link.name != "identity" or lacks_classes:
        raise NotTreeSumError(
            f"This {type(model).__name__} combines the predictions of a {type(member).__name__}, "
            "which are not linear in its trees"
        )
    return forest


def _select(subset: NDArray[np.intp], rows: Any) -> Any:
    """Bagging gives its members arrays, even if it was given a frame."""
    return (rows if hasattr(rows, "tocsr") else np.asarray(rows))[:, subset]
