"""Where shap also keeps `sample`."""

from swiftshap.maskers import sample

__all__ = ["sample"]
