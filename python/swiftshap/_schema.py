"""What a model expects of its input table. Loaders write it; `_data` applies it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

Label = str | int | float | bool
Labels = tuple[Label, ...]
#: For each of some features, the columns that it comes from, in ascending order.
Sources = tuple[tuple[int, ...], ...]
#: For each column, some values that it may hold.
Examples = tuple[tuple[Any, ...], ...]


@dataclass(frozen=True)
class Derivation:
    """Features that are computed from the user's columns before any tree reads them."""

    #: Makes a table of those features from some rows, whose columns are in the model's order.
    transform: Callable[[Any], Any]
    #: How to read that table. It may have derivations of its own.
    schema: Schema
    #: The columns that get the credit for each feature.
    sources: Sources
    #: `transform` takes the rows encoded as a float matrix. Otherwise it takes the user's values.
    takes_numbers: bool = False
    #: Some feature depends on more than one column.
    mixes_columns: bool = False


@dataclass(frozen=True)
class Schema:
    """A model's columns, and how its library turns a table into numbers."""

    n_features: int
    #: None when the model was trained without names, or with generated ones.
    names: tuple[str, ...] | None = None
    #: The library stored ``"a b"`` as ``"a_b"``, so X's names are compared the same way.
    spaces_become_underscores: bool = False
    #: Features known to hold category codes, whether or not their labels were stored.
    categorical: frozenset[int] = frozenset()
    #: Category labels in code order, for each feature to which they are tied beyond doubt.
    labels: Mapping[int, Labels] = field(default_factory=dict)
    #: One list of labels per category-typed training column, in column order, where the model
    #: does not say which columns those were. Empty whenever `labels` could be filled instead.
    unplaced_labels: tuple[Labels, ...] = ()
    #: Why the stored labels cannot be trusted, if so; only codes are accepted then.
    damaged_labels: str | None = None
    #: An unseen label counts as missing. Otherwise it is an error.
    unseen_label_is_missing: bool = False
    #: An entry absent from a sparse matrix counts as missing. Otherwise it is zero.
    absent_is_missing: bool = False
    #: The library rounds an integer NumPy array to float32, though it compares in float64.
    integer_arrays_are_float32: bool = False
    #: A plain number in a categorical column is a label, wherever it is found, and never a code.
    numbers_are_labels: bool = False
    #: Turns a categorical feature's label into its code, for a library that stores only hashes.
    hash_label: Callable[[str], int] | None = None
    #: With `hash_label`: whether a feature treats this label differently from an unseen one.
    knows_label: Callable[[int, str], bool] | None = None
    #: Features in which the library refuses missing values.
    complete: frozenset[int] = frozenset()
    #: The trees read these blocks of features, side by side, and not the columns themselves.
    derivations: tuple[Derivation, ...] = ()
    #: With derivations, the values from which to make probe rows.
    examples: Examples = ()

    @cached_property
    def sources(self) -> Sources:
        """The columns that get the credit for each feature that the trees read."""
        if not self.derivations:
            return tuple((column,) for column in range(self.n_features))
        return tuple(
            tuple(sorted({column for middle in middles for column in derivation.sources[middle]}))
            for derivation in self.derivations
            for middles in derivation.schema.sources
        )

    @property
    def mixes_columns(self) -> bool:
        """Whether some split depends on more than one column."""
        return any(each.mixes_columns or each.schema.mixes_columns for each in self.derivations)
