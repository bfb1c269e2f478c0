"""The features that CatBoost's trees read: floats, one-hot tests and target statistics."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import groupby
from operator import attrgetter
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from swiftshap._forest import MISSING_GOES_LEFT
from swiftshap._schema import Derivation, Schema
from swiftshap.loaders import _catboost_model as catboost
from swiftshap.loaders._catboost_trees import Splits
from swiftshap.loaders._cityhash import city_hash
from swiftshap.loaders._errors import damaged

_KEY_FACTOR = np.uint64(0x4906BA494954CB65)
#: Something that a key is made from: a kind, a feature, and what it is compared with.
_Part = tuple[Literal["label", "above", "equal"], int, float]
_EXAMPLE_BORDERS = 8
#: The model keeps only hashes, so these stand for its labels: likely ones, and an unseen one.
_EXAMPLE_LABELS = ("0", "1", "2", "3", "a", "b", "A", "B", "yes", "no", "never seen in training")


def read_schema(model: catboost.Model) -> Schema:
    features: list[catboost.FloatFeature | catboost.CatFeature] = [*model.floats, *model.cats]
    features.sort(key=lambda feature: feature.column)
    positions = list(range(len(features)))
    if [feature.column for feature in features] != positions:
        raise ValueError(
            "some of its training columns are not recorded, as happens after "
            "drop_unused_features. Use the model as CatBoost trained it."
        )
    stored = tuple(feature.name for feature in features)
    names = stored if all(stored) and stored != tuple(map(str, positions)) else None
    if not model.cats:
        return Schema(len(features), names)
    derivation = _derivation(model)
    categorical = frozenset(feature.column for feature in model.cats)
    return Schema(
        len(features),
        names,
        categorical=categorical,
        complete=categorical,
        numbers_are_labels=True,
        hash_label=hash_label,
        knows_label=partial(_knows_label, derivation.transform, len(features)),
        derivations=(derivation,),
        examples=tuple(map(_examples, features)),
    )


def list_splits(model: catboost.Model) -> Splits:
    """The splits, on features in the order of `_Deriver`'s columns."""
    one_hot = [np.array([0.5])] * sum(len(feature.one_hot) for feature in model.cats)
    borders: list[NDArray[np.floating]] = [
        *(feature.borders for feature in model.floats),
        *one_hot,
        *(statistic.borders for statistic in model.statistics),
    ]
    feature = np.repeat(np.arange(len(borders), dtype=np.int32), [len(each) for each in borders])
    flags = np.zeros(len(borders), np.uint8)
    flags[: len(model.floats)] = [0 if f.nan_is_high else MISSING_GOES_LEFT for f in model.floats]
    return Splits(feature, np.concatenate(borders, dtype=np.float64), flags[feature])


@lru_cache(maxsize=2**16)
def hash_label(label: str) -> int:
    return city_hash(label.encode()) % 2**32


def _knows_label(derive: Callable[[Any], Any], n_columns: int, column: int, label: str) -> bool:
    rows = np.zeros((2, n_columns))
    rows[:, column] = hash_label(label), hash_label("\0an unseen label")
    own, unseen = derive(rows)
    return bool((own != unseen).any())


