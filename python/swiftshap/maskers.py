"""Backgrounds under shap's names. A plain table serves as well, and is used whole."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swiftshap import _checks


@dataclass
class Summary:
    """Background rows, with a weight for each unless they are equal."""

    data: Any
    weights: NDArray[np.float64] | None = None


class Independent(Summary):
    """All the rows of `data`, or a random `max_samples` of them."""

    def __init__(self, data: Any, max_samples: int | None = None) -> None:
        super().__init__(data if max_samples is None else sample(data, max_samples))


def sample(X: Any, nsamples: int = 100, random_state: int = 0) -> Any:
    """At most this many rows of X, at random and without repeats, in the same kind of table."""
    X = np.asarray(X) if isinstance(X, list) else X
    if _checks.count(nsamples, "nsamples") >= X.shape[0]:
        return X
    # The legacy generator picks the same rows as shap does, so that results can be compared.
    rows = np.random.RandomState(random_state).permutation(X.shape[0])[:nsamples]
    if hasattr(X, "tocsr"):
        return X.tocsr()[rows]
    return X.take(rows) if hasattr(X, "iloc") or hasattr(X, "column_names") else X[rows]


def kmeans(X: Any, k: int, round_values: bool = True) -> Summary:
    """The centres of k clusters of numeric rows, each weighted by its size.

    Args:
        round_values: Move each number to the nearest that occurs in its column.
    """
    import narwhals
    from sklearn.cluster import KMeans

    frame = narwhals.from_native(X, pass_through=True)
    is_frame = isinstance(frame, narwhals.DataFrame)
    kinds = frame.schema.items() if is_frame else ()
    if text := [
        name for name, kind in kinds if not (kind.is_numeric() or kind == narwhals.Boolean)
    ]:
        raise ValueError(
            f"kmeans needs numbers, but column {text[0]!r} holds none. Use sample, or pass the "
            "whole table."
        )
    table = np.array(
        frame.to_numpy() if is_frame else X.toarray() if hasattr(X, "toarray") else X, np.float64
    )
    gaps = np.ma.masked_invalid(table)
    table = np.where(gaps.mask, gaps.mean(axis=0).filled(0), table)
    clusters = KMeans(_checks.count(k, "k"), n_init=10, random_state=0).fit(table)
    centres = clusters.cluster_centers_
    if round_values:
        columns = np.arange(table.shape[1])
        centres = np.array(
            [table[np.abs(table - centre).argmin(axis=0), columns] for centre in centres]
        )
    weights = np.bincount(clusters.labels_, minlength=k) / len(table)
    if not is_frame:
        return Summary(centres, weights)
    named = dict(zip(frame.columns, centres.T, strict=True))
    return Summary(narwhals.from_dict(named, backend=frame.implementation).to_native(), weights)
