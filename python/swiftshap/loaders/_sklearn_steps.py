"""Which input column feeds each output of a transformer, known from the transformer's type."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
from sklearn.feature_selection import SelectorMixin

from swiftshap._refusal import NotTreeSumError

#: Positive, so that logarithms and Box-Cox transforms accept them.
NUMBERS = (0.5, 1.0, 2.0, 30.0, 1000.0)
_MOST_WORDS = 8
_ONE_TO_ONE = frozenset(
    {
        "Binarizer",
        "MaxAbsScaler",
        "MinMaxScaler",
        "PowerTransformer",
        "QuantileTransformer",
        "RobustScaler",
        "StandardScaler",
    }
)
_ENCODERS = frozenset({"OneHotEncoder", "OrdinalEncoder", "TargetEncoder"})
#: A step, its input columns, and its number of outputs if that is known.
_Branch = tuple[Any, list[int], int | None]


def is_skipped(step: Any) -> bool:
    return step is None or (isinstance(step, str) and step == "passthrough")


def stock_name(estimator: Any, *methods: str) -> str | None:
    """The name of the scikit-learn class that this is, unless a subclass replaces a method."""
    for cls in type(estimator).__mro__:
        if cls.__module__.startswith("sklearn."):
            return cls.__name__
        if not vars(cls).keys().isdisjoint(methods):
            break
    return None


class Tracer:
    """Follows input columns through fitted steps, and notes values that those steps accept.

    Attributes:
        labels: For columns that reach an encoder unchanged, the categories that it knows.
        values: For others, values that the first step to change them accepts.
        fills: For columns that reach an imputer, the value that it puts in.
        gappy: The columns in which training met missing values, where a step says so.
    """

    def __init__(self) -> None:
        self.labels: dict[int, tuple[Any, ...]] = {}
        self.values: dict[int, tuple[Any, ...]] = {}
        self.fills: dict[int, tuple[Any]] = {}
        self.gappy: set[int] = set()

    def follow_all(self, steps: Sequence[Any], columns: list[int], width: int | None) -> list[int]:
        """The input column behind each output. `width` is the number of outputs, if known."""
        outputs = columns
        try:
            for step in steps:
                outputs = self._follow(step, outputs)
        except NotTreeSumError:
            # Whatever a step does to a single column, it cannot mix it with another.
            if width is None or len(set(columns)) > 1:
                raise
            return [columns[0]] * width
        return outputs

    def _follow(self, step: Any, columns: list[int]) -> list[int]:
        if is_skipped(step):
            return columns
        match stock_name(step, "transform"):
            case "Pipeline":
                return self.follow_all([each for _, each in step.steps], columns, None)
            case "ColumnTransformer":
                return self._follow_column_transformer(step, columns)
            case "FeatureUnion":
                kept = [each for _, each in step.transformer_list if each != "drop"]
                return self._follow_branches([(each, columns, None) for each in kept])
            case "FrozenEstimator":
                return self._follow(step.estimator, columns)
            case name if name is not None:
                if (inputs := self._inputs_of(name, step, columns)) is not None:
                    return [columns[position] for position in inputs]
        if words := getattr(step, "vocabulary_", None):
            self._note(self.values, columns, [islice(words, _MOST_WORDS)] * len(columns))
        raise NotTreeSumError(
            f"The pipeline's {type(step).__name__} step is not known to keep its columns apart"
        )

    def _follow_column_transformer(self, step: Any, columns: list[int]) -> list[int]:
        branches: list[_Branch] = []
        for name, transformer, _ in step.transformers_:
            place = step.output_indices_[name]
            if width := place.stop - place.start:
                given = [columns[position] for position in step._transformer_to_input_indices[name]]
                branches.append((transformer, given, width))
        return self._follow_branches(branches)

    def _follow_branches(self, branches: list[_Branch]) -> list[int]:
        """Each branch sees the columns as they came in. Only labels suit every branch."""
        before = self.labels, self.values
        (labels, values), outputs = before, []
        for step, columns, width in branches:
            self.labels, self.values = map(dict, before)
            outputs += self.follow_all([step], columns, width)
            labels, values = self.labels | labels, self.values | values
        self.labels = labels
        self.values = {column: each for column, each in values.items() if column not in labels}
        return outputs

    def _inputs_of(self, name: str, step: Any, columns: list[int]) -> Any:
        """For each output of a simple step, its position among the inputs. None if unknown."""
        positions = np.arange(len(columns))
        if isinstance(step, SelectorMixin):
            return step.get_support(indices=True)
        if name == "FunctionTransformer" and step.func is None:
            return positions
        if name in _ONE_TO_ONE or (name == "FunctionTransformer" and _is_elementwise(step)):
            self._note(self.values, columns, [NUMBERS] * len(columns))
            return positions
        if name in _ENCODERS:
            self._note(self.labels, columns, [labels.tolist() for labels in step.categories_])
            return positions.repeat(_encoded_widths(name, step))
        if name == "KBinsDiscretizer":
            edges = [np.nan_to_num(each, posinf=1, neginf=0).tolist() for each in step.bin_edges_]
            self._note(self.values, columns, edges)
            return positions.repeat(1 if step.encode == "ordinal" else step.n_bins_)
        if name == "SplineTransformer":
            knots = [spline.t[step.degree : -step.degree or None] for spline in step.bsplines_]
            self._note(self.values, columns, [each.tolist() for each in knots])
            return positions.repeat(step.n_features_out_ // len(columns))
        if name == "MissingIndicator":
            return step.features_
        return self._imputed(step, columns) if name == "SimpleImputer" else None

    def _imputed(self, imputer: Any, columns: list[int]) -> list[int]:
        """An imputer drops the columns that had no values, and may add indicators."""
        fills = imputer.statistics_.tolist()
        keeps_all = imputer.keep_empty_features
        kept = [position for position, fill in enumerate(fills) if keeps_all or fill == fill]
        self.fills = {columns[position]: (fills[position],) for position in kept} | self.fills
        flagged = imputer.indicator_.features_.tolist() if imputer.add_indicator else []
        if imputer.missing_values is np.nan:
            self.gappy.update(columns[position] for position in flagged)
        return kept + flagged

    def _note(self, notes: dict[int, tuple[Any, ...]], columns: list[int], lists: Any) -> None:
        for column, values in zip(columns, lists, strict=True):
            if column not in self.labels and column not in self.values:
                notes[column] = tuple(values)


def _is_elementwise(step: Any) -> bool:
    function = step.func
    is_unary = isinstance(function, np.ufunc) and (function.nin, function.nout) == (1, 1)
    return is_unary and function.signature is None and not step.kw_args


def _encoded_widths(name: str, encoder: Any) -> Any:
    if name == "OneHotEncoder":
        return encoder._n_features_outs  # Allows for dropped and infrequent categories.
    is_per_class = name == "TargetEncoder" and encoder.target_type_ == "multiclass"
    return len(encoder.classes_) if is_per_class else 1
