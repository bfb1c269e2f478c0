"""The contenders, each called in the fastest way that it offers.

Their packages are imported on use, so that an absent one is a result and not an error.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from benchmarks.cases import Case
from benchmarks.libraries import Array, CatBoost, Library, XGBoost, library_of
from benchmarks.tables import with_codes

Container = Literal["array", "frame"]


@dataclass(frozen=True)
class Setup:
    """What an explainer is built from."""

    library: Library
    n_features: int
    n_outputs: int
    interactions: bool
    threads: int
    background: Any = None


class Contender(ABC):
    """Constructing one builds its explainer. Only that and `explain` are ever timed."""

    name: ClassVar[str]
    #: Imported before any timing.
    modules: ClassVar[tuple[str, ...]] = ()
    #: Whether each further row costs the same, so that fewer rows can stand for many.
    scalable: ClassVar[bool] = True

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @classmethod
    def scalable_on(cls, case: Case) -> bool:
        # CatBoost switches to tables once a batch is large enough, and shap hands its work to it.
        runs_catboost = cls in (Native, Shap) and library_of(case.model_path) is CatBoost
        return cls.scalable and not runs_catboost

    @classmethod
    def takes_categories(cls, setup: Setup) -> bool:
        return True

    @classmethod
    def convert(cls, table: pd.DataFrame, container: Container, setup: Setup) -> Any:
        """The table in the form that this contender is handed."""
        if container == "array":
            return np.ascontiguousarray(with_codes(table).to_numpy(np.float64, na_value=np.nan))
        return table if cls.takes_categories(setup) else with_codes(table)

    @abstractmethod
    def explain(self, X: Any) -> Any: ...

    def head(self, result: Any, n_rows: int) -> Array:
        """The first rows of what `explain` returned, as (n, p[, p][, k])."""
        return np.asarray(result[:n_rows])


class Swiftshap(Contender):
    name = "swiftshap"
    modules = ("swiftshap",)
    scalable = False

    def __init__(self, setup: Setup) -> None:
        import swiftshap

        super().__init__(setup)
        explainer = swiftshap.TreeExplainer(
            setup.library.model, data=setup.background, n_jobs=setup.threads
        )
        self._call = getattr(explainer, _shap_method(setup))

    def explain(self, X: Any) -> Any:
        return self._call(X)


class SwiftshapOneThread(Swiftshap):
    name = "one-thread"

    def __init__(self, setup: Setup) -> None:
        super().__init__(replace(setup, threads=1))


class Predict(Contender):
    """Not a peer: the floor that an explainer can hope to approach."""

    name = "predict"

    def explain(self, X: Any) -> Any:
        return self.setup.library.predict(X)


class Native(Contender):
    """The explainer inside the model's own library."""

    name = "native"

    def explain(self, X: Any) -> Any:
        library = self.setup.library
        return library.interactions(X) if self.setup.interactions else library.values(X)

    def head(self, result: Any, n_rows: int) -> Array:
        rows = np.asarray(result[:n_rows])
        without_base = rows[..., :-1, :-1] if self.setup.interactions else rows[..., :-1]
        return np.moveaxis(without_base, 1, -1)


class Shap(Contender):
    """shap as it comes, which hands the work to the model's own library where it can."""

    name = "shap"
    modules = ("shap",)
    options: ClassVar[dict[str, bool]] = {}

    def __init__(self, setup: Setup) -> None:
        import shap

        super().__init__(setup)
        masker = setup.background
        if masker is not None:
            # Left alone, shap would keep only 100 rows.
            masker = shap.maskers.Independent(masker, max_samples=len(masker))
        self._explainer = shap.TreeExplainer(setup.library.model, masker, **self.options)

    @classmethod
    def takes_categories(cls, setup: Setup) -> bool:
        library_can = isinstance(setup.library, XGBoost) or not setup.interactions
        return setup.background is None and library_can

    def explain(self, X: Any) -> Any:
        return getattr(self._explainer, _shap_method(self.setup))(X)


