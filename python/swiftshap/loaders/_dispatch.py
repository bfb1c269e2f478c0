"""Pick the loader for a model, without importing any library that it does not come from."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType

from swiftshap._forest import Forest
from swiftshap._refusal import NotTreeSumError
from swiftshap.loaders import _saved
from swiftshap.loaders._errors import naming_faults
from swiftshap.loaders._self_check import LibraryPredict, check_against_library

#: For each library's top-level package, the module whose ``read_live(model)`` returns the Forest
#: and a function that gives the library's own raw prediction for probe rows.
_LIVE_LOADERS = {
    "catboost": "swiftshap.loaders._catboost",
    "lightgbm": "swiftshap.loaders._lightgbm",
    "pyspark": "swiftshap.loaders._spark",
    "sklearn": "swiftshap.loaders._sklearn",
    "xgboost": "swiftshap.loaders._xgboost",
}
#: A subclass that replaces one of these may do anything with the sum of the trees.
_PREDICTING_METHODS = ("decision_function", "predict", "predict_proba")


def load_model(model: object) -> Forest:
    """Read a tree ensemble into a Forest.

    `model` is a fitted XGBoost, LightGBM, CatBoost, scikit-learn or Spark ML tree model, a
    pipeline or search that ends in one, the path or content of a saved model, or a Forest. A live
    model is left unchanged, and refused unless the Forest predicts as it does.

    Raises:
        NotTreeSumError: It is any other object. This is a TypeError.
        ValueError: It is unfitted or damaged, or holds trees that cannot be read.
    """
    if isinstance(model, Forest):
        return model
    if isinstance(model, str | os.PathLike | bytes | bytearray | dict | list):
        return _saved.load(model)
    if isinstance(model, type):
        raise TypeError(f"model is the class {model.__name__}. Pass a fitted instance of it.")
    is_overridden = False
    for cls in type(model).__mro__:
        if loader := _LIVE_LOADERS.get(cls.__module__.partition(".")[0]):
            forest = _load_live_on_new_thread(import_module(loader), model)
            return forest.with_unknown_link() if is_overridden else forest
        is_overridden |= not vars(cls).keys().isdisjoint(_PREDICTING_METHODS)
    raise NotTreeSumError(
        f"An object of type {type(model).__name__} is not a tree model of XGBoost, LightGBM, "
        "CatBoost, scikit-learn or Spark ML, nor the path of a saved one"
    )


def _load_live_on_new_thread(loader: ModuleType, model: object) -> Forest:
    # The libraries save and predict with OpenMP, whose workers belong to the calling thread and
    # do not survive a fork: a child that uses its parent's pool waits forever. A new thread has
    # no such pool. Setting the model's thread count instead would change it under its other users.
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(max_workers=1) as thread:
        # scikit-learn's settings also belong to the thread, and decide what transformers return.
        if sklearn := sys.modules.get("sklearn"):
            thread.submit(sklearn.set_config, **sklearn.get_config())
        return thread.submit(_load_live, loader, model).result()


def _load_live(loader: ModuleType, model: object) -> Forest:
    read_live: Callable[[object], tuple[Forest, LibraryPredict | None]] = loader.read_live
    with naming_faults(f"this {type(model).__name__}"):
        forest, library_predict = read_live(model)
        if library_predict is not None:
            check_against_library(forest, library_predict)
    return forest
