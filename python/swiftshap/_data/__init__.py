"""Turns what users pass as rows into the float matrices that the engine reads.

This is the only package that knows about data frames. `reader` picks a source for the input.
Numeric arrays and sparse matrices need only `arrays`. Everything else becomes a `table.Table`,
through one module of `sources` per library. `matching` then ties its columns to the model's
features, `features` says what each value means, and `encoding` fills the matrix.

Where the trees read derived features, `derived` computes them from that matrix, or from the
user's own values as `values` presents them, and reads the result with another reader.
"""

from swiftshap._data.lazy import GroupedData, LazyArray
from swiftshap._data.reader import RowReader
from swiftshap._data.rows import Rows
from swiftshap._data.table import LazyData

__all__ = ["GroupedData", "LazyArray", "LazyData", "RowReader", "Rows"]
