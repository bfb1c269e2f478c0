"""Refuse a Forest that does not predict what the live model it came from predicts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._data import RowReader
from swiftshap._forest import Forest
from swiftshap._refusal import NotTreeSumError
from swiftshap._schema import Schema
from swiftshap.loaders._probes import PROBE_ROWS, column_examples, probe_rows, run_on_examples

#: The library's raw output, in any shape with the rows first. It is given encoded rows, or a table
#: of values if it does its own encoding or derives features.
LibraryPredict = Callable[[Any], NDArray[np.floating]]


def check_against_library(forest: Forest, library_predict: LibraryPredict) -> None:
    """Raise ValueError if the two differ, on rows made to expose faults, by more than rounding."""
    _ = forest.native  # Validates the indices that the probes follow.
    schema = forest.schema
    if schema.derivations or schema.numbers_are_labels:
        examples = column_examples(forest)
        choices = np.random.default_rng(0).integers(2**31, size=(PROBE_ROWS, len(examples)))
        rows, theirs = run_on_examples(
            lambda table: (_features(schema, table), library_predict(table)),
            schema,
            examples,
            choices,
        )
    else:
        rows = probe_rows(forest)
        theirs = library_predict(rows)
    ours = forest.predict(rows)
    theirs = np.reshape(theirs, ours.shape)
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
    derived, alone = run_on_examples(
        lambda table: (_features(schema, table), _features(schema, table[-1:])),
        schema,
        schema.examples,
        np.vstack((before, before + changes)),
    )
    # Vectorised arithmetic may round a row differently according to its place in the table.
    if not np.allclose(alone, derived[-1:], rtol=1e-6, atol=1e-12, equal_nan=True):
        raise NotTreeSumError("The pipeline transforms a row differently according to its batch")
    moved = ~np.isclose(
        derived[: len(changes)], derived[len(changes) :], rtol=1e-6, atol=1e-12, equal_nan=True
    )
    may_move = changes[:, [columns[0] for columns in schema.sources]]
    if not schema.mixes_columns and (moved > may_move).any():
        raise NotTreeSumError("A step of the pipeline mixes columns that it should keep apart")


def _features(schema: Schema, table: Any) -> NDArray[np.floating]:
    return RowReader(schema).read(table).take(0, len(table))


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
