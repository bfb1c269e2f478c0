"""Ties the model, the data file and the options together, for `explain` and `report`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from tqdm import tqdm

from swiftshap import Explanation, TreeExplainer
from swiftshap._schema import Schema
from swiftshap.cli._cells import CellError, CellReader
from swiftshap.cli._columns import Column, Header
from swiftshap.cli._layout import CsvOptions
from swiftshap.cli._reading import TableFile
from swiftshap.loaders import load_model

#: Rows times columns times outputs in one batch, which bounds the memory.
_BATCH_CELLS = 2**21
_MOST_BATCH_ROWS = 2**16
_QUIET_SECONDS = 1.0


class Batch(NamedTuple):
    """Some rows of the data. The tables are Arrow's."""

    #: Each row's place among the file's data rows, from 1.
    numbers: NDArray[np.int64]
    features: Any
    kept: Any
    offsets: NDArray[np.float64] | None


class Inputs:
    """An explainer, and the rows that it is to explain."""

    def __init__(self, arguments: Namespace) -> None:
        options = CsvOptions(
            arguments.delimiter,
            arguments.encoding,
            arguments.skip_lines,
            not arguments.no_header,
        )
        forest = load_model(arguments.model)
        self._cells = CellReader(arguments.missing, arguments.decimal_comma)
        self._file = TableFile(arguments.data, options, forest.schema)
        header = Header(self._file, forest.schema)
        self._kept = header.find("--keep", arguments.keep)
        self._offsets = header.find("--offset", [arguments.offset] if arguments.offset else [])
        if len(self._offsets) not in (0, 1, forest.n_outputs):
            raise ValueError("--offset takes one column, or one for each of the model's outputs.")
        self._features = header.features(self._kept + self._offsets)
        if forest.schema.names is None and set(self._offsets) & set(self._features):
            raise ValueError(
                f"{self._file} has too few columns for the model's features and --offset."
            )
        categories = header.find("--categories", arguments.categories)
        self._schema: Schema = header.place_labels(self._features, categories)
        self.n_outputs = forest.n_outputs
        cells_per_row = self._file.head.num_columns * self.n_outputs
        self._batch_rows = min(_BATCH_CELLS // cells_per_row + 1, _MOST_BATCH_ROWS)
        background = arguments.background and TableFile(
            arguments.background, options, forest.schema
        )
        self.explainer = TreeExplainer(
            replace(forest, schema=self._schema),
            background and self._read_background(background),
            n_jobs=arguments.threads,
        )

    def explain(self, batch: Batch) -> Explanation:
        offsets = batch.offsets
        if offsets is not None and offsets.shape[1] == 1:
            offsets = offsets[:, 0]
        try:
            return self.explainer(batch.features, base_margin=offsets, silent=True)
        except ValueError as error:
            # The explainer calls its rows X, which means nothing to the command's user.
            raise ValueError(str(error).replace(" of X ", f" of {self._file} ", 1)) from error

    def batches(self) -> Generator[Batch, None, None]:
        """All the data's rows, with a progress bar if standard error is a terminal."""
        with tqdm(
            desc="Explaining",
            total=self._file.n_rows,
            unit=" rows",
            unit_scale=True,
            delay=_QUIET_SECONDS,
            leave=False,
            disable=None,
        ) as bar:
            for batch in self._read(self._file, self._features, self._kept, self._offsets):
                yield batch
                bar.update(len(batch.numbers))

    def _read_background(self, file: TableFile) -> Any:
        header = Header(file, self._schema)
        names = {column.name for column in self._kept + self._offsets}
        others = [Column(*each) for each in enumerate(file.names or ()) if each[1] in names]
        batches = self._read(file, header.features(others), [], [])
        return pa.concat_tables((batch.features for batch in batches), promote_options="permissive")

    def _read(
        self,
        file: TableFile,
        features: Sequence[Column],
        kept: Sequence[Column],
        offsets: Sequence[Column],
    ) -> Iterator[Batch]:
        positions = sorted({column.position for column in (*features, *kept, *offsets)})
        readers = {
            column: partial(
                self._cells.read_feature,
                schema=self._schema,
                feature=feature,
                name=column.name,
                is_csv=file.is_csv,
            )
            for feature, column in enumerate(features)
        }
        in_file_order = sorted(readers)
        first = 1
        for table in file.batches(positions, self._batch_rows):
            cells = dict(zip(positions, (c.combine_chunks() for c in table.columns), strict=True))
            convert = partial(_convert, file, first, cells)
            margins = [convert(column, self._read_offsets) for column in offsets]
            yield Batch(
                np.arange(first, first + table.num_rows),
                pa.table(
                    [convert(column, readers[column]) for column in in_file_order],
                    [column.name for column in in_file_order],
                ),
                pa.table({column.name: cells[column.position] for column in kept}),
                np.column_stack(margins) if margins else None,
            )
            first += table.num_rows

    def _read_offsets(self, cells: Any) -> Any:
        offsets = self._cells.read_numbers(cells).to_numpy(zero_copy_only=False)
        if unusable := np.flatnonzero(~np.isfinite(offsets)).tolist():
            raise CellError("is empty or infinite, and every row needs an offset.", unusable[0])
        return offsets


def _convert(
    file: TableFile, first: int, cells: dict[int, Any], column: Column, read: Callable[[Any], Any]
) -> Any:
    try:
        return read(cells[column.position])
    except CellError as error:
        row = "" if error.row is None else f", data row {first + error.row:,}"
        raise ValueError(f"In {file}{row}, column {column.name!r} {error}") from None
