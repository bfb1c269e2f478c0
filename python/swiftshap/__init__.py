"""Shapley-value explanations: exact for tree ensembles, and about as cheap as predicting."""

from __future__ import annotations

from swiftshap import _core, loaders
from swiftshap._explanation import Explanation
from swiftshap.explainers.tree import TreeExplainer

__all__ = ["Explanation", "TreeExplainer", "build_info", "loaders"]
__version__ = _core.__version__


def build_info() -> dict[str, str | int]:
    """The version, and the instruction set and thread count that a new explainer would use."""
    return {
        "version": __version__,
        "simd": _core.chosen_simd(),
        "threads": _core.available_cpus(),
    }
