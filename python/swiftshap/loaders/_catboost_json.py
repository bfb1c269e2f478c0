"""CatBoost's JSON form, which ``save_model(format="json")`` writes."""

from __future__ import annotations

from typing import Any

import numpy as np

from swiftshap._refusal import NotTreeSumError
from swiftshap.loaders import _catboost_model as catboost
from swiftshap.loaders._arrays import as_count, as_float32, as_int32
from swiftshap.loaders._errors import damaged

_Json = dict[str, Any]
_SPLIT_TYPES = ("FloatFeature", "OneHotFeature", "OnlineCtr")
_LOSSES_WITH_SEVERAL_TARGETS = (
    "MultiCrossEntropy",
    "MultiLogloss",
    "MultiRMSE",
    "MultiRMSEWithMissingValues",
    "SurvivalAft",
)


def parse_document(document: _Json) -> catboost.Model:
    features = document["features_info"]
    if features.get("text_features") or features.get("embedding_features"):
        raise NotTreeSumError(catboost.TEXT_FEATURES)
    trees: catboost.ObliviousTrees | catboost.FreeTrees
    if "oblivious_trees" in document:
        trees, values, weights = _read_oblivious_trees(document["oblivious_trees"])
    else:
        trees, values, weights = _read_free_trees(document["trees"])
    scale, bias = document.get("scale_and_bias", (1, []))
    statistics = features.get("ctrs", [])
    if statistics and _has_merged_tables(document.get("model_info", {}).get("params", {})):
        raise ValueError(
            "its target statistics count several targets, or cut one in several ways, and JSON "
            "keeps only one table of each kind. Save the model in the default binary format."
        )
    tables = {each["identifier"]: each for each in statistics}
    tables = {key: _read_table(each, document["ctr_data"][key]) for key, each in tables.items()}
    return catboost.Model(
        floats=[_read_float_feature(each) for each in features.get("float_features", [])],
        cats=[
            catboost.CatFeature(
                each["flat_feature_index"],
                each.get("feature_id", ""),
                as_int32(each.get("values", []), "values").tolist(),
            )
            for each in features.get("categorical_features", [])
        ],
        statistics=[_read_statistic(each, tables[each["identifier"]]) for each in statistics],
        trees=trees,
        leaf_values=np.array(values, np.float64).reshape(len(weights), -1),
        leaf_weights=np.array(weights, np.float64),
        scale=float(scale),
        bias=np.array(bias, np.float64, ndmin=1),
        info=document.get("model_info", {}),
    )


def _has_merged_tables(params: _Json) -> bool:
    """Whether count tables can differ in nothing but their target, which the export omits."""
    settings = params.get("cat_feature_params", {})
    recipes = [settings.get("simple_ctrs", []), settings.get("combinations_ctrs", [])]
    recipes += settings.get("per_feature_ctrs", {}).values()
    repeats_a_kind = any(len({ctr["ctr_type"] for ctr in each}) < len(each) for each in recipes)
    loss = params.get("loss_function", {}).get("type")
    return repeats_a_kind or loss in _LOSSES_WITH_SEVERAL_TARGETS


def _read_float_feature(feature: _Json) -> catboost.FloatFeature:
    return catboost.FloatFeature(
        column=feature["flat_feature_index"],
        name=feature.get("feature_id", ""),
        borders=as_float32(feature["borders"] or []),
        nan_is_high=feature["has_nans"] and feature["nan_value_treatment"] == "AsTrue",
    )


def _split_index(split: _Json) -> Any:
    if split["split_type"] not in _SPLIT_TYPES:
        raise ValueError(f"it has splits of the unknown type {split['split_type']!r}.")
    return split["split_index"]


def _read_oblivious_trees(
    trees: list[_Json],
) -> tuple[catboost.ObliviousTrees, list[float], list[float]]:
    levels = [tree["splits"] or [] for tree in trees]
    depths = as_int32([len(splits) for splits in levels], "depths")
    splits = as_int32([_split_index(split) for splits in levels for split in splits], "splits")
    values = [value for tree in trees for value in tree["leaf_values"]]
    weights = [weight for tree in trees for weight in tree["leaf_weights"]]
    return catboost.ObliviousTrees(depths, splits), values, weights


def _read_free_trees(trees: list[_Json]) -> tuple[catboost.FreeTrees, list[Any], list[float]]:
    starts: list[int] = [0]
    nodes: list[tuple[int, int, int]] = []  # The left child, the split, and the leaf.
    values: list[Any] = []
    weights: list[float] = []
    for tree in trees:
        queue = [tree]
        for node in queue:
            if "value" in node:
                nodes.append((-1, 0, len(values)))
                values.append(node["value"])
                weights.append(node["weight"])
            else:
                nodes.append((starts[-1] + len(queue), _split_index(node["split"]), 0))
                queue.extend((node["left"], node["right"]))
        starts.append(len(nodes))
    left, splits, leaves = np.array(nodes).reshape(-1, 3).T
    free = catboost.FreeTrees(np.array(starts), left, left + 1, as_int32(splits, "splits"), leaves)
    return free, values, weights


def _read_table(statistic: _Json, stored: _Json) -> catboost.CountTable:
    def elements(kind: str) -> list[_Json]:
        return [each for each in statistic["elements"] if each["combination_element"] == kind]

    projection = catboost.Projection(
        tuple(each["cat_feature_index"] for each in elements("cat_feature_value")),
        tuple((each["float_feature_index"], each["border"]) for each in elements("float_feature")),
        tuple(
            (each["cat_feature_index"], each["value"])
            for each in elements("cat_feature_exact_value")
        ),
    )
    if (kind := statistic["ctr_type"]) not in catboost.KINDS:
        raise ValueError(f"it has target statistics of the unknown type {kind!r}.")
    # Each key, as text, is followed by its counts.
    cells, stride = stored["hash_map"], as_count(stored["hash_stride"], "hash_stride")
    if stride < 2 or len(cells) % stride:
        raise damaged(f"a hash_map of {len(cells)} numbers has a stride of {stride}")
    rows = np.array(cells, object).reshape(-1, stride)
    keys = np.array([int(key) for key in rows[:, 0]], np.uint64)
    counts = rows[:, 1:].astype(np.float64)
    return catboost.CountTable(projection, kind, keys, counts, stored["counter_denominator"])


def _read_statistic(statistic: _Json, table: catboost.CountTable) -> catboost.Statistic:
    return catboost.Statistic(
        table=table,
        target_class=statistic["target_border_idx"],
        prior=(statistic["prior_numerator"], statistic["prior_denomerator"]),
        shift=statistic["shift"],
        scale=statistic["scale"],
        borders=as_float32(statistic["borders"]),
    )
