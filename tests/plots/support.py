"""Reading back what a plot drew."""

import numpy as np
from matplotlib.collections import PathCollection


def lines_of(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def texts_of(ax):
    return [text.get_text().strip().replace("\N{MINUS SIGN}", "-") for text in ax.texts]


def key_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def widths_of(ax):
    return [patch.get_width() for patch in ax.patches]


def swarms_of(ax):
    return [drawn for drawn in ax.collections if isinstance(drawn, PathCollection)]


def dots_of(ax, line=0):
    return np.asarray(swarms_of(ax)[line].get_offsets())


def paths_of(ax, collection=0):
    """The x coordinates of each path of a decision plot, from the bottom up."""
    return np.array(ax.collections[collection].get_segments())[..., 0]
