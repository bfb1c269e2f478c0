"""The feature names, types and category labels of an XGBoost model."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from swiftshap._forest import Nodes
from swiftshap._schema import Labels, Schema
from swiftshap.loaders._arrays import as_count, as_int32, categorical_features
from swiftshap.loaders._errors import damaged

#: Earlier versions measure string labels in characters but store bytes, which garbles them.
_FIRST_VERSION_WITH_WHOLE_LABELS = (3, 4, 1)
_GARBLED_LABELS = "XGBoost before 3.4.1 garbles non-ASCII category labels when it stores them"
#: Unsigned labels are saved as the signed integers with the same bits. Bits by XGBoost's type tag.
_UNSIGNED_BITS = {10: 8, 12: 16, 14: 32, 16: 64}


def read_schema(
    learner: dict[str, Any], model: dict[str, Any], nodes: Nodes, version: tuple[int, ...]
) -> Schema:
    n_features = as_count(learner["learner_model_param"]["num_feature"], "num_feature")
    names, types = learner["feature_names"], learner["feature_types"]
    encodings = model.get("cats", {}).get("enc", [])
    if any(len(per_feature) not in (0, n_features) for per_feature in (names, types, encodings)):
        raise damaged(f"its feature names, types or labels are not for {n_features} features")

    stored = {feature: entry for feature, entry in enumerate(encodings) if _has_labels(entry)}
    charset = "utf-8" if version >= _FIRST_VERSION_WITH_WHOLE_LABELS else "ascii"
    try:
        labels = {feature: _read_labels(entry, charset) for feature, entry in stored.items()}
        label_fault = None
    except UnicodeDecodeError:
        labels, label_fault = {}, _GARBLED_LABELS

    declared = (feature for feature, kind in enumerate(types) if kind == "c")
    return Schema(
        n_features=n_features,
        names=tuple(map(str, names)) or None,
        categorical=categorical_features(nodes).union(declared, stored),
        labels=labels,
        damaged_labels=label_fault,
        absent_is_missing=True,
    )


def _has_labels(entry: dict[str, Any]) -> bool:
    return len(entry["values"]) > 0 or len(entry.get("offsets", ())) > 1


def _read_labels(entry: dict[str, Any], charset: str) -> Labels:
    if "offsets" not in entry:
        numbers = [int(number) for number in entry["values"]]
        bits = _UNSIGNED_BITS.get(entry["type"])
        return tuple(number % 2**bits for number in numbers) if bits else tuple(numbers)
    text = as_int32(entry["values"], "a label's bytes").astype(np.uint8).tobytes()  # Were signed.
    offsets = as_int32(entry["offsets"], "the labels' offsets").tolist()
    if offsets != sorted(offsets) or offsets[0] != 0 or offsets[-1] > len(text):
        raise damaged("the offsets of its category labels do not fit their text")
    return tuple(text[start:end].decode(charset) for start, end in pairwise(offsets))
