"""Named groups of explained rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swiftshap import _checks
from swiftshap._explanation import arithmetic, tables
from swiftshap._explanation.indexing import is_sparse

if TYPE_CHECKING:
    from swiftshap._explanation.explanation import Explanation

#: Cohorts are told apart by at most this many of a feature's labels, the commonest.
_MOST_LABELS = 20


class Cohorts:
    """Indexing, attributes and calls apply to each cohort, as in ``cohorts.abs.mean(0)``."""

    def __init__(self, **cohorts: Any) -> None:
        self.cohorts = cohorts

    def __getitem__(self, key: Any) -> Cohorts:
        return self._each(lambda cohort: cohort[key])

    def __getattr__(self, name: str) -> Cohorts:
        if name.startswith("_") or name == "cohorts":
            raise AttributeError(name)
        return self._each(lambda cohort: getattr(cohort, name))

    def __call__(self, *arguments: Any, **options: Any) -> Cohorts:
        return self._each(lambda method: method(*arguments, **options))

    def __repr__(self) -> str:
        return f"Cohorts {list(self.cohorts)}"

    def _each(self, function: Callable[[Any], Any]) -> Cohorts:
        return _of({name: function(cohort) for name, cohort in self.cohorts.items()})


def make_cohorts(e: Explanation, cohorts: int | ArrayLike) -> Cohorts:
    n_rows = e.shape[arithmetic.position_of(e, "row")]
    if isinstance(cohorts, int | np.integer):
        return _of(
            {name: e[rows] for name, rows in _split(e, _checks.count(cohorts, "cohorts", 2))}
        )
    labels = np.asarray(cohorts).astype(str)
    if labels.shape != (n_rows,):
        raise ValueError(
            f"cohorts has the shape {labels.shape}. Pass a label for each of the {n_rows} rows, "
            "or a number of cohorts."
        )
    names, groups = np.unique(labels, return_inverse=True)
    return _of({name: e[groups == group] for group, name in enumerate(names.tolist())})


def _of(cohorts: dict[str, Any]) -> Cohorts:
    result = Cohorts()
    result.cohorts = cohorts
    return result


def _split(e: Explanation, n_cohorts: int) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """The leaves of a small tree that predicts the values from the data, named by their paths."""
    from sklearn.tree import DecisionTreeRegressor

    if e.data is None or "feature" not in e.axes:
        raise ValueError("Finding cohorts needs all the features' data. Pass a label for each row.")
    values = tables.cube(e, "cohorts")
    names, columns = zip(*_candidates(e, values.shape[2]), strict=True)
    table = np.column_stack(columns)
    model = DecisionTreeRegressor(max_leaf_nodes=n_cohorts, random_state=0)
    tree = model.fit(table, values.reshape(len(values), -1)).tree_
    reached = model.decision_path(table).toarray().astype(np.bool_)
    pending: list[tuple[int, list[str]]] = [(0, [])]
    while pending:
        node, path = pending.pop()
        if tree.children_left[node] < 0:
            yield " & ".join(path) or "all", reached[:, node]
            continue
        (name, label), cut = names[tree.feature[node]], tree.threshold[node]
        sides = (f"> {cut:g}", f"<= {cut:g}") if label is None else (f"= {label}", f"!= {label}")
        gaps = np.isnan(table[:, tree.feature[node]])
        for child, side in zip(
            (tree.children_right[node], tree.children_left[node]), sides, strict=True
        ):
            words = f"{name} {side}{' or missing' * bool((gaps & reached[:, child]).any())}"
            if np.isinf(cut):  # It parts the missing values from all the others.
                words = f"{name} is {'missing' if side[0] == '>' else 'known'}"
            pending.append((child, [*path, words]))


def _candidates(
    e: Explanation, n_features: int
) -> Iterator[tuple[tuple[str, str | None], NDArray[Any]]]:
    """Numbers as they are, and each common label as a flag."""
    data = e.data.toarray() if is_sparse(e.data) else e.data
    for name, column in zip(tables.feature_names(e, n_features), data.T, strict=True):
        if not any(isinstance(cell, str | tuple) for cell in column.tolist()):
            yield (name, None), column.astype(np.float64)
            continue
        texts = np.array(list(map(str, column)))
        labels, counts = np.unique(texts, return_counts=True)
        for label in labels[np.argsort(-counts)[:_MOST_LABELS]].tolist():
            yield (name, label), texts == label
