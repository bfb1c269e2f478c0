"""What each `model_output` means for a forest, and the labels that a loss takes."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swiftshap import _core
from swiftshap._forest import Forest
from swiftshap.explainers._arguments import class_positions, finite_numbers

_OUTPUTS = ("raw", "probability", "predict_proba", "response", "log_loss")


def choose_transform(model_output: str, forest: Forest) -> str | None:
    """The name of the engine's transform; None if the output is the raw one."""
    if model_output not in _OUTPUTS:
        raise ValueError(f"model_output must be one of {_OUTPUTS}, not {model_output!r}.")
    link = forest.link.name
    if model_output == "raw":
        return None
    if link == "other":
        raise ValueError(
            f'model_output="{model_output}" needs to know how this model turns the sum of its '
            'trees into a prediction, and swiftshap does not. Use "raw", or pass the model\'s '
            "predict function to swiftshap.Explainer."
        )
    is_raw = link == "identity" and forest.link.scale == 1
    if model_output != "response" and not (
        link in ("logistic", "softmax") or (is_raw and forest.classes is not None)
    ):
        raise ValueError(
            f'model_output="{model_output}" needs a model that predicts probabilities, and this '
            'one does not. Use "response" for its predictions, or "raw".'
        )
    if model_output == "log_loss":
        if forest.classes == ():
            raise ValueError('model_output="log_loss" needs a classifier with one target.')
        return "probability_loss" if is_raw else f"{link}_loss"
    return None if is_raw else link


def units_of(model_output: str, forest: Forest) -> str | None:
    """The scale of a valid `model_output`, unless it is simply the prediction's."""
    link = forest.link
    if model_output == "log_loss":
        return "log loss"
    if link.name == "identity":
        return None if forest.classes is None else "probability"
    if model_output != "raw":
        return "probability" if link.name in ("logistic", "softmax") else None
    named = {"logistic": "log-odds", "exp": "log of the prediction"} if link.scale == 1 else {}
    return named.get(link.name, "raw score")


def make_output(transform: str, forest: Forest) -> _core.Output:
    return _core.Output(_core.Transform.__members__[transform], forest.link.scale, forest.native)


def transformed(
    output: _core.Output,
    raw: NDArray[np.float64],
    labels: NDArray[np.float64] | None,
    n_threads: int,
) -> NDArray[np.float64]:
    """The results of raw outputs of the shape (rows, outputs)."""
    results = np.empty((len(raw), output.n_results()))
    output.means(np.zeros(raw.shape[1]), np.ones(1), raw, labels, results, n_threads)
    return results


def names_of_results(forest: Forest, n_results: int) -> tuple[str, ...] | None:
    if n_results == forest.n_outputs:
        return forest.output_names
    return None if n_results == 1 else tuple(map(str, forest.classes or range(n_results)))


def read_labels(y: ArrayLike | None, n_rows: int, forest: Forest) -> NDArray[np.float64]:
    """Each row's true probability of each output, shape (rows, outputs)."""
    k = forest.n_outputs
    has_own_targets = forest.link.name == "logistic" and (k > 1 or forest.classes is None)
    if y is not None and has_own_targets and np.size(y) == n_rows * k:
        labels = finite_numbers(y, "y").reshape(n_rows, k)
        if (outside := labels[(labels < 0) | (labels > 1)]).size:
            raise ValueError(f"y holds {outside[0]:g}, but this model's labels run from 0 to 1.")
        return np.ascontiguousarray(labels)
    positions = class_positions(y, n_rows, forest.classes or range(max(k, 2)))
    return np.asarray((positions[:, None] == (np.arange(k) if k > 1 else 1)).astype(np.float64))


def every_label(forest: Forest) -> NDArray[np.float64]:
    """The labels of each class in turn; for separate yes-or-no outputs, all 0 and then all 1."""
    k = forest.n_outputs
    return np.arange(2.0).repeat(k).reshape(2, k) if forest.link.name == "logistic" else np.eye(k)
