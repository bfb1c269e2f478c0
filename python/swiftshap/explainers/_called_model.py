"""A model that is explained by calling it: which method to call, and checks on its answers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swiftshap._checks import real_numbers
from swiftshap.explainers._arguments import class_positions
from swiftshap.explainers._forest_function import as_function
from swiftshap.games._coalitions import Floats, Indices

#: For each `model_output`, an estimator's methods in order of preference.
_METHODS = {
    "raw": ("decision_function", "predict_proba", "predict"),
    "probability": ("predict_proba",),
    "predict_proba": ("predict_proba",),
    "response": ("predict_proba", "predict"),
    "log_loss": ("predict_proba",),
}
#: Keeps the loss of a class that is ruled out, and the log-odds of a certainty, finite.
SMALLEST_PROBABILITY = 1e-15


class CalledModel:
    """Gives (rows, k) finite numbers. For "log_loss" they are the loss under each class.

    Attributes:
        feature_names: The columns that it was fitted on, if it says so.
        units: The scale of what it returns, before any loss, where that is known.
    """

    def __init__(self, model: Any, model_output: str) -> None:
        if model_output not in _METHODS:
            raise ValueError(f"model_output must be one of {(*_METHODS,)}, not {model_output!r}.")
        self.is_loss = model_output == "log_loss"
        trees = as_function(model, model_output)
        self._function = trees or _choose_function(model, model_output)
        estimator = getattr(self._function, "__self__", None) if callable(model) else model
        names = getattr(estimator, "feature_names_in_", None)
        # LightGBM makes up names for the columns of an array.
        is_named = names is not None and list(names) != [f"Column_{n}" for n in range(len(names))]
        self.feature_names = tuple(map(str, names)) if names is not None and is_named else None
        classes = getattr(estimator, "classes_", None)
        self._classes = classes.tolist() if isinstance(classes, np.ndarray) else None
        if trees and trees.classes:
            self._classes = list(trees.classes)
        gives_probabilities = getattr(self._function, "__name__", None) == "predict_proba"
        self.units = trees.units if trees else "probability" if gives_probabilities else None
        self._n_outputs: int | None = None

    def __call__(self, table: Any, n_rows: int, describe: Callable[[int], str]) -> Floats:
        """`describe` says where a row of the table came from."""
        try:
            result = self._function(table)
        except Exception as error:
            raise RuntimeError(
                f"The model raised {type(error).__name__} when given a {type(table).__name__} of "
                f"{n_rows} rows, starting with {describe(0)}: {error}"
            ) from error
        if isinstance(result, list) and result and all(np.ndim(each) == 2 for each in result):
            result = np.hstack(result)  # A classifier's probabilities for several targets.
        outputs = real_numbers(result, "The model")
        if n_rows == 1 and outputs.ndim == 0:  # The model squeezes its result.
            outputs = outputs[None]
        if outputs.ndim not in (1, 2) or len(outputs) != n_rows or not outputs.size:
            raise ValueError(
                f"The model returned the shape {outputs.shape} for {n_rows} rows. It must return "
                "one number, or one row of numbers, for each."
            )
        outputs = outputs.reshape(n_rows, -1)
        self._n_outputs = self._n_outputs or outputs.shape[1]
        if outputs.shape[1] != self._n_outputs:
            raise ValueError(
                f"The model returned {outputs.shape[1]} outputs for each row, after "
                f"{self._n_outputs} in an earlier call."
            )
        if not np.isfinite(outputs).all():
            row, output = np.argwhere(~np.isfinite(outputs))[0].tolist()
            raise ValueError(
                f"The model returned {outputs[row, output]} for {describe(row)}. It must give "
                "finite numbers for any mix of the explained rows and the background."
            )
        return _losses(outputs) if self.is_loss else outputs

    def output_names(self, n_outputs: int) -> tuple[str, ...] | None:
        has_classes = self._classes is not None and len(self._classes) == n_outputs > 1
        return tuple(map(str, self._classes)) if self._classes and has_classes else None

    def class_positions(self, y: ArrayLike | None, n_rows: int, n_classes: int) -> Indices:
        return class_positions(y, n_rows, self._classes or range(n_classes))


def _choose_function(model: Any, model_output: str) -> Callable[[Any], Any]:
    is_estimator = any(hasattr(model, name) for name in _METHODS["raw"])
    methods = [getattr(model, name) for name in _METHODS[model_output] if hasattr(model, name)]
    if methods or (callable(model) and not is_estimator):
        function: Callable[[Any], Any] = methods[0] if methods else model
        return function
    if is_estimator:
        raise ValueError(
            f'model_output="{model_output}" needs predict_proba, which this '
            f'{type(model).__name__} lacks. Use "raw", or pass a function that gives probabilities.'
        )
    raise TypeError(
        f"model is a {type(model).__name__}, which cannot be called and has no predict method. "
        "Pass a function of a table of rows, or a fitted estimator."
    )


def check_probabilities(outputs: Floats, purpose: str) -> None:
    # A little slack, for sums of float32.
    if outputs.min() < -1e-6 or outputs.max() > 1 + 1e-6:
        raise ValueError(
            f"{purpose} needs probabilities, but the model's outputs run from {outputs.min():g} "
            f"to {outputs.max():g}."
        )


def _losses(probabilities: Floats) -> Floats:
    check_probabilities(probabilities, 'model_output="log_loss"')
    if probabilities.shape[1] == 1:
        probabilities = np.hstack([1 - probabilities, probabilities])
    return np.asarray(-np.log(probabilities.clip(SMALLEST_PROBABILITY, 1)))
