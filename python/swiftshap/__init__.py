"""Shapley-value explanations: exact for tree ensembles, and about as cheap as predicting."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from swiftshap import _core, loaders
from swiftshap._explanation import Explanation
from swiftshap.explainers.tree import TreeExplainer

if TYPE_CHECKING:
    from swiftshap import games
    from swiftshap.explainers.auto import Explainer
    from swiftshap.explainers.exact import ExactExplainer
    from swiftshap.explainers.kernel import KernelExplainer
    from swiftshap.explainers.permutation import PermutationExplainer
    from swiftshap.explainers.sampling import SamplingExplainer

__all__ = [
    "ExactExplainer",
    "Explainer",
    "Explanation",
    "KernelExplainer",
    "PermutationExplainer",
    "SamplingExplainer",
    "TreeExplainer",
    "build_info",
    "games",
    "loaders",
]
__version__ = _core.__version__

#: These load on first use, which keeps the import fast.
_SUBPACKAGES = ("games",)
_MODULE_OF = {
    "ExactExplainer": "explainers.exact",
    "Explainer": "explainers.auto",
    "KernelExplainer": "explainers.kernel",
    "PermutationExplainer": "explainers.permutation",
    "SamplingExplainer": "explainers.sampling",
}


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
        raise AttributeError(f"module 'swiftshap' has no attribute {name!r}")
