"""What a scikit-learn estimator expects of its input."""

from __future__ import annotations

import copy
from typing import Any

from swiftshap._schema import Labels, Schema


def read_schema(model: Any) -> Schema:
    labels = _read_labels(model)
    if labels:
        raise ValueError("its categorical features are not supported. Encode them as numbers.")
    return Schema(
        n_features=model.n_features_in_,
        names=read_names(model),
        categorical=frozenset(labels),
        labels=labels,
        unseen_label_is_missing=bool(labels),
        numbers_are_labels=bool(labels),
    )


def read_names(model: Any) -> tuple[str, ...] | None:
    names = getattr(model, "feature_names_in_", None)
    return None if names is None else tuple(map(str, names))


def for_probing(model: Any) -> Any:
    """A shallow copy that predicts in silence on one thread, and takes arrays where it can."""
    twin = copy.copy(model)
    quiet_and_serial = {"verbose": 0, "n_jobs": None}
    vars(twin).update({key: value for key, value in quiet_and_serial.items() if key in vars(twin)})
    if getattr(model, "is_categorical_", None) is None:
        vars(twin).pop("feature_names_in_", None)
    return twin


def _read_labels(model: Any) -> dict[int, Labels]:
    is_categorical = getattr(model, "is_categorical_", None)
    if is_categorical is None:
        return {}
    if getattr(model, "_preprocessor", None) is None:
        raise ValueError(
            "it does not hold the labels of its categorical features. Pass the ensemble that it "
            "belongs to, or fit it with scikit-learn 1.4 or later."
        )
    encoder = model._preprocessor.transformers_[0][1]
    return {
        column: tuple(label for label in labels.tolist() if label == label)  # NaN may come last.
        for column, labels in zip(
            is_categorical.nonzero()[0].tolist(), encoder.categories_, strict=True
        )
    }
