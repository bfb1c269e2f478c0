"""Refuse a Forest that does not predict what the live model it came from predicts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._data import RowReader
from swiftshap._data.values import make_table
from swiftshap._forest import CATEGORICAL, Forest
from swiftshap._refusal import NotTreeSumError
from swiftshap._schema import Schema

#: The library's raw output, in any shape with the rows first. It is given encoded rows, or a table
#: of values if it does its own encoding or derives features.
LibraryPredict = Callable[[Any], NDArray[np.floating]]

_PROBE_ROWS = 32
_MOST_PROBE_CELLS = 2**20  # Very wide models get fewer rows.
_MOST_PROBED_SPLITS = 4096
_FLOAT32_MAX = float(np.finfo(np.float32).max)


def check_against_library(forest: Forest, library_predict: LibraryPredict) -> None:
    """Raise ValueError if the two differ, on rows made to expose faults, by more than rounding."""
    _ = forest.native  # Validates the indices that the probes follow.
    schema = forest.schema
    if schema.derivations or schema.numbers_are_labels:
        examples = column_examples(forest)
        choices = np.random.default_rng(0).integers(2**31, size=(_PROBE_ROWS, len(examples)))
        with _probing():
            table = _table_of(schema, examples, choices)
            ours = forest.predict(RowReader(schema).read(table).take(0, len(choices)))
            theirs = np.reshape(library_predict(table), ours.shape)
    else:
        rows = _probe_rows(forest)
        ours = forest.predict(rows)
        theirs = np.reshape(library_predict(rows), ours.shape)
    agree = np.isclose(ours, theirs, rtol=0, atol=_rounding_bound(forest), equal_nan=True)
    if not agree.all():
        raise ValueError(
            f"on a probe row it predicts {theirs[~agree][0]:.9g}, but the trees read from it give "
            f"{ours[~agree][0]:.9g}, so explanations would be wrong. Please report this with the "
            "library's version and the training parameters."
        )


def check_sources(schema: Schema) -> None:
    """Refuse a schema if a derived feature moves while the columns it comes from stay the same.

    Each pair of rows differs in the columns whose position has one bit set, or clear. Any two
    columns differ in some bit, so a few dozen rows tell them all apart.
    """
    n_columns = schema.n_features
    bits = np.arange(n_columns) >> np.arange(n_columns.bit_length())[:, None] & 1
    changes = np.tile(np.vstack((bits, 1 - bits)), (2, 1))
    random = np.random.default_rng(0)
    before = random.integers(2**31, size=changes.shape)
    choices, reader = np.vstack((before, before + changes)), RowReader(schema)
    with _probing():
        derived = reader.read(_table_of(schema, schema.examples, choices)).take(0, len(choices))
        alone = reader.read(_table_of(schema, schema.examples, choices[-1:])).take(0, 1)
    # Vectorised arithmetic may round a row differently according to its place in the table.
    if not np.allclose(alone, derived[-1:], rtol=1e-6, atol=1e-12, equal_nan=True):
        raise NotTreeSumError("The pipeline transforms a row differently according to its batch")
    moved = ~np.isclose(
        derived[: len(changes)], derived[len(changes) :], rtol=1e-6, atol=1e-12, equal_nan=True
    )
    if not schema.mixes_columns and (moved > changes[:, [s[0] for s in schema.sources]]).any():
        raise NotTreeSumError("A step of the pipeline mixes columns that it should keep apart")


def column_examples(forest: Forest) -> tuple[tuple[Any, ...], ...]:
    """For each of the user's columns, some values that the model accepts and tells apart."""
    schema = forest.schema
    if schema.derivations:
        return schema.examples
    examples = [tuple(column) for column in _probe_rows(forest).T.tolist()]
    for column in schema.categorical:
        examples[column] = (0, 1, 2)
    for column, labels in schema.labels.items():
        examples[column] = (*labels, np.nan)
    return tuple(examples)


def _table_of(
    schema: Schema, examples: tuple[tuple[Any, ...], ...], choices: NDArray[np.int64]
) -> Any:
    """A table with a row for each row of `choices`, which pick from each column's examples."""
    columns = [
        [values[pick] for pick in (picks % len(values)).tolist()]
        for values, picks in zip(examples, choices.T, strict=True)
    ]
    return make_table(columns, schema, schema.categorical)


@contextmanager
def _probing() -> Iterator[None]:
    """The user's own code may run on the probe rows, and may fail on them in any way."""
    try:
        with np.errstate(all="ignore"):
            yield
    except Exception as error:
        raise NotTreeSumError(
            f"This model could not be checked, since it fails on probe rows ({error!r})"
        ) from error


def _probe_rows(forest: Forest) -> NDArray[np.float64]:
    """Rows of zeros, overwritten with the values that are hardest for randomly chosen splits."""
    n_features = forest.schema.n_features
    n_rows = max(2, min(_PROBE_ROWS, _MOST_PROBE_CELLS // max(n_features, 1)))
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


def _rounding_bound(forest: Forest) -> float:
    """The most by which the library's sum can differ from ours when every tree was read right."""
    n_trees = int(forest.round_starts[forest.n_rounds])
    starts = forest.tree_starts[: n_trees + 1]
    magnitudes = np.abs(forest.nodes.value[: starts[-1]])
    largest_leaves = np.maximum.reduceat(magnitudes, starts[:-1]).max(axis=1)
    if forest.averaged:
        largest_leaves /= max(forest.n_rounds, 1)
    largest_sum = (
        np.abs(forest.intercept).max()
        + np.bincount(forest.tree_output[:n_trees], largest_leaves, minlength=1).max()
    )
    n_terms = np.bincount(forest.tree_output[:n_trees], minlength=1).max()
    # Each addition rounds by half an epsilon of the running sum, and a weighted tree takes up to
    # four operations. An intercept that came through a link is also off by a few epsilons of 1.
    link_error = 0 if forest.link.name == "identity" else 4
    # A library that rounds its input to float32 may add in float32 too.
    # So may a member of an ensemble, whose features are derived.
    is_single = forest.float32_input or forest.schema.derivations
    epsilon = float(np.finfo(np.float32 if is_single else np.float64).eps)
    return float(epsilon * (2 * (n_terms + 2) * largest_sum + link_error))
