"""Shapley values of tree ensembles."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from swiftshap._data import RowReader, Rows
from swiftshap._explanation import Axis, Explanation, origin_of
from swiftshap._forest import Forest
from swiftshap.explainers._arguments import (
    float_type,
    read_names,
    read_offsets,
    read_output_names,
    read_seed,
    thread_limit,
    whole_number,
)
from swiftshap.explainers._background import read_background
from swiftshap.explainers._exact import ExactTrees, Settings
from swiftshap.explainers._goal import Budget, Goal
from swiftshap.explainers._players import Column, Groups, Players
from swiftshap.explainers._shared import exact_trees
from swiftshap.explainers._tree_outputs import choose_transform, names_of_results, units_of
from swiftshap.loaders import load_model

if TYPE_CHECKING:
    from swiftshap.explainers._sampled_trees import BothClasses, SampledTrees

_LIMITS_KEPT = 4


class _Engines(NamedTuple):
    exact: ExactTrees
    #: None if the output is the trees' sum.
    sampled: SampledTrees | BothClasses | None


class TreeExplainer:
    """Explains a tree ensemble. One explainer may serve many threads.

    Shapes follow shap: n rows, p features and k outputs. A model with one output has no k axis,
    and a single row has no n axis. Features are in the order of X's columns.

    Args:
        model: A fitted tree model or pipeline, or the path of a saved one.
        data: Background rows, all of which stand in for absent features. Without them, absent
            features follow the training weight down each tree.
        model_output: "raw" is the trees' sum, whose values are exact. "probability", "response"
            (the prediction) and "log_loss" need `data`, and are sampled, unless they are that sum.
            "predict_proba" is "probability" with an output for each class of a binary model too.
        feature_perturbation: With `data`, "tree_path_dependent" only recounts that weight from it.
            "interventional" insists on `data`.
        feature_names: Names for the model's features, in its order.
        output_names: By default, a classifier's classes.
        groups: Names for sets of columns that each act as one feature.
        background_weights: One weight per row of `data`.
        missing: A value that stands for a missing one, besides NaN.
        n_jobs: The most threads to use; by default, one per available CPU.
        dtype: ``np.float32`` halves the result's size and much of the time.
        max_evals: For sampled outputs, the budget for each row, in coalitions.
        tolerance: Stop sampling a row once none of its standard errors is larger than this.
        seed: Decides the samples, which are the same for every row and call.
        approximate: Accepted for shap's sake. The values are exact either way.

    Attributes:
        expected_value: The output when no feature is known: a number, or k of them. For
            "log_loss", one for each true class.
        n_players: p, which is the number of features once groups are counted as one each.
    """

    def __init__(
        self,
        model: object,
        data: Any = None,
        model_output: str = "raw",
        feature_perturbation: str = "auto",
        feature_names: Sequence[str] | None = None,
        *,
        output_names: Sequence[str] | None = None,
        groups: Groups | None = None,
        background_weights: ArrayLike | None = None,
        missing: float | None = None,
        n_jobs: int | None = None,
        dtype: DTypeLike = np.float64,
        max_evals: Budget = None,
        tolerance: float | None = None,
        seed: int | None = 0,
        approximate: bool = False,
    ) -> None:
        self._goal, self._seed = Goal.read(max_evals, tolerance), read_seed(seed)
        _check_background_arguments(data is not None, feature_perturbation, background_weights)
        forest = load_model(model)
        if missing is not None:
            forest = forest.with_missing(float(missing))
        self._forest = forest
        self._transform = choose_transform(model_output, forest)
        self._units = units_of(model_output, forest)
        self._has_both_classes = model_output == "predict_proba" and forest.n_outputs == 1
        names = read_names(feature_names, forest.schema.n_features) or forest.schema.names
        self._reader = RowReader(forest.schema, names)
        background = (
            None if data is None else read_background(self._reader, data, background_weights)
        )
        if names is None and background is not None:
            names = background.rows.names
        self._players = Players(forest.schema, names, groups)
        self._settings = Settings(
            self._players,
            background,
            only_covers=feature_perturbation == "tree_path_dependent",
            dtype=float_type(dtype),
            n_threads=thread_limit(n_jobs),
        )
        self._engines = self._prepare(forest)
        exact, sampled = self._engines
        self._limited: dict[int, _Engines] = {}
        k = sampled.n_results if sampled else forest.n_outputs
        self._one_output = k == 1
        self.n_players = self._players.count - len(self._players.shared)
        self._output_names = read_output_names(output_names, k) or names_of_results(forest, k)
        expected = (sampled or exact).expected
        expected = expected[..., 0] if self._one_output else expected
        self.expected_value: Any = expected.copy() if expected.ndim else float(expected)

    def __getstate__(self) -> dict[str, Any]:
        """Without the engine's objects, which suit only this machine and are quick to rebuild."""
        return vars(self) | {"_engines": None, "_limited": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._engines = self._prepare(self._forest)

    def __call__(
        self,
        X: Any,
        y: ArrayLike | None = None,
        interactions: bool = False,
        check_additivity: bool = True,
        approximate: bool = False,
        *,
        tree_limit: int | None = None,
        base_margin: ArrayLike | None = None,
        max_evals: Budget = None,
        tolerance: float | None = None,
        silent: bool = False,
        batch_size: object = None,
    ) -> Explanation:
        """The values or interaction values of X's rows, with base values, data and names.

        `max_evals` and `tolerance` replace the explainer's own for this call. `silent` hides the
        progress bar. `batch_size` is for models that are called, and has no effect here.
        """
        rows = self._reader.read(X)
        rows.silent = silent
        exact, sampled = self._engines_for(tree_limit, needs_sum=interactions)
        shifts, errors = self._shifts(rows, base_margin), None
        if sampled is not None:
            goal = self._goal.replaced(max_evals, tolerance)
            values, base_values, errors = sampled.explain(rows, shifts, y, goal)
        else:
            values = (exact.interactions if interactions else exact.values)(rows, check_additivity)
            base_values = np.empty((rows.n_rows, self._forest.n_outputs))
            base_values[:] = exact.expected + shifts
        axes: list[Axis] = ["row", "feature", "output"]
        if interactions:
            axes.insert(1, "feature")
        return Explanation(
            self._trim(values, rows),
            self._trim(base_values, rows),
            self._players.data(rows),
            self._players.names(rows),
            self._output_names,
            None if errors is None else self._trim(errors, rows),
            axes=tuple(axes[rows.single : len(axes) - self._one_output]),
            units=self._units,
            origin=origin_of(X),
        )

    def shap_values(
        self,
        X: Any,
        y: ArrayLike | None = None,
        tree_limit: int | None = None,
        approximate: bool = False,
        check_additivity: bool = True,
        *,
        base_margin: ArrayLike | None = None,
    ) -> NDArray[Any]:
        """Shapley values, shape (n, p[, k]).

        Args:
            y: The true labels, for "log_loss".
            tree_limit: Use only the first so many rounds; -1 or 0 means all that are stored.
            approximate: Accepted for shap's sake. The values are exact either way.
            check_additivity: Compare a sample of the rows' totals with their predictions.
            base_margin: Each row's offset. It is never a player.
        """
        if self._transform is not None:
            return np.asarray(self(X, y, tree_limit=tree_limit, base_margin=base_margin).values)
        rows, exact = self._read(X, tree_limit, base_margin)
        return self._trim(exact.values(rows, check_additivity), rows)

    def shap_interaction_values(
        self,
        X: Any,
        y: ArrayLike | None = None,
        tree_limit: int | None = None,
        *,
        base_margin: ArrayLike | None = None,
    ) -> NDArray[Any]:
        """Interaction values, shape (n, p, p[, k]).

        Cells (i, j) and (j, i) each hold half of that pair's interaction, and row i of the matrix
        adds up to feature i's Shapley value.
        """
        rows, exact = self._read(X, tree_limit, base_margin)
        return self._trim(exact.interactions(rows, check=True), rows)

    def pair_values(
        self,
        X: Any,
        pairs: Iterable[Sequence[Column]],
        *,
        tree_limit: int | None = None,
        base_margin: ArrayLike | None = None,
    ) -> NDArray[Any]:
        """Chosen cells of the interaction matrix, by name or position: (n, len(pairs)[, k])."""
        rows, exact = self._read(X, tree_limit, base_margin)
        return self._trim(exact.pair_values(rows, self._players.find_pairs(pairs, rows)), rows)

    def interaction_strength(
        self, X: Any, *, tree_limit: int | None = None, base_margin: ArrayLike | None = None
    ) -> NDArray[Any]:
        """The mean magnitude of the interaction matrix over X's rows, shape (p, p[, k])."""
        rows, exact = self._read(X, tree_limit, base_margin)
        if rows.n_rows == 0:
            raise ValueError("X has no rows, so there is no mean to take.")
        strength = exact.interaction_strength(rows)
        return strength[..., 0] if self._one_output else strength

    def banzhaf_values(
        self, X: Any, *, tree_limit: int | None = None, base_margin: ArrayLike | None = None
    ) -> NDArray[Any]:
        """Each feature's mean effect over all coalitions, shape (n, p[, k]). They do not add up."""
        rows, exact = self._read(X, tree_limit, base_margin)
        return self._trim(exact.values(rows, check=False, banzhaf=True), rows)

    def predict(
        self,
        X: Any,
        tree_limit: int | None = None,
        *,
        y: ArrayLike | None = None,
        base_margin: ArrayLike | None = None,
    ) -> NDArray[np.float64]:
        """The output being explained, shape (n[, k]), from the engine's copy of the model."""
        rows = self._reader.read(X)
        exact, sampled = self._engines_for(tree_limit, needs_sum=False)
        shifts = self._shifts(rows, base_margin)
        if sampled is not None:
            return self._trim(sampled.predict(rows, shifts, y), rows)
        predictions = exact.predict(rows)
        predictions += shifts
        return self._trim(predictions, rows)

    def _prepare(self, forest: Forest) -> _Engines:
        exact = exact_trees(forest, self._settings)
        if self._transform is None:
            return _Engines(exact, None)
        # Imported here to keep `import swiftshap` fast.
        from swiftshap.explainers._sampled_trees import BothClasses, SampledTrees

        sampled = SampledTrees(forest, exact, self._settings, self._transform, self._seed)
        return _Engines(exact, BothClasses(sampled) if self._has_both_classes else sampled)

    def _read(
        self, X: Any, tree_limit: int | None, unused_margin: ArrayLike | None
    ) -> tuple[Rows, ExactTrees]:
        """For the calls that explain the trees' sum, whose values no offset changes."""
        rows = self._reader.read(X)
        if unused_margin is not None:
            self._shifts(rows, unused_margin)
        return rows, self._engines_for(tree_limit, needs_sum=True).exact

    def _engines_for(self, tree_limit: int | None, needs_sum: bool) -> _Engines:
        if needs_sum and self._transform is not None:
            raise ValueError(
                "Interactions and Banzhaf values are computed only for the sum of the trees. "
                'Build the explainer with model_output="raw".'
            )
        if tree_limit is None:
            return self._engines
        n_rounds = whole_number(tree_limit, "tree_limit")
        if n_rounds < -1:
            raise ValueError(f"tree_limit is {n_rounds}. Pass a number of rounds, or -1 for all.")
        forest = self._forest.limited_to(n_rounds if n_rounds > 0 else None)
        if forest.n_rounds == self._forest.n_rounds:
            return self._engines
        if (engines := self._limited.get(forest.n_rounds)) is None:
            if len(self._limited) >= _LIMITS_KEPT:
                self._limited.clear()
            engines = self._limited[forest.n_rounds] = self._prepare(forest)
        return engines

    def _shifts(self, rows: Rows, base_margin: ArrayLike | None) -> NDArray[np.float64] | float:
        """How far each row's offset moves its raw output."""
        if base_margin is None and (base_margin := rows.offsets) is None:
            return 0.0
        forest = self._forest
        offsets = read_offsets(base_margin, rows.n_rows, forest.n_outputs)
        return offsets - forest.intercept if forest.offset_replaces_intercept else offsets

    def _trim(self, result: NDArray[Any], rows: Rows) -> NDArray[Any]:
        """Drop the output axis of a model with one output, and the row axis of a single row."""
        if self._one_output:
            result = result[..., 0]
        return result[0] if rows.single else result


def _check_background_arguments(has_data: bool, perturbation: str, weights: object) -> None:
    if perturbation not in ("auto", "interventional", "tree_path_dependent"):
        raise ValueError(
            'feature_perturbation must be "auto", "interventional" or "tree_path_dependent", '
            f"not {perturbation!r}."
        )
    if not has_data and perturbation == "interventional":
        raise ValueError('feature_perturbation="interventional" needs background rows. Pass data.')
    if not has_data and weights is not None:
        raise ValueError("background_weights needs the rows that it weighs. Pass data.")
