"""CatBoost's binary form: a FlatBuffers table for the trees, then one for each count table.

The numbers passed to `Table` are positions of fields in CatBoost's schemas.
"""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from swiftshap._refusal import NotTreeSumError
from swiftshap.loaders import _catboost_model as catboost
from swiftshap.loaders._arrays import starts_of
from swiftshap.loaders._errors import damaged
from swiftshap.loaders._flatbuffers import Table, unpack
from swiftshap.loaders._saved import parse_json

_NAN_AS_TRUE = 2
_EMPTY_SLOT = 2**64 - 1
_SLOT = np.dtype([("key", "<u8"), ("row", "<u4")])
_SUM_AND_COUNT = np.dtype([("sum", "<f4"), ("count", "<i4")])


def parse_binary(content: bytes) -> catboost.Model:
    core, rest = _next_table(memoryview(content)[len(b"CBM1") :])
    trees = core.table(1)
    if trees.tables(12) or trees.tables(18):
        raise NotTreeSumError(catboost.TEXT_FEATURES)
    one_hot = {each.number(0, "i", -1): each.array(1, "<i4").tolist() for each in trees.tables(6)}
    statistics = trees.tables(7)
    tables = _read_count_tables(rest) if statistics else {}
    n_outputs = trees.number(0, "i")
    leaf_values, bias = trees.array(8, "<f8"), trees.array(16, "<f8")
    if n_outputs < 1 or leaf_values.size % n_outputs:
        raise damaged(f"{leaf_values.size} leaf values do not make {n_outputs} outputs")
    info = {pair.text(0): pair for pair in core.tables(2)}
    return catboost.Model(
        floats=[_read_float_feature(each) for each in trees.tables(5)],
        cats=[
            catboost.CatFeature(each.number(1, "i", -1), each.text(2), one_hot.get(index, []))
            for index, each in enumerate(trees.tables(4))
        ],
        statistics=[_read_statistic(each, tables) for each in statistics],
        trees=_read_trees(trees, n_outputs),
        leaf_values=leaf_values.reshape(-1, n_outputs),
        leaf_weights=trees.array(9, "<f8"),
        scale=trees.number(14, "d", 1.0),
        bias=bias if bias.size else np.array([trees.number(15, "d", 0.0)]),
        info={key: parse_json(info[key].text(1)) for key in catboost.INFO_KEYS if key in info},
    )


def _next_table(buffer: memoryview) -> tuple[Table, memoryview]:
    """The table that follows its own size, and the bytes after it."""
    end = 4 + unpack("<I", buffer, 0)[0]
    if end > len(buffer):
        raise damaged(f"a part of {end} bytes has only {len(buffer)}")
    return Table(buffer[4:end]), buffer[end:]


def _read_float_feature(feature: Table) -> catboost.FloatFeature:
    return catboost.FloatFeature(
        column=feature.number(2, "i", -1),
        name=feature.text(4),
        borders=feature.array(3, "<f4"),
        nan_is_high=feature.number(0, "?") and feature.number(5, "b") == _NAN_AS_TRUE,
    )


def _read_trees(trees: Table, n_outputs: int) -> catboost.ObliviousTrees | catboost.FreeTrees:
    splits, sizes = trees.array(1, "<i4"), trees.array(2, "<i4")
    steps = trees.array(10, np.dtype(("<u2", 2)))
    if not steps.size:
        return catboost.ObliviousTrees(sizes, splits)
    leaves = trees.array(11, "<u4")
    if not len(steps) == len(splits) == len(leaves) == sizes.sum() or sizes.min() < 1:
        raise damaged("its lists of nodes differ in length")
    # A step of zero ends at the node's own value, so a node can be both a split and a leaf.
    # Stored node i therefore becomes node 2i, followed by that leaf.
    own = 2 * np.arange(len(steps))[:, None]
    children = np.full((2 * len(steps), 2), -1)
    children[::2] = np.where(steps > 0, own + 2 * steps.astype(np.int64), own + 1)
    children[::2][~steps.any(axis=1)] = -1
    return catboost.FreeTrees(
        starts=2 * starts_of(sizes),
        left=children[:, 0],
        right=children[:, 1],
        splits=splits.repeat(2),
        leaves=leaves.astype(np.int64).repeat(2) // n_outputs,
    )


def _read_base(base: Table) -> tuple[catboost.Projection, str, int]:
    """What identifies a count table: its projection, its kind, and how the target was cut."""
    combination = base.table(0)
    projection = catboost.Projection(
        tuple(feature for (feature,) in combination.records(0, "i")),
        combination.records(1, "if"),
        combination.records(2, "ii"),
    )
    return projection, catboost.KINDS[base.number(1, "B")], base.number(2, "i")


def _read_count_tables(buffer: memoryview) -> dict[Hashable, catboost.CountTable]:
    tables: dict[Hashable, catboost.CountTable] = {}
    n_tables, buffer = unpack("<I", buffer, 0)[0], buffer[4:]
    for _ in range(n_tables):
        table, buffer = _next_table(buffer)
        base = projection, kind, _cut = _read_base(table.table(0))
        slots, blob = table.array(1, np.uint8).view(_SLOT), table.array(2, np.uint8)
        slots = slots[slots["key"] != _EMPTY_SLOT]
        if kind in catboost.MEAN_KINDS:
            pairs = blob.view(_SUM_AND_COUNT)
            counts = np.column_stack((pairs["sum"], pairs["count"]))
        else:
            width = 1 if kind in catboost.FREQUENCY_KINDS else table.number(4, "i")
            counts = blob.view("<i4").reshape(-1, width)
        tables[base] = catboost.CountTable(
            projection,
            kind,
            slots["key"],
            counts[slots["row"]].astype(np.float64),
            table.number(3, "i"),
        )
    return tables


def _read_statistic(
    feature: Table, tables: dict[Hashable, catboost.CountTable]
) -> catboost.Statistic:
    formula = feature.table(0)
    return catboost.Statistic(
        table=tables[_read_base(formula.table(0))],
        target_class=formula.number(1, "i"),
        prior=(formula.number(2, "f"), formula.number(3, "f", 1.0)),
        shift=formula.number(4, "f"),
        scale=formula.number(5, "f", 1.0),
        borders=feature.array(1, "<f4"),
    )
