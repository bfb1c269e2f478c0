"""The feature names and category labels of a LightGBM model."""

from __future__ import annotations

from swiftshap._forest import Nodes
from swiftshap._schema import Labels, Schema
from swiftshap.loaders._arrays import as_count, categorical_features
from swiftshap.loaders._errors import damaged
from swiftshap.loaders._lightgbm_model import Columns, Model


def read_schema(model: Model, nodes: Nodes) -> Schema:
    columns = model.columns
    n_features = as_count(model.max_feature_idx, "max_feature_idx") + 1
    if len(columns.names) != n_features:
        raise damaged(f"it has {len(columns.names)} feature names for {n_features} features")
    is_generated = all(name == f"Column_{i}" for i, name in enumerate(columns.names))
    declared = (feature for feature in columns.highest_codes if feature < n_features)
    categorical = categorical_features(nodes).union(declared)
    label_lists = tuple(tuple(labels) for labels in columns.pandas_categorical)
    labels = _place_labels(label_lists, sorted(categorical), columns)
    return Schema(
        n_features=n_features,
        names=None if is_generated else tuple(columns.names),
        spaces_become_underscores=True,
        categorical=categorical,
        labels=labels,
        unplaced_labels=() if labels else label_lists,
        unseen_label_is_missing=True,
        integer_arrays_are_float32=True,
    )


def _place_labels(
    label_lists: tuple[Labels, ...], categorical: list[int], columns: Columns
) -> dict[int, Labels]:
    """Tie the label lists to the categorical features, or return nothing if there is doubt.

    The lists belong to the frame's category-typed columns. Those are the categorical features
    unless some are ordered, or the user named the categorical features; both at once can leave
    the counts equal, so the codes seen in training have to bear the pairing out.
    """
    if len(label_lists) != len(categorical):
        return {}
    placed = dict(zip(categorical, label_lists, strict=True))
    # The highest value of each numeric feature that could itself be a column of codes.
    rivals = {high for low, high in columns.ranges if low >= 0 and low % 1 == high % 1 == 0}
    for feature, labels in placed.items():
        highest = columns.highest_codes.get(feature, -1)
        if highest >= len(labels) or any(highest <= rival < len(labels) for rival in rivals):
            return {}
    return placed
