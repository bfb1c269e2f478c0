"""Turn a library's model, live or saved, into a Forest. Each library's quirks end here."""

from swiftshap._refusal import NotTreeSumError
from swiftshap.loaders._dispatch import load_model
from swiftshap.loaders._xgboost_dump import from_xgboost_dump

__all__ = ["NotTreeSumError", "from_xgboost_dump", "load_model"]
