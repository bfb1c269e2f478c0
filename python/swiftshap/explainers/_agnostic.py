"""What the explainers of any model share: reading arguments, and assembling the result."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swiftshap import _checks, _core
from swiftshap._data.native import NativeReader
from swiftshap._explanation import Axis, Explanation, origin_of
from swiftshap._progress import Progress
from swiftshap.explainers._arguments import read_names, read_output_names, read_seed, thread_limit
from swiftshap.explainers._background import read_weights, unwrap
from swiftshap.explainers._called_model import CalledModel
from swiftshap.explainers._goal import Budget, Goal
from swiftshap.explainers._links import read_link
from swiftshap.explainers._masking import MaskingGame, Mixer, StandIns, mapper
from swiftshap.explainers._players import Groups, Players
from swiftshap.explainers._results import USE_BATCHES, zeros
from swiftshap.explainers._rounds import Plan, Solution
from swiftshap.games._coalitions import Indices
from swiftshap.games._sampler import batches


class AgnosticExplainer(ABC):
    """Explains any model by calling it on rows that mix an explained row with background rows.

    Shapes follow shap: n rows, p features and k outputs. A model with one output has no k axis,
    and a single row has no n axis. Features are in the order of X's columns.

    Args:
        model: A function from a table to (rows,) or (rows, k) numbers, or a fitted estimator. It
            is given tables like `data`: the same library, columns and types.
        data: The background rows: a table, or shap's Independent masker or k-means summary.
            `masker` is shap's name for it.
        feature_names: Names for the columns of `data`, used when X has none.
        link: "logit" explains the log-odds of the mean probability over the background.
        model_output: For a tree model, as in `TreeExplainer`. For any other estimator, "raw" is
            `decision_function`, else `predict_proba`, else `predict`. "probability" is
            `predict_proba`; "response" is that, else `predict`. "log_loss" is the loss of its
            probabilities, given y.
        output_names: By default, a classifier's classes.
        groups: Names for sets of columns that each act as one feature.
        background_weights: One weight per row of `data`.
        n_jobs: Threads that call the model at once; -1 for one per CPU. The default is one,
            since not every model is safe across threads. Results do not depend on it.
        batch_size: The most rows in one call of the model; by default, about 8 MB of them.
        max_evals, tolerance: For calls that give none.
        seed: Decides the samples, which are the same for every row and call.

    Attributes:
        expected_value: The mean output over the background: a number, or k of them. For
            "log_loss", one for each true class.
    """

    #: A link acts on a mean over the background, which not every method forms.
    _takes_link = True

    def __init__(
        self,
        model: Any,
        data: Any = None,
        feature_names: Sequence[str] | None = None,
        link: Any = "identity",
        *,
        masker: Any = None,
        model_output: str = "raw",
        output_names: Sequence[str] | None = None,
        groups: Groups | None = None,
        background_weights: ArrayLike | None = None,
        n_jobs: int | None = None,
        batch_size: int | None = None,
        max_evals: Budget = None,
        tolerance: float | None = None,
        seed: int | None = 0,
    ) -> None:
        self._goal = Goal.read(max_evals, tolerance)
        self._model = CalledModel(model, model_output)
        if (data is None) == (masker is None):
            raise ValueError(
                "Explaining a model by calling it needs one table of background rows, which stand "
                "in for absent features. Pass data."
            )
        if (link := read_link(link)) and not self._takes_link:
            raise ValueError(f"{type(self).__name__} takes no link. Use KernelExplainer.")
        self._units = (
            "log loss" if self._model.is_loss else "log-odds" if link else self._model.units
        )
        self._n_threads = 1 if n_jobs is None else thread_limit(n_jobs) or _core.available_cpus()
        self._batch_size = None if batch_size is None else _checks.count(batch_size, "batch_size")
        self._seed = read_seed(seed)

        table, weights = unwrap(masker if data is None else data, background_weights)
        self._reader = NativeReader(table, self._model.feature_names)
        background, schema = self._reader.background, self._reader.schema
        self._players = Players(
            schema, read_names(feature_names, schema.n_features) or schema.names, groups
        )
        self._constant_columns = background.constant_columns()
        m = background.n_rows
        weights = read_weights(weights, m)
        with mapper(self._n_threads) as map_:
            mixer = Mixer(self._model, background, m, self._batch_size, map_)
            outputs = mixer.outputs(np.arange(m))
        shares = np.full(m, 1 / m) if weights is None else weights / m
        self._stand_ins = StandIns(shares, outputs, link)
        self._expected = self._stand_ins.linked(shares @ outputs)
        self.expected_value: Any = (
            float(self._expected[0]) if len(self._expected) == 1 else self._expected.copy()
        )
        self._n_outputs = 1 if self._model.is_loss else len(self._expected)
        self._output_names = read_output_names(
            output_names, self._n_outputs
        ) or self._model.output_names(self._n_outputs)

    @property
    def size(self) -> tuple[int, int]:
        """The number of players, and of background rows."""
        return self._players.count, len(self._stand_ins)

    @abstractmethod
    def _plan(self, n_players: int, goal: Goal) -> Plan:
        """How to solve games of this many players. Raises if the goal allows no way."""

    def __call__(
        self,
        X: Any,
        y: ArrayLike | None = None,
        *,
        max_evals: Budget = None,
        tolerance: float | None = None,
        silent: bool = False,
        check_additivity: bool = True,
        batch_size: Budget = None,
        interactions: bool = False,
        base_margin: ArrayLike | None = None,
    ) -> Explanation:
        """The values of X's rows, with standard errors unless all of them are exact.

        Args:
            y: The true labels, for "log_loss".
            max_evals: The budget for each row, in coalitions.
            tolerance: Stop sampling a row once none of its standard errors is larger than this.
            silent: Show no progress bar.
            batch_size: Replaces the explainer's own for this call.
            check_additivity: Has no effect, since these values add up by construction.
            interactions, base_margin: Refused, with the reason.
        """
        if interactions or base_margin is not None:
            raise ValueError(
                f"{type(self).__name__} calls the model, so it has no interactions and takes no "
                "base_margin. Those need a model that TreeExplainer accepts with this background."
            )
        goal = self._goal.replaced(max_evals, tolerance)
        most_rows = (
            self._batch_size
            if batch_size in (None, "auto")
            else _checks.count(batch_size, "batch_size")
        )
        rows, pool = self._reader.read(X)
        n, k = rows.n_rows, self._n_outputs
        outputs = np.broadcast_to(np.arange(k), (n, k))
        if self._model.is_loss:
            outputs = self._model.class_positions(y, n, len(self._expected))[:, None]
        positions = self._players.positions(rows)
        shape = (n, self._players.count, k)
        values, errors = (zeros(shape, np.dtype(np.float64), USE_BATCHES) for _ in range(2))
        is_exact, n_unmet, progress = True, 0, Progress(n, silent)
        try:
            with mapper(self._n_threads) as map_:
                mixer = Mixer(self._model, pool, len(self._stand_ins), most_rows, map_)
                for chosen, players, solution in self._solve(mixer, outputs, goal):
                    cells = chosen[:, None], players if positions is None else positions[players]
                    values[cells], errors[cells] = solution.values, np.sqrt(solution.variances)
                    is_exact &= solution.is_exact
                    n_unmet += int(goal.is_unmet(solution.variances).sum())
                    progress.start_batch(len(chosen))
                    progress.report(1.0)
        finally:
            progress.close()
        goal.warn_if_cut_short(n_unmet)

        def trim(result: NDArray[Any]) -> Any:
            result = result[..., 0] if k == 1 else result
            return result[0] if rows.single else result

        axes: tuple[Axis, ...] = ("row", "feature", "output")
        return Explanation(
            trim(values),
            trim(self._expected[outputs]),
            self._players.data(rows),
            self._players.names(rows),
            self._output_names,
            None if is_exact else trim(errors),
            axes=axes[rows.single : 2 + (k > 1)],
            units=self._units,
            origin=origin_of(X),
        )

    def _solve(
        self, mixer: Mixer, outputs: Indices, goal: Goal
    ) -> Iterator[tuple[Indices, Indices, Solution]]:
        """Blocks of X's rows, each with its players (rows, p) and their values.

        A player whose columns are the same in the row and in all the background cannot matter.
        It is left out, and rows that have equally many players left are solved together.
        """
        n_columns, m = mixer.pool.n_columns, mixer.n_background
        owners = self._players.of_feature
        owners = np.arange(n_columns, dtype=np.int32) if owners is None else owners
        for batch in batches(len(outputs), 8 * n_columns):
            in_pool = slice(m + batch.start, m + batch.stop)
            varies = np.ones((batch.stop - batch.start, n_columns), np.bool_)
            constant = self._constant_columns
            varies[:, constant] = ~mixer.pool.equals_first_row(in_pool, constant)
            takes_part = np.zeros((len(varies), self._players.count), np.bool_)
            row, column = np.nonzero(varies)
            takes_part[row, owners[column]] = True
            counts = takes_part.sum(axis=1)
            plans = {p: self._plan(p, goal) for p in np.unique(counts[counts > 0]).tolist()}
            predictions = mixer.outputs(np.arange(in_pool.start, in_pool.stop))
            full = self._stand_ins.linked(np.take_along_axis(predictions, outputs[batch], axis=1))
            for p, plan in plans.items():
                for block in plan.blocks(np.flatnonzero(counts == p), self._n_outputs):
                    chosen = batch.start + block
                    # Whoever is left out may follow any player.
                    renumbered = (takes_part[block].cumsum(axis=1) - 1).clip(min=0)
                    game = MaskingGame(
                        mixer,
                        self._stand_ins,
                        p,
                        m + chosen,
                        renumbered[:, owners],
                        outputs[chosen],
                        self._expected[outputs[chosen]],
                        full[block],
                    )
                    players = np.nonzero(takes_part[block])[1].reshape(-1, p)
                    yield chosen, players, plan.solve(game, self._seed)
