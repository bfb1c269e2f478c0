"""Shapley-value explanations: exact for tree ensembles, and about as cheap as predicting."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from swiftshap import _core, loaders, maskers
from swiftshap._explanation import Cohorts, Explanation
from swiftshap.explainers.tree import TreeExplainer
from swiftshap.maskers import kmeans, sample

if TYPE_CHECKING:
    from swiftshap import games, links, plots, utils
    from swiftshap.explainers.auto import Explainer
    from swiftshap.explainers.exact import ExactExplainer
    from swiftshap.explainers.kernel import KernelExplainer
    from swiftshap.explainers.permutation import PermutationExplainer
    from swiftshap.explainers.sampling import SamplingExplainer
    from swiftshap.plots import (
        bar_plot,
        decision_plot,
        dependence_plot,
        force_plot,
        heatmap_plot,
        initjs,
        multioutput_decision_plot,
        save_html,
        summary_plot,
        violin_plot,
        waterfall_plot,
    )

__all__ = [
    "Cohorts",
    "ExactExplainer",
    "Explainer",
    "Explanation",
    "KernelExplainer",
    "PermutationExplainer",
    "SamplingExplainer",
    "TreeExplainer",
    "bar_plot",
    "build_info",
    "decision_plot",
    "dependence_plot",
    "force_plot",
    "games",
    "heatmap_plot",
    "initjs",
    "kmeans",
    "links",
    "loaders",
    "maskers",
    "multioutput_decision_plot",
    "plots",
    "sample",
    "save_html",
    "summary_plot",
    "utils",
    "violin_plot",
    "waterfall_plot",
]
__version__ = _core.__version__

#: These load on first use, which keeps the import fast.
_SUBPACKAGES = ("games", "links", "plots", "utils")
_MODULE_OF = {
    "ExactExplainer": "explainers.exact",
    "Explainer": "explainers.auto",
    "KernelExplainer": "explainers.kernel",
    "PermutationExplainer": "explainers.permutation",
    "SamplingExplainer": "explainers.sampling",
} | dict.fromkeys(
    (
        "bar_plot",
        "decision_plot",
        "dependence_plot",
        "force_plot",
        "heatmap_plot",
        "initjs",
        "multioutput_decision_plot",
        "save_html",
        "summary_plot",
        "violin_plot",
        "waterfall_plot",
    ),
    "plots",
)


def build_info() -> dict[str, str | int]:
    """The version, and the instruction set and thread count that a new explainer would use."""
    return {
        "version": __version__,
        "simd": _core.chosen_simd(),
        "threads": _core.available_cpus(),
    }


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:  # A type checker would accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name in _SUBPACKAGES:
            return import_module(f"swiftshap.{name}")
        if name in _MODULE_OF:
            return getattr(import_module(f"swiftshap.{_MODULE_OF[name]}"), name)
        if name == "datasets":
            raise AttributeError("swiftshap downloads no data sets. Use sklearn.datasets.")
        raise AttributeError(f"module 'swiftshap' has no attribute {name!r}")
