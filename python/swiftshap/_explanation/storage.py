"""The file that holds an explanation. docs/results.md describes the format.

Every later release must read every version that has been written.
"""

from __future__ import annotations

import datetime
import json
import os
import zipfile
from collections.abc import Callable, Mapping
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._explanation.explanation import Explanation, Features
from swiftshap._explanation.indexing import is_sparse
from swiftshap._explanation.layout import base_shape
from swiftshap._explanation.origin import LIBRARIES, Origin
from swiftshap._files import replacing

_FORMAT, _VERSION = "swiftshap explanation", 1
_FIELDS = (
    "values",
    "base_values",
    "standard_errors",
    "data",
    "display_data",
    "feature_names",
    "output_names",
    "units",
    "axes",
)
#: Types that JSON lacks, and that their text restores. A datetime is also a date.
_AS_TEXT: dict[str, tuple[type, Callable[[str], Any]]] = {
    "datetime": (datetime.datetime, datetime.datetime.fromisoformat),
    "date": (datetime.date, datetime.date.fromisoformat),
    "decimal": (Decimal, Decimal),
}
Arrays = dict[str, NDArray[Any]]


def save(e: Explanation, path: str | os.PathLike[str]) -> None:
    index = e.origin.index
    content = {field: getattr(e, field) for field in _FIELDS} | {
        "partners": e.partners and tuple(e.partners),
        "library": e.origin.library,
        "index": None if index is None else (index.to_numpy(), list(index.names)),
    }
    arrays: dict[str, Any] = {}
    header = {"format": _FORMAT, "version": _VERSION}
    header |= {field: _encode(value, arrays) for field, value in content.items()}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)


def load(path: str | os.PathLike[str]) -> Explanation:
    with Path(path).open("rb") as file:
        try:
            arrays = np.lib.npyio.NpzFile(file, allow_pickle=False)
            header = json.loads(arrays["header"].tobytes())
            if header.pop("format") != _FORMAT:
                raise ValueError("its header names another format")
            if (version := header.pop("version")) == _VERSION:
                return _assemble({key: _decode(value, arrays) for key, value in header.items()})
        except (
            zipfile.BadZipFile,
            ArithmeticError,
            AttributeError,
            EOFError,
            LookupError,
            RecursionError,
            TypeError,
            ValueError,
        ) as error:
            raise ValueError(f"{path} is not a saved Explanation, or is damaged: {error}") from None
    raise ValueError(f"{path} has version {version} of the format. Upgrade swiftshap to read it.")


def _assemble(content: dict[str, Any]) -> Explanation:
    index = None
    if content["index"] is not None and find_spec("pandas"):
        import pandas as pd

        labels, names = content["index"]
        index = pd.Index(labels.tolist() if labels.dtype == object else labels).set_names(names)
    origin = Origin(content["library"] if content["library"] in LIBRARIES else None, index)
    e = Explanation(**{field: content[field] for field in _FIELDS}, origin=origin)
    e.partners = content["partners"] and Features(*content["partners"])
    if len(e.axes) != len(e.shape) or (
        e.base_values is not None and np.shape(e.base_values) != base_shape(e, e.axes)
    ):
        raise ValueError("its arrays do not fit together")
    return e


def _encode(value: Any, arrays: Arrays) -> Any:
    """JSON for any value. What JSON lacks becomes an object whose one key names its kind."""
    if value is None or type(value) in (str, int, float, bool):
        return value
    if isinstance(value, list) or type(value).__name__ == "Index":
        return [_encode(each, arrays) for each in value]
    if isinstance(value, tuple):
        return {"tuple": _encode(list(value), arrays)}
    if isinstance(value, np.ndarray):
        return _encode_array(value, arrays)
    if isinstance(value, np.generic):
        return _encode(value.item(), arrays)
    if is_sparse(value):
        rows = value.reshape((-1, value.shape[-1])).tocsr()
        return {
            "sparse": _encode([list(value.shape), rows.data, rows.indices, rows.indptr], arrays)
        }
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    for kind, (cls, _) in _AS_TEXT.items():
        if isinstance(value, cls):
            return {kind: str(value)}
    raise TypeError(
        f"Cannot save {value!r}, of the type {type(value).__name__}. Convert it to text or numbers."
    )


def _encode_array(array: NDArray[Any], arrays: Arrays) -> Any:
    if np.ma.isMaskedArray(array):
        array = np.where(np.ma.getmaskarray(array), np.nan, np.ma.getdata(array))
    if array.dtype.kind not in "OT":
        arrays[name := str(len(arrays))] = array
        return {"array": name}
    columns: list[list[Any]] = []
    for column in np.atleast_2d(array.T).tolist():
        kinds = set(map(type, column))
        if kinds == {float}:
            columns.append([np.array(column), None])
            continue
        # The type is part of the key, since 1, 1.0 and True are equal.
        codes: dict[tuple[type, Any], int] = {}
        coded = [codes.setdefault((type(cell), cell), len(codes)) for cell in column]
        columns.append([np.array(coded, np.int32), [cell for _, cell in codes]])
    return {"objects": _encode([list(array.shape), columns], arrays)}


def _decode(value: Any, arrays: Mapping[str, NDArray[Any]]) -> Any:
    if isinstance(value, list):
        return [_decode(each, arrays) for each in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    content = _decode(content, arrays)
    if kind == "array":
        return arrays[content]
    if kind == "tuple":
        return tuple(content)
    if kind == "sparse":
        from scipy.sparse import csr_array

        shape, *parts = content
        rows = csr_array(tuple(parts), (len(parts[2]) - 1, shape[-1]))
        rows.check_format()
        return rows.reshape(shape)
    if kind == "objects":
        shape, columns = content
        cells = [
            stored.astype(object) if labels is None else np.fromiter(labels, object)[stored]
            for stored, labels in columns
        ]
        return np.array(cells, object).T.reshape(shape)
    return _AS_TEXT[kind][1](content)
