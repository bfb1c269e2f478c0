"""Fills a float matrix from the columns of a table."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from swiftshap._data.arrays import is_engine_ready
from swiftshap._data.features import (
    BackgroundFeature,
    Column,
    ColumnError,
    LabelledFeature,
    NumericFeature,
    PlainBackgroundFeature,
    UnlabelledFeature,
    make_feature,
)
from swiftshap._data.matching import Match
from swiftshap._data.rows import Matrix
from swiftshap._data.sources.objects import PLAIN_NUMBERS
from swiftshap._data.table import Categories, Container, Numbers, Objects, Part, Table, Unreadable
from swiftshap._schema import Schema


class Encoder:
    """Encodes tables for one model, once their columns are matched."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._unplaced = [
            LabelledFeature(labels, schema.unseen_label_is_missing)
            for labels in schema.unplaced_labels
        ]
        self._set_features([make_feature(schema, index) for index in range(schema.n_features)])

    def encode(self, table: Table, match: Match, argument: str, start: int, stop: int) -> Matrix:
        """The rows from `start` up to `stop`, in the table's column order."""
        parts = table.parts(start, stop)
        features = self._features
        if self._unplaced and table.container is not Container.ARRAY:
            features = self._place_labels(parts, match, argument)
        if not self._checked and (ready := _as_one_matrix(parts, table.n_columns)) is not None:
            return ready

        by_column = np.empty((table.n_columns, stop - start))
        unchecked = set(self._checked)
        try:
            for part in parts:
                if isinstance(part, Numbers):
                    by_column[part.columns] = part.values
                else:
                    column = part.column
                    index = match.features[column]
                    by_column[column] = _encode_part(features[index], part, table.container)
                    unchecked.discard(index)
            for index in unchecked:
                column = match.features.index(index)
                part = _as_objects(column, by_column[column])
                by_column[column] = _encode_part(features[index], part, table.container)
        except ColumnError as error:
            raise _name_column(error, match, column, argument) from None
        return by_column.T

    def view(self, table: Table) -> Matrix | None:
        """All the rows of a table with one block, if the engine can read them where they lie."""
        if self._checked or self._unplaced:
            return None
        return _as_one_matrix(table.parts(0, table.n_rows), table.n_columns)

    def encode_record(self, values: Sequence[Any], match: Match, argument: str) -> Matrix:
        """One row of named values, without the cost of making a column of each."""
        if self._unplaced:
            self._place_labels([], match, argument)
        if self._checked or not PLAIN_NUMBERS.issuperset(map(type, values)):
            values = list(values)
            try:
                for column, index in enumerate(match.features):
                    if index in self._checked or type(values[column]) not in PLAIN_NUMBERS:
                        feature = self._features[index]
                        values[column] = feature.encode_value(values[column], Container.RECORD)
            except ColumnError as error:
                raise _name_column(error, match, column, argument) from None
        return np.array(values, dtype=np.float64)[None]

    def keep_categories(self, background: Table, match: Match, argument: str) -> None:
        """Hold later tables to the background's categories, where the model has no labels."""
        parts = background.parts(0, min(background.n_rows, 1))
        columns = {match.features[p.column]: p for p in parts if isinstance(p, Categories)}
        features = self._place_labels(parts, match, argument) if self._unplaced else self._features
        features, schema = list(features), self._schema
        for index, feature in enumerate(features):
            if index in columns and not (index in schema.labels or schema.numbers_are_labels):
                features[index] = BackgroundFeature(feature, columns[index])
            elif isinstance(feature, UnlabelledFeature):
                features[index] = PlainBackgroundFeature(was_trained_on_numbers=True)
        self._unplaced = []
        self._set_features(features)

    def _set_features(self, features: list[NumericFeature]) -> None:
        self._features = features
        self._checked = {i for i, feature in enumerate(features) if not feature.takes_any_number}

    def _place_labels(self, parts: list[Part], match: Match, argument: str) -> list[NumericFeature]:
        """Hand the stored label lists to the category columns, in the model's column order."""
        indices = sorted(match.features[p.column] for p in parts if isinstance(p, Categories))
        if len(indices) != len(self._unplaced):
            raise ValueError(
                f"{argument} has {len(indices)} category columns, but the model was trained on "
                f"{len(self._unplaced)} and does not record which they were. Pass a data frame "
                "with the same category columns as in training, or a NumPy array of codes."
            )
        features = list(self._features)
        for index, feature in zip(indices, self._unplaced, strict=True):
            features[index] = feature
        return features


def _as_one_matrix(parts: list[Part], n_columns: int) -> Matrix | None:
    """The table's own memory, if it is one block of floats with its columns in order."""
    if len(parts) != 1 or not isinstance(part := parts[0], Numbers):
        return None
    is_in_order = isinstance(part.columns, slice) and part.columns == slice(0, n_columns, 1)
    return part.values.T if is_in_order and is_engine_ready(part.values) else None


def _encode_part(
    feature: NumericFeature, part: Categories | Objects | Unreadable, container: Container
) -> Column:
    if isinstance(part, Categories):
        return feature.encode_categories(part)
    if isinstance(part, Objects):
        encoded = [feature.encode_value(value, container) for value in part.distinct]
        column: Column = np.array([*encoded, math.nan]).take(part.codes)
        return column
    raise ColumnError(
        f"has the type {part.dtype}, which is neither numbers nor labels. "
        "Convert it as it was converted for training."
    )


def _as_objects(column: int, numbers: Column) -> Objects:
    distinct, codes = np.unique(numbers, return_inverse=True)
    return Objects(column, codes, distinct.tolist())


def _name_column(error: ColumnError, match: Match, column: int, argument: str) -> ValueError:
    return ValueError(f"{match.describe(column)} of {argument} {error}")
