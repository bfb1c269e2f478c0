"""Recognise a saved model by its content, and hand it to its library's reader."""

from __future__ import annotations

import codecs
import os
from typing import Any

from swiftshap import _core
from swiftshap._forest import Forest
from swiftshap.loaders._errors import damaged, naming_faults, reading_fields

_XGBOOST_DUMP = (
    "it looks like an XGBoost dump, which lacks the intercept and the objective. Pass the file "
    "that save_model writes, or give a JSON dump to swiftshap.loaders.from_xgboost_dump."
)
#: How formats that are recognised but not read begin, and what to tell their owner.
_REFUSED_FORMATS = {
    (b"binf",): (
        "it is in XGBoost's legacy binary format. Load it with XGBoost 3.0 or older, and save it "
        "again under a name that ends in .json or .ubj."
    ),
    (b"\x80",): (
        "it is a pickle or joblib file, and unpickling can run arbitrary code. If you trust it, "
        "load it yourself and pass the model, or save the model with its save_model method."
    ),
    (b"\x1f\x8b", b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda", b"BZh", b"\xfd7zXZ", b"PK"): (
        "it is compressed. Unpack it first, or if joblib wrote it, load it yourself and pass the "
        "model."
    ),
    (b"booster[", b"0:[", b"0:leaf"): _XGBOOST_DUMP,
}


def load(
    saved: str | os.PathLike[str] | bytes | bytearray | dict[str, Any] | list[Any],
) -> Forest:
    """Read a model from a path, from a file's content, or from parsed JSON."""
    source = f"this {type(saved).__name__} object"
    if isinstance(saved, str) and ("\n" in saved or saved.startswith('{"')):
        saved = saved.encode()  # The model's text, not its path.
    if isinstance(saved, str | os.PathLike):
        source, saved = repr(os.fspath(saved)), read_file(saved)
    with naming_faults(source):
        with reading_fields():
            if isinstance(saved, dict | list):
                forest = _read_document(saved)
            else:
                forest = _read_content(bytes(saved))
        _ = forest.native  # Validates the trees while an error can still name the file.
    return forest


def read_file(path: str | os.PathLike[str]) -> bytes:
    from pathlib import Path

    return Path(path).read_bytes()


def parse_json(text: str | bytes) -> Any:
    import json

    try:
        return json.loads(text)
    except ValueError as error:
        raise damaged(f"invalid JSON: {error}") from error


def parse_ubjson(data: bytes | bytearray) -> Any:
    """Like `parse_json`, except that typed arrays become NumPy arrays."""
    try:
        return _core.parse_ubjson(data)
    except ValueError as error:
        raise damaged(f"invalid UBJSON: {error}") from error


def _read_content(content: bytes) -> Forest:
    content = content.removeprefix(codecs.BOM_UTF8).lstrip()
    if not content:
        raise ValueError("it is empty. Save or copy the model again.")
    if content.startswith(b"{L"):
        return _read_document(parse_ubjson(content))
    if content.startswith((b"{", b"[")):
        return _read_document(parse_json(content))
    if content.startswith((b"tree\n", b"tree\r\n")):
        from swiftshap.loaders import _lightgbm

        return _lightgbm.read_text(content.decode())
    if content.startswith(b"CBM1"):
        from swiftshap.loaders import _catboost

        return _catboost.read_binary(content)
    for starts, reason in _REFUSED_FORMATS.items():
        if content.startswith(starts):
            raise ValueError(reason)
    raise _unknown_format()


def _read_document(document: Any) -> Forest:
    if isinstance(document, list):
        is_dump = any(key in str(document[:1]) for key in ("nodeid", "0:[", "0:leaf"))
        raise ValueError(_XGBOOST_DUMP) if is_dump else _unknown_format()
    if "learner" in document:
        from swiftshap.loaders import _xgboost

        return _xgboost.read_saved(document)
    if "tree_info" in document:
        from swiftshap.loaders import _lightgbm

        return _lightgbm.read_dump(document)
    if "features_info" in document:
        from swiftshap.loaders import _catboost

        return _catboost.read_document(document)
    raise _unknown_format()


def _unknown_format() -> ValueError:
    return ValueError(
        "it is not an XGBoost, LightGBM or CatBoost model. Pass the file that the model's "
        "save_model method writes."
    )
