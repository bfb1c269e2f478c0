"""Hypothesis strategies for forests small enough to enumerate, and for their rows."""

import numpy as np
from hypothesis import strategies as st

from swiftshap._forest import MISSING_GOES_LEFT, ZERO_IS_MISSING
from tests.oracles.forests import forest_of, leaf, split

ZERO_BAND = float(np.float32(1e-35))
# Thresholds and inputs share a small pool, so that they often meet. 0.1 is not a float32.
THRESHOLDS = [0.0, 1.0, -1.0, 2.0, 0.1, float(np.float32(0.1)), -0.0, ZERO_BAND, np.inf, -np.inf]
CATEGORIES = [0, 1, 2, 3, 33, 300]
INPUTS = [
    *THRESHOLDS,
    *map(float, CATEGORIES),
    *(np.nextafter(1, 2), np.nextafter(1, 0), -ZERO_BAND, 2 * ZERO_BAND, -0.5, 2.7, 1e30, -1e30),
]

numbers = st.integers(-4000, 4000).map(lambda n: n / 1000)
covers = st.sampled_from([1.0, 0.0, 2.0, 3.0, 7.0, 0.3, 1e-6, 1e6])
flags = st.sampled_from(
    [0, MISSING_GOES_LEFT, ZERO_IS_MISSING, ZERO_IS_MISSING | MISSING_GOES_LEFT]
)
cuts = st.sampled_from(THRESHOLDS) | numbers | st.sets(st.sampled_from(CATEGORIES))
inputs = st.sampled_from(INPUTS) | numbers | st.sampled_from([np.nan, np.inf, -np.inf])


@st.composite
def trees(draw, n_features, leaf_width=1, max_splits=12):
    """Any shape, from a single leaf to a chain."""

    def grow(n_splits):
        if n_splits == 0:
            return leaf([draw(numbers) for _ in range(leaf_width)], draw(covers))
        n_left = draw(st.integers(0, n_splits - 1))
        feature, at = draw(st.integers(0, n_features - 1)), draw(cuts)
        return split(feature, at, grow(n_left), grow(n_splits - 1 - n_left), draw(flags))

    return grow(draw(st.integers(0, max_splits)))


@st.composite
def forests(draw, max_features=5):
    """Forests with every option that changes routing or the sum."""
    n_features = draw(st.integers(1, max_features))
    n_outputs = draw(st.integers(1, 3))
    leaf_width = draw(st.sampled_from([1, n_outputs]))
    n_trees = draw(st.integers(1, 2)) * n_outputs // leaf_width
    return forest_of(
        *(draw(trees(n_features, leaf_width)) for _ in range(n_trees)),
        n_features=n_features,
        intercept=[draw(numbers) for _ in range(n_outputs)],
        averaged=draw(st.booleans()),
        float32_input=draw(st.booleans()),
        missing_value=draw(st.sampled_from([np.nan, np.nan, 0.0, 0.1, 2.0])),
        zero_band=draw(st.sampled_from([0.0, ZERO_BAND])),
        negative_fraction_is_category_zero=draw(st.booleans()),
    )


@st.composite
def rows_for(draw, forest, max_rows=5):
    """A float64 or float32 matrix, with NaN, infinities and values on thresholds."""
    p = forest.schema.n_features
    rows = draw(st.lists(st.lists(inputs, min_size=p, max_size=p), min_size=1, max_size=max_rows))
    return np.array(rows, draw(st.sampled_from([np.float64, np.float32])))


@st.composite
def forests_with_rows(draw, max_features=5):
    forest = draw(forests(max_features))
    return forest, draw(rows_for(forest))