def _examples(feature: catboost.FloatFeature | catboost.CatFeature) -> tuple[object, ...]:
    if isinstance(feature, catboost.CatFeature):
        return _EXAMPLE_LABELS
    # The largest float32 stands for the border between numbers and NaN.
    borders = feature.borders[np.abs(feature.borders) < np.finfo(np.float32).max]
    on = borders[:: len(borders) // _EXAMPLE_BORDERS + 1]
    return (np.nan, *on.tolist(), *np.nextafter(on, np.float32(np.inf)).tolist())


def _derivation(model: catboost.Model) -> Derivation:
    projections = [statistic.table.projection for statistic in model.statistics]
    sources = (
        *((feature.column,) for feature in model.floats),
        *((feature.column,) for feature in model.cats for _ in feature.one_hot),
        # CatBoost gives no credit to the float and one-hot splits in a projection.
        *(tuple(sorted(model.cats[i].column for i in each.cat_features)) for each in projections),
    )
    if not all(sources):
        raise damaged("a target statistic has no categorical feature")
    mixes_columns = any(
        len(each.cat_features) + len(each.float_splits) + len(each.one_hot_splits) > 1
        for each in projections
    )
    deriver = _Deriver(model, len(sources))
    deriver(np.zeros((1, len(model.floats) + len(model.cats))))  # Fails if an index is damaged.
    return Derivation(
        deriver, Schema(len(sources)), sources, takes_numbers=True, mixes_columns=mixes_columns
    )


class _Deriver:
    """Computes the features from a matrix that holds each label's hash."""

    def __init__(self, model: catboost.Model, width: int) -> None:
        self._floats, self._cats, self._width = model.floats, model.cats, width
        self._parts: dict[_Part, int] = {}
        self._steps: dict[tuple[int, int], int] = {}
        self._lookups = []
        place = width - len(model.statistics)
        for table, run in groupby(model.statistics, attrgetter("table")):
            statistics = list(run)
            where = slice(place, place := place + len(statistics))
            self._lookups.append(
                (where, self._plan_key(table.projection), _Lookup(table, statistics))
            )

    def __call__(self, matrix: NDArray[np.floating]) -> NDArray[np.float32]:
        derived = np.empty((self._width, len(matrix)), np.float32)
        floats = derived[: len(self._floats)]
        with np.errstate(over="ignore"):
            floats[:] = matrix.T[[feature.column for feature in self._floats]]
        # The model holds hashes as signed numbers.
        unsigned = matrix.T[[feature.column for feature in self._cats]].astype(np.uint32)
        hashes = unsigned.view(np.int32)
        place = len(floats)
        for feature, column in zip(self._cats, hashes, strict=True):
            if feature.one_hot:
                start, place = place, place + len(feature.one_hot)
                derived[start:place] = np.equal.outer(feature.one_hot, column)
        keys = [np.zeros(len(matrix), np.uint64)]
        terms = [self._term(part, floats, hashes) for part in self._parts]
        for prefix, part in self._steps:
            keys.append(_KEY_FACTOR * (keys[prefix] + terms[part]))
        for where, key, lookup in self._lookups:
            derived[where] = lookup.find(keys[key])
        return derived.T

    def _plan_key(self, projection: catboost.Projection) -> int:
        """Add steps that each fold one part into a key. Projections share most of their steps."""
        parts: list[_Part] = [("label", feature, 0) for feature in projection.cat_features]
        parts += [("above", feature, border) for feature, border in projection.float_splits]
        parts += [("equal", feature, label) for feature, label in projection.one_hot_splits]
        key = 0
        for part in parts:
            step = key, self._parts.setdefault(part, len(self._parts))
            key = self._steps.setdefault(step, len(self._steps) + 1)
        return key

    def _term(
        self, part: _Part, floats: NDArray[np.float32], hashes: NDArray[np.int32]
    ) -> NDArray[np.uint64]:
        kind, feature, operand = part
        if kind != "above":
            value = hashes[feature] if kind == "label" else hashes[feature] == operand
        elif self._floats[feature].nan_is_high:
            value = ~(floats[feature] <= np.float32(operand))
        else:
            value = floats[feature] > np.float32(operand)
        term: NDArray[np.uint64] = _KEY_FACTOR * value.astype(np.uint64)
        return term


class _Lookup:
    """The statistics that share a count table, worked out for each of its keys."""

    def __init__(self, table: catboost.CountTable, statistics: list[catboost.Statistic]) -> None:
        order = np.argsort(table.keys)
        # The last key is never less than another, and its row of zeros serves any unseen one.
        self._keys = np.append(table.keys[order], np.uint64(2**64 - 1))
        counts = np.vstack((table.counts[order], np.zeros(table.counts.shape[1])))
        self._values = np.array([_evaluate(statistic, counts) for statistic in statistics])

    def find(self, keys: NDArray[np.uint64]) -> NDArray[np.float32]:
        """Shape (statistics, keys)."""
        places = self._keys.searchsorted(keys)
        places[self._keys.take(places) != keys] = -1
        return self._values.take(places, axis=1)


def _evaluate(statistic: catboost.Statistic, counts: NDArray[np.float64]) -> NDArray[np.float32]:
    table, target_class = statistic.table, statistic.target_class
    if table.kind in catboost.MEAN_KINDS:
        hits, total = counts[:, 0], counts[:, 1]
    elif table.kind in catboost.FREQUENCY_KINDS:
        hits, total = counts[:, 0], np.full(len(counts), table.counter_denominator)
    elif table.kind == "Buckets":
        hits, total = counts[:, target_class], counts.sum(axis=1)
    else:
        first_hit = target_class + 1 if counts.shape[1] > 2 else 1
        hits, total = counts[:, first_hit:].sum(axis=1), counts.sum(axis=1)
    # Each step rounds to float32, as in CatBoost: a value can lie one step from a border.
    single = np.float32
    with np.errstate(all="ignore"):
        ratio = (hits.astype(single) + single(statistic.prior[0])) / (
            total.astype(single) + single(statistic.prior[1])
        )
        values: NDArray[np.float32] = (ratio + single(statistic.shift)) * single(statistic.scale)
    return values
