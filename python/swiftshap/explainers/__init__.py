"""One module per explainer, and the pieces that they share."""

import swiftshap


def __getattr__(name: str) -> object:
    """shap's short names, such as `explainers.Tree`."""
    if (full := name.removesuffix("Explainer") + "Explainer") in swiftshap.__all__:
        return getattr(swiftshap, full)
    raise AttributeError(f"module 'swiftshap.explainers' has no attribute {name!r}")
