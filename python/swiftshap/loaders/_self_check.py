"""Refuse a Forest that does not predict what the live model it came from predicts."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from swiftshap._forest import CATEGORICAL, Forest

#: The library's raw output for encoded rows, in any shape with the rows first.
LibraryPredict = Callable[[NDArray[np.float64]], NDArray[np.floating]]

_PROBE_ROWS = 32
_MOST_PROBE_CELLS = 2**20  # Very wide models get fewer rows.
_MOST_PROBED_SPLITS = 4096
_FLOAT32_MAX = float(np.finfo(np.float32).max)


def check_against_library(forest: Forest, library_predict: LibraryPredict) -> None:
    """Raise ValueError if the two differ, on rows made to expose faults, by more than rounding."""
    _ = forest.native  # Validates the indices that the probes follow.
    rows = _probe_rows(forest)
    ours = forest.predict(rows)
    theirs = np.reshape(library_predict(rows), ours.shape)
    agree = np.isclose(ours, theirs, rtol=0, atol=_rounding_bound(forest), equal_nan=True)
    if not agree.all():
        raise ValueError(
            f"on a probe row it predicts {theirs[~agree][0]:.9g}, but the trees read from it give "
            f"{ours[~agree][0]:.9g}, so explanations would be wrong. Please report this with the "
            "library's version and the training parameters."
        )


def _probe_rows(forest: Forest) -> NDArray[np.float64]:
    """Rows of zeros, overwritten with the values that are hardest for randomly chosen splits."""
    n_features = forest.schema.n_features
    n_rows = max(2, min(_PROBE_ROWS, _MOST_PROBE_CELLS // max(n_features, 1)))
    rows = np.zeros((n_rows, n_features))
    n_used_nodes = forest.tree_starts[forest.round_starts[forest.n_rounds]]
    splits = np.flatnonzero(forest.nodes.left[:n_used_nodes] >= 0)
    if splits.size:
        random = np.random.default_rng(0)
        chosen = random.choice(splits, min(3 * rows.size, _MOST_PROBED_SPLITS))
        values = _hard_values(forest, chosen, random)
        rows[np.arange(len(chosen)) % n_rows, forest.nodes.feature[chosen]] = values
    return rows


def _hard_values(
    forest: Forest, splits: NDArray[np.intp], random: np.random.Generator
) -> NDArray[np.float64]:
    """For each split a value on or just beyond its boundary, or now and then a special one."""
    nodes = forest.nodes
    # Libraries refuse infinities, so stay well inside float32's range.
    on = np.clip(nodes.threshold[splits], -_FLOAT32_MAX / 2, _FLOAT32_MAX / 2)
    beyond = np.nextafter(on.astype(np.float32 if forest.float32_input else np.float64), np.inf)
    values = np.where(random.random(len(splits)) < 0.5, on, beyond)

    is_categorical = nodes.flags[splits] & CATEGORICAL != 0
    if nodes.categories.size:
        # Mostly a listed category, sometimes the next one, which may be unlisted or unseen.
        picks = random.choice(nodes.categories, is_categorical.sum())
        values[is_categorical] = picks + (random.random(len(picks)) < 0.25)

    specials = [np.nan, np.nan, 0.0, -0.5, -1.0, forest.missing_value]
    is_special = random.random(len(splits)) < 0.2
    values[is_special] = random.choice(specials, is_special.sum())
    return values


def _rounding_bound(forest: Forest) -> float:
    """The most by which the library's sum can differ from ours when every tree was read right."""
    n_trees = int(forest.round_starts[forest.n_rounds])
    starts = forest.tree_starts[: n_trees + 1]
    magnitudes = np.abs(forest.nodes.value[: starts[-1]])
    largest_leaves = np.maximum.reduceat(magnitudes, starts[:-1]).max(axis=1)
    largest_sum = (
        np.abs(forest.intercept).max()
        + np.bincount(forest.tree_output[:n_trees], largest_leaves, minlength=1).max()
    )
    n_terms = np.bincount(forest.tree_output[:n_trees], minlength=1).max()
    # Each addition rounds by half an epsilon of the running sum, and a weighted tree takes up to
    # four operations. An intercept that came through a link is also off by a few epsilons of 1.
    link_error = 0 if forest.link.name == "identity" else 4
    # A library that rounds its input to float32 may add in float32 too.
    epsilon = float(np.finfo(np.float32 if forest.float32_input else np.float64).eps)
    return float(epsilon * (2 * (n_terms + 2) * largest_sum + link_error))
