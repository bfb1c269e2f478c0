"""What a scikit-learn estimator expects of its input."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import BaseDecisionTree

from swiftshap._schema import Derivation, Labels, Schema
from swiftshap.loaders._sklearn_steps import NUMBERS

_QUIET_AND_SERIAL = {"verbose": 0, "n_jobs": None}


def read_schema(model: Any) -> Schema:
    n_features = model.n_features_in_
    complete = frozenset(() if _accepts_missing(model) else range(n_features))
    schema = Schema(n_features, read_names(model), complete=complete)
    if not has_categories(model):
        return schema
    labels = _read_labels(model)
    schema = replace(schema, categorical=frozenset(labels), labels=labels)
    if not any(None in each for each in labels.values()):
        return replace(schema, unseen_label_is_missing=True, numbers_are_labels=True)
    # To us None is a missing value, but this model has it as a label. Let the model encode.
    columns = range(schema.n_features)
    encode = partial(_encode, copy.deepcopy(model._preprocessor), trees_order(schema).argsort())
    return replace(
        schema,
        complete=frozenset(),
        derivations=(Derivation(encode, Schema(len(columns)), schema.sources),),
        examples=tuple(labels.get(column, NUMBERS) for column in columns),
    )


def read_names(model: Any) -> tuple[str, ...] | None:
    names = getattr(model, "feature_names_in_", None)
    return None if names is None else tuple(map(str, names))


def has_categories(model: Any) -> bool:
    return getattr(model, "is_categorical_", None) is not None


def trees_order(schema: Schema) -> NDArray[np.intp]:
    """The columns as a model's own encoder returns them: the categorical ones first."""
    is_numeric = [column not in schema.labels for column in range(schema.n_features)]
    return np.argsort(is_numeric, kind="stable")


def probe(model: Any, method: str, **options: Any) -> Callable[[Any], Any]:
    """The method of a shallow copy that runs in silence on one thread, and also takes arrays."""

    def call(rows: Any) -> Any:
        twin = copy.copy(model)
        state = vars(twin)
        state.update({key: value for key, value in _QUIET_AND_SERIAL.items() if key in state})
        if isinstance(rows, np.ndarray):
            state.pop("feature_names_in_", None)
            if any(labels.dtype == object for labels in _encoder_categories(model)):
                rows = rows.astype(object)  # The encoder cannot compare those with floats.
        return getattr(twin, method)(rows, **options)

    return call


def _encoder_categories(model: Any) -> list[NDArray[Any]]:
    preprocessor = getattr(model, "_preprocessor", None)
    return [] if preprocessor is None else list(preprocessor.transformers_[0][1].categories_)


def _accepts_missing(model: Any) -> bool:
    """This depends on the kind of model, on its settings and on scikit-learn's version."""
    first = next(iter(getattr(model, "estimators_", [model])))
    if isinstance(first, BaseDecisionTree) and not first._support_missing_values(np.empty(0)):
        return False
    if hasattr(model, "__sklearn_tags__"):  # From 1.6.
        return bool(model.__sklearn_tags__().input_tags.allow_nan)
    return bool(model._get_tags()["allow_nan"])


def _encode(preprocessor: Any, places: NDArray[np.intp], rows: Any) -> Any:
    return preprocessor.transform(rows)[:, places]


def _read_labels(model: Any) -> dict[int, Labels]:
    if getattr(model, "_preprocessor", None) is None:
        raise ValueError(
            "it does not hold the labels of its categorical features. Pass the ensemble that it "
            "belongs to, or fit it with scikit-learn 1.4 or later."
        )
    return {
        column: tuple(label for label in labels.tolist() if label == label)  # NaN may come last.
        for column, labels in zip(
            model.is_categorical_.nonzero()[0].tolist(), _encoder_categories(model), strict=True
        )
    }
