"""Streams a CSV or Parquet file through DuckDB, as Arrow tables."""

from __future__ import annotations

import glob
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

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


@dataclass(frozen=True)
class CsvOptions:
    """What the user said about a CSV file. DuckDB detects whatever is None."""

    delimiter: str | None
    encoding: str
    skip_lines: int | None
    has_header: bool
    decimal_comma: bool


class TableFile:
    """A table on disk. Columns are chosen by position, so no name ever enters a query.

    Every cell of a CSV file is read as text, since types guessed from a sample would turn ``007``
    into 7 and round a late decimal. Its header is read as a row too, since DuckDB would rename
    columns that differ only in case.

    Attributes:
        names: The header; None if the file has none.
        n_rows: None where it is not known before reading.
        head: The first rows.
    """

    def __init__(self, path: Path, options: CsvOptions) -> None:
        self.path = path
        self.is_csv = not _is_parquet(path)
        self.names: list[str] | None = None
        self.n_rows: int | None = None
        self._first_row = 0
        self._connection = duckdb.connect(config=_SETTINGS)
        self._connection.execute("SET enable_progress_bar = false")
        # DuckDB reads every path as a pattern. An absolute one cannot be taken for a URL.
        pattern = glob.escape(str(path.absolute()))
        with self._naming_faults():
            if self.is_csv:
                self._relation = self._read_csv(pattern, options)
            else:
                self._relation = self._connection.read_parquet(pattern, hive_partitioning=False)
                with path.open("rb") as file:
                    footer = pq.ParquetFile(file)
                    self.names, self.n_rows = footer.schema_arrow.names, footer.metadata.num_rows
            self.head = self._relation.limit(_HEAD_ROWS).to_arrow_table()
        if self.is_csv and options.has_header:
            self._take_header()

    def __str__(self) -> str:
        return repr(str(self.path))

    def batches(self, columns: Sequence[int], batch_rows: int) -> Iterator[Any]:
        """Tables of those columns, in the file's order. An empty file gives one empty table."""
        tables: Iterator[Any]
        n_yielded = 0
        with self._naming_faults():
            if self.is_csv:
                tables = (table.select(columns) for table in self._filled_rows(batch_rows))
            else:
                chosen = self._relation.project(", ".join(f"#{column + 1}" for column in columns))
                tables = _stream(chosen, batch_rows)
            for table in tables:
                n_yielded += 1
                yield table
        if not n_yielded:
            yield self.head.select(columns).slice(0, 0)

    def _read_csv(self, pattern: str, options: CsvOptions) -> Any:
        settings = {
            "header": False,
            "all_varchar": True,
            "hive_partitioning": False,
            # Guessed from a sample, these three could drop or split late rows.
            "quote": '"',
            "escape": '"',
            "comment": "",
            "delim": options.delimiter,
            "encoding": options.encoding,
            "decimal_separator": "," if options.decimal_comma else None,
            # Without a header, nothing would show that rows were taken for a title.
            "skip": options.skip_lines if options.has_header else options.skip_lines or 0,
        }
        # DuckDB quotes the values. With bound parameters it would read the whole file at once,
        # and its `read_csv` method takes no encoding.
        literal = duckdb.ConstantExpression
        stated = (f'"{key}" = {literal(v)}' for key, v in settings.items() if v is not None)
        return self._connection.sql(f"FROM read_csv({literal(pattern)}, {', '.join(stated)})")

    def _take_header(self) -> None:
        """Pass over the title and blank rows that a spreadsheet pads to the table's width."""
        fewest_names = min(2, self.head.num_columns)
        for row in range(self.head.num_rows):
            cells = [column[row].as_py() or "" for column in self.head.columns]
            if sum(map(bool, cells)) >= fewest_names:
                self.names, self._first_row = cells, row + 1
                self.head = self.head.slice(self._first_row)
                return
        raise ValueError(f"{self} is empty, or has no header.")

    def _filled_rows(self, batch_rows: int) -> Iterator[Any]:
        n_above, n_blank = self._first_row, 0
        for table in _stream(self._relation, batch_rows):
            rows, n_above = table.slice(n_above), max(n_above - table.num_rows, 0)
            filled = rows.filter(reduce(pc.or_, map(pc.is_valid, rows.columns)))
            n_blank += rows.num_rows - filled.num_rows
            if filled.num_rows:
                yield filled
        if n_blank:
            tell(f"note: rows of {self} left out because every cell is empty: {n_blank:,}")

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            # The rest of DuckDB's message is advice on options that the command does not have.
            cause = " ".join(str(error).partition("Possible")[0].partition("The search")[0].split())
            advice = " Name its encoding with --encoding." if "unicode" in cause else ""
            raise ValueError(f"Cannot read {self}: {cause}{advice}") from error


def _stream(relation: Any, batch_rows: int) -> Iterator[Any]:
    for batch in relation.to_arrow_reader(batch_rows):
        yield pa.Table.from_batches([batch])


def _is_parquet(path: Path) -> bool:
    if path.exists() and not path.is_file():
        raise ValueError(f"{str(path)!r} is a folder or a pipe. Pass one CSV or Parquet file.")
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"
