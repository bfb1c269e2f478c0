"""A CatBoost model in CatBoost's own terms: what its binary and JSON forms both hold."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class FloatFeature:
    column: int
    name: str
    borders: NDArray[np.float32]
    nan_is_high: bool


@dataclass(frozen=True)
class CatFeature:
    column: int
    name: str
    #: The hashes of the labels that have one-hot splits, as signed 32-bit numbers.
    one_hot: list[int]


@dataclass(frozen=True)
class Projection:
    """What a target statistic is keyed on. Features count within their own kind."""

    cat_features: tuple[int, ...]
    #: Whether a float feature exceeds a border.
    float_splits: tuple[tuple[int, float], ...]
    #: Whether a categorical feature has the label with a hash.
    one_hot_splits: tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False)
class CountTable:
    """What training saw for each key of a projection. Several statistics may share it."""

    projection: Projection
    kind: str
    keys: NDArray[np.uint64]
    #: One row per key: a count per target class, a single count, or a sum and a count.
    counts: NDArray[np.float64]
    counter_denominator: int


@dataclass(frozen=True)
class Statistic:
    """A feature worth ``((hits + prior[0]) / (total + prior[1]) + shift) * scale``."""

    table: CountTable
    target_class: int
    prior: tuple[float, float]
    shift: float
    scale: float
    borders: NDArray[np.float32]


@dataclass(frozen=True)
class ObliviousTrees:
    """Trees with one split per level, listed from the leaves up."""

    depths: NDArray[np.int32]
    splits: NDArray[np.int32]


@dataclass(frozen=True)
class FreeTrees:
    """Trees of any shape. Nodes count across all trees, and a leaf has a negative `left`."""

    starts: NDArray[np.int64]
    left: NDArray[np.int64]
    right: NDArray[np.int64]
    splits: NDArray[np.int32]
    #: Each leaf's row in the model's leaf values and weights.
    leaves: NDArray[np.int64]


@dataclass(frozen=True)
class Model:
    """A split is a position among the float borders, one-hot labels and statistics' borders."""

    floats: list[FloatFeature]
    cats: list[CatFeature]
    statistics: list[Statistic]
    trees: ObliviousTrees | FreeTrees
    #: Shape (leaves, outputs).
    leaf_values: NDArray[np.float64]
    leaf_weights: NDArray[np.float64]
    scale: float
    #: One per output, or none.
    bias: NDArray[np.float64]
    #: The training parameters and the class labels, as parsed JSON.
    info: dict[str, Any]


#: Kinds of statistic that keep a sum and a count, and those that keep only a count.
MEAN_KINDS = ("BinarizedTargetMeanValue", "FloatTargetMeanValue")
FREQUENCY_KINDS = ("Counter", "FeatureFreq")
#: In the order of their numbers in the binary form.
KINDS = ("Borders", "Buckets", *MEAN_KINDS, *FREQUENCY_KINDS)
INFO_KEYS = ("params", "class_params")
TEXT_FEATURES = "This CatBoost model has text or embedding features, which it feeds to other models"
