"""Where the explained rows came from, so that tables can go back to the same kind of frame."""

from __future__ import annotations

from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from numpy.typing import NDArray

LIBRARIES = ("pandas", "polars", "pyarrow")


class Origin(NamedTuple):
    #: None for anything but the frames of `LIBRARIES`.
    library: str | None = None
    #: A pandas index. One row of a frame keeps its label, in an index of length 1.
    index: Any = None

    def aligned(self, per_row: Any) -> Any:
        """A pandas Series of just these rows is put in their order. Anything else is unchanged."""
        if (
            self.index is None
            or not hasattr(per_row, "reindex")
            or per_row.index.equals(self.index)
        ):
            return per_row
        own, theirs = self.index, per_row.index
        is_shuffle = len(own) == len(theirs) and own.is_unique and own.isin(theirs).all()
        return per_row.reindex(own) if is_shuffle else per_row

    def make_frame(self, columns: dict[str, NDArray[Any]], rows: NDArray[Any] | None) -> Any:
        """`rows` has the explained row behind each row of the table; None if they are the same."""
        installed = (name for name in (self.library, *LIBRARIES) if name and find_spec(name))
        if (name := next(installed, None)) is None:
            raise ImportError("A table needs a frame library. Install pandas, polars or pyarrow.")
        library = import_module(name)
        if name == "pandas":
            index = self.index if self.index is None or rows is None else self.index[rows]
            return library.DataFrame(columns, index=index)
        # The types are given, since a column of text may hold only missing values.
        if name == "polars":
            return library.DataFrame(
                [
                    library.Series(key, each.tolist(), library.String)
                    if each.dtype == object
                    else library.Series(key, each, nan_to_null=True)
                    for key, each in columns.items()
                ]
            )
        return library.table(
            {
                key: library.array(
                    each, library.string() if each.dtype == object else None, from_pandas=True
                )
                for key, each in columns.items()
            }
        )


def origin_of(X: Any) -> Origin:
    for cls in type(X).__mro__:
        if (
            library := cls.__module__.partition(".")[0]
        ) == "pandas" and cls.__name__ == "DataFrame":
            return Origin(library, X.index)
        if library in LIBRARIES:
            return Origin(library)
    return Origin()
