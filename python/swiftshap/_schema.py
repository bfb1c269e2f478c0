"""What a model expects of its input table. Loaders write it; `_data` applies it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

Label = str | int | float | bool
Labels = tuple[Label, ...]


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
