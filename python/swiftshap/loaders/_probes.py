"""Rows on which to try a model, made without its training data."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from swiftshap._data.values import make_table
from swiftshap._forest import CATEGORICAL, Forest
from swiftshap._refusal import NotTreeSumError
from swiftshap._schema import Examples, Schema

_Result = TypeVar("_Result")

PROBE_ROWS = 32
_MOST_PROBE_CELLS = 2**20  # Very wide models get fewer rows.
_MOST_PROBED_SPLITS = 4096
_FLOAT32_MAX = float(np.finfo(np.float32).max)


def probe_rows(forest: Forest) -> NDArray[np.float64]:
    """Rows of zeros, overwritten with the values that are hardest for randomly chosen splits."""
    n_features = forest.schema.n_features
    n_rows = max(2, min(PROBE_ROWS, _MOST_PROBE_CELLS // max(n_features, 1)))
    rows = np.zeros((n_rows, n_features))
    n_used_nodes = forest.tree_starts[forest.round_starts[forest.n_rounds]]
    splits = np.flatnonzero(forest.nodes.left[:n_used_nodes] >= 0)
    if splits.size:
        random = np.random.default_rng(0)
        chosen = random.choice(splits, min(3 * rows.size, _MOST_PROBED_SPLITS))
        values = _hard_values(forest, chosen, random)
        rows[np.arange(len(chosen)) % n_rows, forest.nodes.feature[chosen]] = values
    if complete := list(forest.schema.complete):
        rows[:, complete] = np.nan_to_num(rows[:, complete])
    return rows


def _hard_values(
    forest: Forest, splits: NDArray[np.intp], random: np.random.Generator
) -> NDArray[np.float64]:
    """For each split a value on or just beyond its boundary, or now and then a special one."""
    nodes = forest.nodes
    # Libraries refuse infinities, so stay well inside float32's range.
    on = np.clip(nodes.threshold[splits], -_FLOAT32_MAX / 2, _FLOAT32_MAX / 2)
    beyond = np.nextafter(on.astype(np.float32 if forest.float32_input else np.float64), np.inf)
    values = np.where(random.random(len(splits)) < 0.5, on, beyond)

    is_categorical = nodes.flags[splits] & CATEGORICAL != 0
    if nodes.categories.size:
        # Mostly a listed category, sometimes the next one, which may be unlisted or unseen.
        picks = random.choice(nodes.categories, is_categorical.sum())
        values[is_categorical] = picks + (random.random(len(picks)) < 0.25)

    specials = [np.nan, np.nan, 0.0, -0.5, -1.0, forest.missing_value]
    is_special = random.random(len(splits)) < 0.2
    values[is_special] = random.choice(specials, is_special.sum())
    return values


def column_examples(forest: Forest) -> Examples:
    """For each of the user's columns, some values that the model accepts and tells apart."""
    schema = forest.schema
    if schema.derivations:
        return schema.examples
    examples = [tuple(column) for column in probe_rows(forest).T.tolist()]
    for column in schema.categorical:
        examples[column] = (0, 1, 2)
    for column, labels in schema.labels.items():
        examples[column] = (*labels, np.nan)
    return tuple(examples)


def run_on_examples(
    run: Callable[[Any], _Result], schema: Schema, examples: Examples, choices: NDArray[np.int64]
) -> _Result:
    """Call `run` on a table whose rows are `choices` among each column's examples."""
    columns = [
        [values[pick % len(values)] if values else 1.0 for pick in picks]
        for values, picks in zip(examples, choices.T.tolist(), strict=True)
    ]
    errors = []
    # A model does not record which library's frames it was fitted on, and may take only those.
    for library in "pandas", "polars":
        try:
            with np.errstate(all="ignore"):
                return run(make_table(columns, schema, _category_typed(schema), library))
        except Exception as error:  # The user's own code may run here, and fail in any way.
            errors.append(error)
    cause = min(errors, key=lambda error: isinstance(error, ImportError))
    raise NotTreeSumError(
        f"This model could not be checked, since it fails on probe rows ({cause!r})"
    ) from cause


def with_examples_of(inner: Forest, schema: Schema, columns: Sequence[int]) -> Schema:
    """Add what `inner` accepts to the examples. Its column ``i`` comes from `columns[i]`."""
    examples = list(schema.examples or [()] * schema.n_features)
    categorical, labels = set(schema.categorical), dict(schema.labels)
    own = inner.schema
    for feature, values in enumerate(column_examples(inner)):
        column, is_categorical = (
            columns[feature],
            feature in own.categorical or feature in own.labels,
        )
        # Whatever reads labels is the most particular. Other readers may refuse missing values.
        if column not in categorical and (is_categorical or not examples[column]):
            examples[column] = tuple(value for value in values if value == value)
        if is_categorical:
            categorical.add(column)
        if feature in _category_typed(own):
            labels[column] = own.labels[feature]
    return replace(
        schema, categorical=frozenset(categorical), labels=labels, examples=tuple(examples)
    )


def _category_typed(schema: Schema) -> Collection[int]:
    """The columns whose labels the library takes only from a column of a category type."""
    return () if schema.numbers_are_labels else schema.labels
