"""Pick the loader for a model, without importing any library that it does not come from."""

from __future__ import annotations

import os
from collections.abc import Callable
from importlib import import_module
from types import ModuleType

from swiftshap._forest import Forest
from swiftshap.loaders import _saved
from swiftshap.loaders._errors import naming_faults
from swiftshap.loaders._self_check import LibraryPredict, check_against_library

#: For each library's top-level package, the module whose ``read_live(model)`` returns the Forest
#: and a function that gives the library's own raw prediction for a matrix of encoded rows.
_LIVE_LOADERS = {
    "lightgbm": "swiftshap.loaders._lightgbm",
    "xgboost": "swiftshap.loaders._xgboost",
}


def load_model(model: object) -> Forest:
    """Read a tree ensemble into a Forest.

    `model` is an XGBoost or LightGBM booster or scikit-learn wrapper, the path of a saved model,
    the result of ``save_raw()``, ``model_to_string()`` or LightGBM's ``dump_model()``, or a
    Forest. A live model is left unchanged, and refused unless the Forest predicts as it does.

    Raises TypeError for any other object, and ValueError for a model that is damaged or cannot
    be explained exactly.
    """
    if isinstance(model, Forest):
        return model
    if isinstance(model, str | os.PathLike | bytes | bytearray | dict | list):
        return _saved.load(model)
    for cls in type(model).__mro__:
        if loader := _LIVE_LOADERS.get(cls.__module__.partition(".")[0]):
            return _load_live_on_new_thread(import_module(loader), model)
    raise TypeError(
        f"Cannot explain an object of type {type(model).__name__}. Pass an XGBoost or LightGBM "
        "model, or the path of a saved one; from a pipeline or a search, pass the model inside it."
    )


def _load_live_on_new_thread(loader: ModuleType, model: object) -> Forest:
    # The libraries save and predict with OpenMP, whose workers belong to the calling thread and
    # do not survive a fork: a child that uses its parent's pool waits forever. A new thread has
    # no such pool. Setting the model's thread count instead would change it under its other users.
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(max_workers=1) as thread:
        return thread.submit(_load_live, loader, model).result()


def _load_live(loader: ModuleType, model: object) -> Forest:
    read_live: Callable[[object], tuple[Forest, LibraryPredict]] = loader.read_live
    with naming_faults(f"this {type(model).__name__}"):
        forest, library_predict = read_live(model)
        check_against_library(forest, library_predict)
    return forest
