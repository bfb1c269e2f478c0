"""The links that `link=` takes, as functions under shap's names."""

from __future__ import annotations

from typing import Any

import numpy as np


def identity(x: Any) -> Any:
    return x


def logit(x: Any) -> Any:
    return np.log(x) - np.log1p(-x)
