"""Streams a CSV or Parquet file as Arrow tables."""

from __future__ import annotations

import glob
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from swiftshap._schema import Schema
from swiftshap.cli._layout import CsvOptions, Layout, find_layout
from swiftshap.cli._messages import tell

_HEAD_ROWS = 1000
_SETTINGS: dict[str, Any] = {
    # Without extensions DuckDB has no way to reach a network.
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "preserve_insertion_order": True,
    "temp_directory": "",
    # The engine is the slower side, and each reading thread holds buffers of its own.
    "threads": 1,
}
#: For some words in DuckDB's errors.
_ADVICE = {
    "unicode": " Name its encoding with --encoding.",
    "not latin-1": ". Save it as UTF-8.",
    "Number of Columns": ". A row has more cells than the header, as with unquoted decimal commas.",
    "state machine": " Check that its lines all end in the same way, and its quotes are closed.",
}


class TableFile:
    """A table on disk. Columns are chosen by position, so no name ever enters a query.

    Every cell of a CSV file is read as text, since types guessed from a sample would turn ``007``
    into 7 and round a late decimal.

    Attributes:
        names: The header; None if the file has none.
        n_rows: None where it is not known before reading.
        head: The first rows.
    """

    def __init__(self, path: Path, options: CsvOptions, schema: Schema) -> None:
        self.path = path
        self.is_csv = not _is_parquet(path)
        self.names: list[str] | None = None
        self.n_rows: int | None = None
        with self._naming_faults():
            if self.is_csv:
                self._open_csv(options, find_layout(path, options, schema))
                self.head = self._relation.limit(_HEAD_ROWS).to_arrow_table()
            else:
                with self._open_parquet() as file:
                    self.names, self.n_rows = file.schema_arrow.names, file.metadata.num_rows
                    first = islice(file.iter_batches(_HEAD_ROWS), 1)
                    self.head = pa.Table.from_batches(first, file.schema_arrow)

    def __str__(self) -> str:
        return repr(str(self.path))

    def batches(self, columns: Sequence[int], batch_rows: int) -> Iterator[Any]:
        """Tables of those columns, in the file's order. An empty file gives one empty table."""
        n_yielded = 0
        with self._naming_faults():
            read = self._csv_batches if self.is_csv else self._parquet_batches
            for table in read(columns, batch_rows):
                n_yielded += 1
                yield table
        if not n_yielded:
            yield self.head.select(columns).slice(0, 0)

    def _open_parquet(self) -> Any:
        # Without these settings it would hold whole row groups, and keep them.
        return pq.ParquetFile(self.path.absolute(), pre_buffer=False, buffer_size=2**16)

    def _parquet_batches(self, columns: Sequence[int], batch_rows: int) -> Iterator[Any]:
        names = [self.head.column_names[column] for column in columns]
        with self._open_parquet() as file:
            for batch in file.iter_batches(batch_rows, columns=names, use_threads=False):
                yield pa.Table.from_batches([batch]).select(names)

    def _open_csv(self, options: CsvOptions, layout: Layout) -> None:
        self.names = layout.cells if options.has_header else None
        if options.skip_lines is None and any(map(str.strip, layout.lines_above)):
            tell(f"note: lines of {self} left out above its header: {len(layout.lines_above)}")
        settings = {
            "auto_detect": False,
            "header": options.has_header,
            "skip": len(layout.lines_above),
            "delim": layout.delimiter,
            "quote": '"',
            "escape": '"',
            "encoding": options.encoding,
            "hive_partitioning": False,
            # A short row is padded with nulls and an empty cell is not null, so that a line of
            # spaces can be let pass, and any other short row refused.
            "null_padding": True,
            "nullstr": "\x01",
            "parallel": False,  # Otherwise padding rules out quoted line breaks.
        }
        # DuckDB quotes the values. With bound parameters it would read the whole file at once.
        literal = duckdb.ConstantExpression
        stated = ", ".join(f'"{key}" = {literal(value)}' for key, value in settings.items())
        types = ", ".join(f"c{column}: 'VARCHAR'" for column in range(len(layout.cells)))
        # It reads every path as a pattern. An absolute one cannot be taken for a URL.
        pattern = literal(glob.escape(str(self.path.absolute())))
        # Up to its limit, it keeps what it has already read. Each column also needs buffers.
        limit = {"memory_limit": f"{256 + len(layout.cells) // 2}MB"}
        self._connection = duckdb.connect(config=_SETTINGS | limit)
        self._connection.execute("SET enable_progress_bar = false")
        self._relation = self._connection.sql(
            f"FROM read_csv({pattern}, columns = {{{types}}}, {stated})"
        )

    def _csv_batches(self, columns: Sequence[int], batch_rows: int) -> Iterator[Any]:
        n_read = n_blank = 0
        for batch in self._relation.to_arrow_reader(batch_rows):
            has_text = (pc.not_equal(pc.utf8_trim_whitespace(each), "") for each in batch.columns)
            rows = batch.filter(reduce(pc.or_kleene, has_text))
            if (short := pc.index(pc.is_null(rows.columns[-1]), True).as_py()) >= 0:
                raise ValueError(
                    f"In {self}, data row {n_read + short + 1:,} has fewer cells than the "
                    f"{rows.num_columns} of the header: {rows[0][short].as_py()!r:.60}, ..."
                )
            n_read, n_blank = n_read + rows.num_rows, n_blank + batch.num_rows - rows.num_rows
            if rows.num_rows:
                cells = [pc.if_else(pc.equal(rows[i], ""), None, rows[i]) for i in columns]
                yield pa.table(cells, list(map(str, columns)))
        if n_blank:
            tell(f"note: rows of {self} left out because every cell is empty: {n_blank:,}")

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            # The rest of DuckDB's message is advice on options that the command does not have.
            cause = " ".join(str(error).partition("Possible")[0].partition("The search")[0].split())
            advice = "".join(text for sign, text in _ADVICE.items() if sign in cause)
            raise ValueError(f"Cannot read {self}: {cause}{advice}") from error


def _is_parquet(path: Path) -> bool:
    if path.exists() and not path.is_file():
        raise ValueError(f"{str(path)!r} is a folder or a pipe. Pass one CSV or Parquet file.")
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"
