"""Ties an input's columns to a model's features, by name where both have names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from swiftshap._schema import Schema

_NAMES_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Match:
    """How the columns of one input line up with the model's features."""

    #: The input's names; None if it has none, or only the default 0, 1, 2, ...
    names: tuple[str, ...] | None
    #: The feature that each column holds.
    features: Sequence[int]
    #: The column that holds each feature; None if the order is the same.
    columns: NDArray[np.int32] | None = None

    def describe(self, column: int) -> str:
        return f"Column {column if self.names is None else self.names[column]!r}"


def check_width(schema: Schema, n_columns: int, argument: str) -> None:
    if n_columns != schema.n_features:
        raise ValueError(
            f"{argument} has {n_columns} columns, but the model has {schema.n_features} features. "
            "Pass the columns the model was trained on, with one row per sample."
        )


def match_columns(schema: Schema, headers: Sequence[Hashable], argument: str) -> Match:
    """Match an input that has column headers, or raise an error that names the misfits."""
    names = tuple(map(_as_name, headers))
    if _are_default(headers) and set(names).isdisjoint(schema.names or ()):
        check_width(schema, len(names), argument)
        return Match(None, range(len(names)))
    if schema.names is None:
        _check_distinct(names, names, argument)
        check_width(schema, len(names), argument)
        return Match(names, range(len(names)))
    return _match_by_name(schema, schema.names, names, argument)


def match_unnamed(
    schema: Schema,
    by_position: Match,
    given: tuple[str, ...] | None,
    of_background: tuple[str, ...] | None,
    argument: str,
) -> Match:
    """For a model without names, hold an input's names to those that the user gave elsewhere."""
    names, known = by_position.names or (), given or of_background or ()
    if given and set(given) == set(names):
        return _match_by_name(schema, given, names, argument)
    places = {name: place for place, name in enumerate(known)}
    if moved := [name for place, name in enumerate(names) if places.get(name, place) != place]:
        raise ValueError(
            f"{argument} has {list_some(moved)} in other places than "
            f"{'feature_names' if given else 'data'} has, and the model has no names to go by. "
            "Put the columns in the order of training, or pass that order as feature_names."
        )
    return by_position


def _match_by_name(
    schema: Schema, features: tuple[str, ...], names: tuple[str, ...], argument: str
) -> Match:
    keys, wanted = stored_spellings(schema, names), stored_spellings(schema, features)
    _check_distinct(names, keys, argument)
    column_of = {key: column for column, key in enumerate(keys)}
    feature_of = {key: feature for feature, key in enumerate(wanted)}
    absent = [name for name, key in zip(features, wanted, strict=True) if key not in column_of]
    extra = [name for name, key in zip(names, keys, strict=True) if key not in feature_of]
    if absent or extra:
        raise ValueError(_describe_misfit(absent, extra, argument))
    check_width(schema, len(names), argument)  # Fails if the model itself repeats a name.
    if keys == wanted:
        return Match(names, range(len(names)))
    columns = np.array([column_of[key] for key in wanted], dtype=np.int32)
    columns.flags.writeable = False  # Matches are cached and shared.
    return Match(names, [feature_of[key] for key in keys], columns)


def _as_name(header: Hashable) -> str:
    """Spell a header as the boosters store it; XGBoost joins a MultiIndex with spaces."""
    return " ".join(map(str, header)) if isinstance(header, tuple) else str(header)


def stored_spellings(schema: Schema, names: tuple[str, ...]) -> tuple[str, ...]:
    if schema.spaces_become_underscores:
        return tuple(name.replace(" ", "_") for name in names)
    return names


def _are_default(headers: Sequence[Hashable]) -> bool:
    return all(
        not isinstance(header, str) and str(header) == str(position)
        for position, header in enumerate(headers)
    )


def _check_distinct(names: Sequence[str], keys: Sequence[str], argument: str) -> None:
    counts = Counter(keys)
    if repeated := [name for name, key in zip(names, keys, strict=True) if counts[key] > 1]:
        raise ValueError(
            f"{argument} has columns that the model cannot tell apart: {list_some(repeated)}. "
            "Drop or rename the repeats."
        )


def _describe_misfit(absent: Sequence[str], extra: Sequence[str], argument: str) -> str:
    faults = []
    if absent:
        faults.append(f"lacks {len(absent)} of the model's features ({list_some(absent)})")
    if extra:
        faults.append(f"has {len(extra)} that the model does not use ({list_some(extra)})")
    return (
        f"Among its columns, {argument} {' and '.join(faults)}. Pass the columns the model was "
        "trained on; if a pipeline produced them, pass its transformed output."
    )


def list_some(values: Sequence[object]) -> str:
    """The first few values, for an error message."""
    shown = ", ".join(map(repr, values[:_NAMES_SHOWN]))
    return shown + (", ..." if len(values) > _NAMES_SHOWN else "")
