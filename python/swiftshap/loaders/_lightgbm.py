"""LightGBM models: live objects, and the one conversion that the text and the dump share."""

from __future__ import annotations

import ctypes
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap._forest import Forest, Link, LinkName
from swiftshap.loaders._arrays import as_output_count, equal_rounds
from swiftshap.loaders._errors import not_fitted
from swiftshap.loaders._lightgbm_dump import parse_dump
from swiftshap.loaders._lightgbm_model import Model
from swiftshap.loaders._lightgbm_schema import read_schema
from swiftshap.loaders._lightgbm_text import parse_text
from swiftshap.loaders._lightgbm_trees import ZERO_BAND, read_trees
from swiftshap.loaders._self_check import LibraryPredict
from swiftshap.loaders._wrappers import with_classes

_LINKS: dict[str, LinkName] = {
    "binary": "logistic",
    "cross_entropy": "logistic",
    "cross_entropy_lambda": "softplus",
    "fair": "identity",
    "gamma": "exp",
    "huber": "identity",
    "lambdarank": "identity",
    "mape": "identity",
    "multiclass": "softmax",
    "multiclassova": "logistic",
    "poisson": "exp",
    "quantile": "identity",
    "rank_xendcg": "identity",
    "regression": "identity",
    "regression_l1": "identity",
    "tweedie": "exp",
    # With a custom objective, predict returns the raw score.
    "": "identity",
    "custom": "identity",
}
_THREAD_COUNT_ALIASES = ("num_threads", "num_thread", "nthread", "nthreads", "n_jobs")
#: Enough for half a million leaves. Only the pages that the text fills take up memory.
_TEXT_BUFFER_BYTES = 2**26
#: The first round, the number of rounds and the kind of feature importance, for the C function.
_WHOLE_MODEL = (0, -1, 0)


def read_live(model: Any) -> tuple[Forest, LibraryPredict]:
    """Read a Booster or a scikit-learn wrapper."""
    booster = _booster_of(model)
    forest = read_text(_model_text(booster))
    if booster.best_iteration > 0:
        forest = forest.limited_to(booster.best_iteration)
    forest = with_classes(forest, getattr(model, "classes_", None))
    # Predicting sets LightGBM's thread count for the whole process. Any count but the booster's
    # own would stay in force for the rest of its training, when a callback explains it.
    threads = [booster.params[key] for key in _THREAD_COUNT_ALIASES if key in booster.params]

    def predict(rows: NDArray[np.float64]) -> NDArray[np.float64]:
        sums: NDArray[np.float64] = booster.predict(
            rows, raw_score=True, num_threads=threads[0] if threads else 0
        )
        # For a random forest the raw score is the sum, though the prediction uses the mean.
        return sums / max(forest.n_rounds, 1) if forest.averaged else sums

    return forest, predict


def read_text(text: str) -> Forest:
    return _to_forest(parse_text(text))


def read_dump(dump: dict[str, Any]) -> Forest:
    return _to_forest(parse_dump(dump))


def _booster_of(model: Any) -> Any:
    import lightgbm

    if isinstance(model, lightgbm.Booster):
        return model
    if not isinstance(model, lightgbm.LGBMModel):
        raise TypeError(
            f"Cannot explain LightGBM's {type(model).__name__}. Pass one Booster, or a "
            "scikit-learn wrapper such as LGBMClassifier."
        )
    if not model.__sklearn_is_fitted__():
        raise not_fitted()
    return model.booster_


def _model_text(booster: Any) -> str:
    """What `model_to_string` returns for all rounds.

    That method writes a model of over 1 MB twice, the first time to learn its size, and writing
    is most of the time taken to load. So the C function behind it is given ample room instead.
    """
    import lightgbm

    basic: Any = lightgbm.basic
    with suppress(AttributeError):  # These names are private, and may change.
        labels: str = basic._dump_pandas_categorical(booster.pandas_categorical)
        write = partial(basic._LIB.LGBM_BoosterSaveModelToString, booster._handle, *_WHOLE_MODEL)
        size = ctypes.c_int64(_TEXT_BUFFER_BYTES)
        while True:
            buffer = np.empty(size.value, np.uint8)
            basic._safe_call(write(size, ctypes.byref(size), ctypes.c_void_p(buffer.ctypes.data)))
            if size.value <= len(buffer):
                return str(buffer[: size.value - 1].data, "utf-8") + labels  # Less its final null.
    return str(booster.model_to_string(num_iteration=-1))


def _to_forest(model: Model) -> Forest:
    nodes, tree_starts = read_trees(model.trees)
    n_trees = len(tree_starts) - 1
    n_outputs = as_output_count(model.num_tree_per_iteration, "num_tree_per_iteration", n_trees)
    return Forest(
        schema=read_schema(model, nodes),
        nodes=nodes,
        tree_starts=tree_starts,
        tree_output=np.arange(n_trees, dtype=np.int32) % n_outputs,
        round_starts=equal_rounds(n_trees, n_outputs),
        intercept=np.zeros(n_outputs),  # It is inside the first trees' leaves.
        averaged=model.average_output,
        link=_read_link(model.objective),
        zero_band=ZERO_BAND,
        negative_fraction_is_category_zero=True,
    )


def _read_link(objective: str) -> Link:
    name, *options = objective.split(" ")
    link = Link(_LINKS.get(name, "other"))
    if link.name == "identity" and "sqrt" in options:
        return Link("signed_square")
    for option in options:
        if option.startswith("sigmoid:"):
            return replace(link, scale=float(option.removeprefix("sigmoid:")))
    return link
