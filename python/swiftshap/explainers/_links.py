"""A link is applied to the mean output over the background, as in shap's KernelExplainer."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from swiftshap.explainers._called_model import SMALLEST_PROBABILITY, check_probabilities
from swiftshap.games._coalitions import Floats
from swiftshap.links import logit

Link = Callable[[Floats], Floats]


def read_link(link: Any) -> Link | None:
    """None for the identity. shap's link functions and objects are known by their names."""
    name = getattr(link, "__name__", str(link))
    if link is None or name == "identity":
        return None
    if name == "logit":
        return _logit
    raise ValueError(f'link must be "identity" or "logit", not {link!r}.')


def _logit(probabilities: Floats) -> Floats:
    check_probabilities(probabilities, 'link="logit"')
    clipped = probabilities.clip(SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY)
    return np.asarray(logit(clipped))
