"""`swiftshap explain`: a table of values or reasons, with a row per input row and output."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np
import pyarrow as pa

from swiftshap import Explanation
from swiftshap.cli._inputs import Batch, Inputs
from swiftshap.cli._writing import TABLE_SUFFIXES, check_destination, write_tables


def run(arguments: Namespace) -> None:
    if arguments.direction and not arguments.top:
        raise ValueError("--direction chooses among reasons, so it needs --top.")
    if arguments.out is not None:
        check_destination(arguments, TABLE_SUFFIXES)
    inputs = Inputs(arguments)

    def tabulate(batch: Batch) -> Any:
        explanation = inputs.explain(batch)
        table = explanation.to_frame()
        if arguments.top:
            has_labels = any(map(pa.types.is_dictionary, batch.features.schema.types))
            value_type = pa.string() if has_labels else pa.float64()
            table = _reasons_side_by_side(table, explanation, arguments, value_type)
        return _with_kept_columns(table, batch, inputs.n_outputs)

    with closing(inputs.batches()) as batches:
        write_tables(map(tabulate, batches), arguments.out)


def _reasons_side_by_side(
    table: Any, explanation: Explanation, arguments: Namespace, value_type: Any
) -> Any:
    """Replace the feature columns of `to_frame`'s table with three columns for each rank."""
    n_features = explanation.shape[1]
    n_ranks = min(arguments.top, n_features)
    by_output = list(_each_output(explanation))
    parts = [each.reasons(n_ranks, direction=arguments.direction) for each in by_output]
    # Where each cell's reason is among all parts; -1 where a row has fewer reasons.
    places = np.full((n_ranks, len(explanation), len(parts)), -1)
    start = 0
    for output, part in enumerate(parts):
        rank, row = part["rank"].to_numpy(), part["row"].to_numpy()
        places[rank - 1, row, output] = np.arange(start, start + part.num_rows)
        start += part.num_rows
    fields = pa.schema({"feature": pa.string(), "value": value_type, "contribution": pa.float64()})
    reasons = pa.concat_tables(part.select(fields.names).cast(fields) for part in parts)

    columns = {"output": table.column(0)} if len(parts) > 1 else {}
    for rank, place in enumerate(places.reshape(n_ranks, -1), start=1):
        chosen = reasons.take(pa.array(place, mask=place < 0))
        columns |= {f"{field}_{rank}": chosen[field] for field in fields.names}
    return pa.table(columns | {"base_value": table["base_value"]})


def _each_output(explanation: Explanation) -> Iterator[Explanation]:
    if "output" not in explanation.axes:
        return iter([explanation])
    return (explanation[..., output] for output in range(explanation.shape[-1]))


def _with_kept_columns(table: Any, batch: Batch, n_outputs: int) -> Any:
    taken = {*table.column_names, *batch.features.column_names}
    input_rows = np.arange(len(batch.numbers)).repeat(n_outputs)
    for position, name in enumerate(batch.kept.column_names):
        cells = batch.kept.column(position).take(input_rows)
        while name in taken:
            name += "_value"
        taken.add(name)
        table = table.add_column(position, name, cells)
    return table
