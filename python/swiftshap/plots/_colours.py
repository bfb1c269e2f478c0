"""The palette. No two colours in it differ only by red against green."""

from __future__ import annotations

from typing import Any

import matplotlib
from matplotlib.colors import Colormap, LinearSegmentedColormap, is_color_like

RAISES = "#D55E00"
LOWERS = "#0072B2"
MISSING = "#A6A6A6"
#: For dots that have no low and high, such as categories.
UNORDERED = "#2A9D8F"
#: For the categories that a key has no room for.
UNLISTED = "#E3D5B8"
INK = "#2B2B2B"
FAINT = "#E4E4E4"
#: Okabe and Ito's colours, then three of Paul Tol's.
SERIES = (
    *(LOWERS, "#E69F00", "#009E73", "#CC79A7", "#56B4E9", RAISES, "#F0E442"),
    *("#332288", "#882255", "#999933"),
)

#: Gets lighter all the way, so it survives greyscale, and avoids the grey of missing values.
LOW_TO_HIGH = LinearSegmentedColormap.from_list("low_to_high", ["#15428F", "#A262A8", "#FFA020"])
SIGNED = LinearSegmentedColormap.from_list("signed", [LOWERS, "white", RAISES])
STRENGTH = LinearSegmentedColormap.from_list("strength", ["#F4F8FC", "#56B4E9", "#0B3C78"])


def of_sign(value: float) -> str:
    return RAISES if value >= 0 else LOWERS


def of_series(position: int) -> str:
    return SERIES[position % len(SERIES)]


def colormap(choice: Any, default: Colormap = LOW_TO_HIGH) -> Colormap:
    """From a colormap, its name, or one colour. Missing values are grey in all of them."""
    if is_color_like(choice):
        choice = LinearSegmentedColormap.from_list("plain", [choice, choice])
    chosen = default if choice is None else matplotlib.colormaps.get_cmap(choice)
    return chosen.with_extremes(bad=MISSING)
