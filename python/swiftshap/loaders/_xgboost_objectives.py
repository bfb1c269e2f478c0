"""What an XGBoost objective means for the intercept and the link."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from swiftshap._forest import Link, LinkName
from swiftshap.loaders._arrays import as_float32
from swiftshap.loaders._errors import damaged

_LINKS: dict[str, LinkName] = {
    "binary:hinge": "other",
    "binary:logistic": "logistic",
    "binary:logitraw": "identity",
    "count:poisson": "exp",
    "multi:softmax": "softmax",
    "multi:softprob": "softmax",
    "rank:map": "identity",
    "rank:ndcg": "identity",
    "rank:pairwise": "identity",
    "reg:absoluteerror": "identity",
    "reg:expectileerror": "identity",
    "reg:gamma": "exp",
    "reg:linear": "identity",
    "reg:logistic": "logistic",
    "reg:pseudohubererror": "identity",
    "reg:quantileerror": "identity",
    "reg:squarederror": "identity",
    "reg:squaredlogerror": "identity",
    "reg:tweedie": "exp",
    "survival:aft": "exp",
    "survival:cox": "exp",
}
#: With several outputs these keep their predictions in order, by chaining or sorting the margins.
_ORDERED_OUTPUTS = ("reg:expectileerror", "reg:quantileerror")
_EPSILON = np.float32(1e-6)


def read_objective(
    objective: str, base_score: str, n_outputs: int, version: tuple[int, ...]
) -> tuple[NDArray[np.float64], Link]:
    """The intercept on the margin's scale, and the link."""
    if objective not in _LINKS:
        raise ValueError(
            f"its objective {objective!r} is unknown, so its intercept cannot be worked out. "
            "Upgrade swiftshap, or give its dump and intercept to from_xgboost_dump."
        )
    scores = as_float32([float(score) for score in base_score.strip("[]").split(",")])
    if len(scores) not in (1, n_outputs):
        raise damaged(f"base_score has {len(scores)} entries for {n_outputs} outputs")
    with np.errstate(all="ignore"):
        intercept = _to_margin(np.resize(scores, n_outputs), objective, version)
    if not np.isfinite(intercept).all():
        raise ValueError(
            f"its base_score {base_score} gives no finite intercept under {objective}. Check the "
            "training labels, or set base_score, and train again."
        )
    is_ordered = objective in _ORDERED_OUTPUTS and n_outputs > 1
    return intercept.astype(np.float64), Link("other" if is_ordered else _LINKS[objective])


def _to_margin(
    scores: NDArray[np.float32], objective: str, version: tuple[int, ...]
) -> NDArray[np.floating]:
    # XGBoost's float32 steps are kept: for a score near 1 their rounding visibly moves the logit.
    if _LINKS[objective] == "logistic":
        if version >= (3, 2):
            scores = np.clip(scores, _EPSILON, np.float32(1) - _EPSILON)
        return -np.log(np.reciprocal(scores) - np.float32(1))
    if _LINKS[objective] == "exp":
        return np.log(scores)
    if objective == "reg:expectileerror":
        # Each later margin is the inverse softplus of the gap to the expectile before it.
        gaps = np.maximum(np.diff(scores) - _EPSILON, _EPSILON)
        return np.concatenate((scores[:1], gaps + np.log(-np.expm1(-gaps))))
    return scores
