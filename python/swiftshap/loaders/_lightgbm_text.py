"""LightGBM's text model. Each field's numbers are parsed once, for all trees together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from swiftshap._core import parse_float_lines, parse_integer_lines, split_fields
from swiftshap.loaders._arrays import as_int32, positions_in_runs, starts_of
from swiftshap.loaders._errors import damaged
from swiftshap.loaders._lightgbm_model import (
    CATEGORICAL_BIT,
    Columns,
    Model,
    Trees,
    linear_trees_error,
)
from swiftshap.loaders._saved import parse_json

#: For each key, the text after its "=" on every line that has it.
Fields = dict[str, list[str]]
Number = TypeVar("Number", bound=np.generic)
Parse = Callable[[list[str]], tuple[NDArray[Number], NDArray[np.int64]]]


def parse_text(text: str) -> Model:
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    body, end_of_trees, trailer = text.rpartition("\nend of trees")
    if not end_of_trees:
        raise damaged("the line 'end of trees' is absent")
    fields: Fields = defaultdict(list, split_fields(body))
    header = {key: values[0] for key, values in fields.items()}
    if "tree_sizes" in header and len(header["tree_sizes"].split()) != len(fields["Tree"]):
        raise damaged(f"it holds {len(fields['Tree'])} trees but claims another number")
    return Model(
        trees=_parse_trees(fields),
        columns=_parse_columns(header, trailer),
        max_feature_idx=header["max_feature_idx"],
        num_tree_per_iteration=header["num_tree_per_iteration"],
        objective=header.get("objective", ""),
        average_output="average_output" in header,
    )


def _numbers(
    lines: list[str], key: str, sizes: NDArray[np.integer], parse: Parse[Number]
) -> NDArray[Number]:
    """The numbers on one field's lines, given how many each line must hold."""
    try:
        numbers, counts = parse(lines)
    except ValueError as error:
        raise damaged(f"{key} holds something other than its kind of number") from error
    if not np.array_equal(counts, sizes):
        raise damaged(f"a tree's {key} is absent or has the wrong length")
    return numbers


def _integers(lines: list[str], key: str, sizes: NDArray[np.integer]) -> NDArray[np.int32]:
    return as_int32(_numbers(lines, key, sizes, parse_integer_lines), key)


def _parse_trees(fields: Fields) -> Trees:
    if any(flag != "0" for flag in fields["is_linear"]):
        raise linear_trees_error()

    def integers(key: str, sizes: NDArray[np.integer]) -> NDArray[np.int32]:
        return _integers(fields[key], key, sizes)

    one_each = np.ones(len(fields["Tree"]), np.int32)
    n_leaves = integers("num_leaves", one_each)
    n_splits = n_leaves - 1
    threshold = _numbers(fields["threshold"], "threshold", n_splits, parse_float_lines)
    decision_type = integers("decision_type", n_splits)
    set_sizes, categories = _parse_category_sets(
        fields, integers("num_cat", one_each), threshold[decision_type & CATEGORICAL_BIT != 0]
    )
    # LightGBM 3 leaves out the count of a tree's only leaf, where no value depends on it.
    leaf_counts = [line or "1" for line in fields["leaf_count"]]
    return Trees(
        n_leaves=n_leaves,
        left=integers("left_child", n_splits),
        right=integers("right_child", n_splits),
        feature=integers("split_feature", n_splits),
        threshold=threshold,
        decision_type=decision_type,
        split_count=integers("internal_count", n_splits),
        leaf_count=_integers(leaf_counts, "leaf_count", n_leaves),
        leaf_value=_numbers(fields["leaf_value"], "leaf_value", n_leaves, parse_float_lines),
        set_sizes=set_sizes,
        categories=categories,
    )


def _parse_category_sets(
    fields: Fields, n_sets: NDArray[np.int32], set_numbers: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Unpack the bitsets, which each tree numbers in the order of its categorical splits."""
    n_sets = n_sets[n_sets != 0]  # Only these trees have the two fields.
    if not n_sets.size and not set_numbers.size:
        return np.empty(0, np.int64), np.empty(0, np.int32)
    bounds = _integers(fields["cat_boundaries"], "cat_boundaries", n_sets + 1)
    last_bounds = starts_of(n_sets + 1)[1:] - 1
    words = _numbers(
        fields["cat_threshold"], "cat_threshold", bounds[last_bounds], parse_integer_lines
    )
    n_words = np.delete(np.diff(bounds), last_bounds[:-1])
    if (
        not np.array_equal(set_numbers, positions_in_runs(n_sets))
        or bounds[last_bounds - n_sets].any()
        or (n_words < 0).any()
        or (words >> 32).any()
    ):
        raise damaged("its category sets do not match its categorical splits")
    bits = np.flatnonzero(np.unpackbits(words.astype("<u4").view(np.uint8), bitorder="little"))
    first_bits = 32 * starts_of(n_words)
    set_sizes = np.diff(np.searchsorted(bits, first_bits)).astype(np.int64)
    return set_sizes, as_int32(bits - np.repeat(first_bits[:-1], set_sizes), "cat_threshold")


def _parse_columns(header: dict[str, str], trailer: str) -> Columns:
    # An entry is "[least:greatest]", or category codes joined by ":", or "none" if unusable.
    entries = dict(enumerate(header["feature_infos"].split(" ")))
    try:
        ranges = [_parse_range(entry) for entry in entries.values() if entry.startswith("[")]
        highest_codes = {
            feature: max(map(int, entry.split(":")))
            for feature, entry in entries.items()
            if not entry.startswith(("[", "none"))
        }
    except ValueError as error:
        raise damaged("feature_infos holds something other than ranges and codes") from error
    declared = trailer.partition("\n[categorical_feature: ")[2].partition("]")[0].split(",")
    for feature in map(int, filter(str.isdecimal, declared)):
        if entries.get(feature) == "none":
            highest_codes[feature] = -1
    names = header["feature_names"].split(" ")
    return Columns(names, highest_codes, ranges, _parse_label_lists(trailer))


def _parse_range(entry: str) -> tuple[float, float]:
    least, greatest = entry.strip("[]").split(":")
    return float(least), float(greatest)


def _parse_label_lists(trailer: str) -> list[list[Any]]:
    _, has_labels, labels = trailer.rpartition("\npandas_categorical:")
    if has_labels:
        return parse_json(labels) or []
    # Only the Python package adds that line. A file that ends anywhere else may have lost it.
    if not trailer.rstrip().endswith(("\nend of parameters", "\nend of parser")):
        raise damaged("it ends before its parameters and category labels do")
    return []
