"""Plots of an Explanation. Each returns its matplotlib Axes.

A plot is shown unless it is given `ax` or `show=False`. Given `ax`, it does not use pyplot.
"""

try:
    import matplotlib  # noqa: F401
except ImportError as error:
    raise ImportError(
        "Plots need matplotlib. Install swiftshap's `plots` extra: pip install 'swiftshap[plots]'"
    ) from error

from swiftshap.plots._html import save_html
from swiftshap.plots._interactions import interactions
from swiftshap.plots._shap import (
    bar,
    bar_plot,
    beeswarm,
    decision,
    decision_plot,
    dependence_plot,
    force,
    force_plot,
    heatmap,
    heatmap_plot,
    initjs,
    multioutput_decision_plot,
    scatter,
    summary_plot,
    violin,
    violin_plot,
    waterfall,
    waterfall_plot,
)

__all__ = [
    "bar",
    "bar_plot",
    "beeswarm",
    "decision",
    "decision_plot",
    "dependence_plot",
    "force",
    "force_plot",
    "heatmap",
    "heatmap_plot",
    "initjs",
    "interactions",
    "multioutput_decision_plot",
    "save_html",
    "scatter",
    "summary_plot",
    "violin",
    "violin_plot",
    "waterfall",
    "waterfall_plot",
]