class Baseline(Shap):
    """The published O(T L D^2) algorithm, in shap's own C extension."""

    name = "baseline"

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        # shap runs its own kernels only on models that it thinks have no library.
        self._explainer.model.model_type = "internal"

    @classmethod
    def takes_categories(cls, setup: Setup) -> bool:
        return False

    def explain(self, X: Any) -> Any:
        if self.setup.interactions:
            return self._explainer.shap_interaction_values(X)
        return self._explainer.shap_values(X, check_additivity=False)


class ShapExperimental(Baseline):
    """shap's quadrature kernel."""

    name = "shap-experimental"
    options: ClassVar[dict[str, bool]] = {"enable_experimental": True}


class ShapExperimentalBackground(ShapExperimental):
    """Its background kernel, whose cost per row falls many times over as a batch grows."""

    scalable = False


class Woodelf(Contender):
    """Takes frames of numbers only, and explains one output at a time."""

    name = "woodelf"
    modules = ("woodelf", "treelite")
    scalable = False

    def __init__(self, setup: Setup) -> None:
        from woodelf import WoodelfExplainer
        from woodelf.core.trees.parse_models import load_decision_tree_ensemble_model as parse

        super().__init__(setup)
        model, columns = setup.library.model, list(range(setup.n_features))
        self._explainers = [
            WoodelfExplainer(parse(model, columns, output), setup.background)
            for output in range(setup.n_outputs)
        ]

    @classmethod
    def convert(cls, table: pd.DataFrame, container: Container, setup: Setup) -> Any:
        return pd.DataFrame(super().convert(table, "array", setup), copy=True)

    def explain(self, X: Any) -> Any:
        method = _shap_method(self.setup)
        return [getattr(explainer, method)(X, verbose=False) for explainer in self._explainers]

    def head(self, result: Any, n_rows: int) -> Array:
        return np.stack([output[:n_rows] for output in result], axis=-1)


class Shapiq(Contender):
    """shapiq's own kernels, which take one array row and one output at a time.

    They are called directly: its TreeExplainer adds overhead, and hands large backgrounds
    to woodelf, which is a contender already.
    """

    name = "shapiq"
    modules = ("shapiq",)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        outputs = range(setup.n_outputs) if setup.n_outputs > 1 else [None]
        self._explainers = [self._build(output) for output in outputs]

    def _build(self, output: int | None) -> Any:
        from shapiq.tree import InterventionalTreeSHAPIQ, QuadratureTreeSHAP

        model, background = self.setup.library.model, self.setup.background
        index, order = ("SII", 2) if self.setup.interactions else ("SV", 1)
        options = {"index": index, "max_order": order, "class_index": output}
        if background is None:
            return QuadratureTreeSHAP(model, **options)
        return InterventionalTreeSHAPIQ(model, background, **options)

    @classmethod
    def convert(cls, table: pd.DataFrame, container: Container, setup: Setup) -> Any:
        return super().convert(table, "array", setup)

    def explain(self, X: Any) -> Any:
        return [[explainer.explain_function(row) for explainer in self._explainers] for row in X]

    def head(self, result: Any, n_rows: int) -> Array:
        rows = [[self._to_array(output.interactions) for output in row] for row in result[:n_rows]]
        return np.moveaxis(np.array(rows), 1, -1)

    def _to_array(self, terms: dict[tuple[int, ...], float]) -> Array:
        n_features = self.setup.n_features
        values = np.array([terms.get((feature,), 0.0) for feature in range(n_features)])
        if not self.setup.interactions:
            return values
        # shap shares a pair's interaction between two cells, and each row adds up to the value.
        pairs = np.zeros((n_features, n_features))
        for features, value in terms.items():
            if len(features) == 2:
                pairs[features] = pairs[features[::-1]] = value / 2
        return np.asarray(pairs + np.diag(values - pairs.sum(axis=1)))


def _shap_method(setup: Setup) -> str:
    return "shap_interaction_values" if setup.interactions else "shap_values"
