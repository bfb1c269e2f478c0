"""The error for a model that may be sound, but that only sampling can explain."""

from __future__ import annotations


class NotTreeSumError(TypeError):
    """The model is not a sum of trees whose splits each read one column. Give only the cause."""

    def __str__(self) -> str:
        return (
            f"{super().__str__()}, so it cannot be explained exactly as a sum of trees. "
            "Use swiftshap.Explainer with background data, which samples any model."
        )
