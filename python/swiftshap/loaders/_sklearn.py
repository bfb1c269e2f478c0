"""scikit-learn models: picks the reader for an estimator."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sklearn import ensemble, multioutput, tree
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from swiftshap._forest import Forest
from swiftshap._refusal import NotTreeSumError
from swiftshap.loaders import _sklearn_boosting as boosting
from swiftshap.loaders import _sklearn_ensembles as ensembles
from swiftshap.loaders import _sklearn_forests as forests
from swiftshap.loaders._dispatch import load_model
from swiftshap.loaders._errors import not_fitted
from swiftshap.loaders._self_check import LibraryPredict
from swiftshap.loaders._sklearn_pipeline import read_pipeline
from swiftshap.loaders._sklearn_steps import stock_name

_Reader = Callable[[Any], tuple[Forest, LibraryPredict]]

_READERS: dict[type, _Reader] = {
    tree.BaseDecisionTree: forests.read_forest,
    ensemble.RandomForestClassifier: forests.read_forest,
    ensemble.RandomForestRegressor: forests.read_forest,
    ensemble.ExtraTreesClassifier: forests.read_forest,
    ensemble.ExtraTreesRegressor: forests.read_forest,
    ensemble.IsolationForest: forests.read_isolation_forest,
    ensemble.AdaBoostClassifier: boosting.read_adaboost,
    ensemble.GradientBoostingClassifier: boosting.read_gradient_boosting,
    ensemble.GradientBoostingRegressor: boosting.read_gradient_boosting,
    ensemble.HistGradientBoostingClassifier: boosting.read_histogram_boosting,
    ensemble.HistGradientBoostingRegressor: boosting.read_histogram_boosting,
    ensemble.BaggingClassifier: ensembles.read_bagging,
    ensemble.BaggingRegressor: ensembles.read_bagging,
    ensemble.VotingClassifier: ensembles.read_voting,
    ensemble.VotingRegressor: ensembles.read_voting,
    multioutput.MultiOutputRegressor: ensembles.read_one_per_target,
}
#: Wrappers that predict as the model in one of their attributes does.
_WRAPPERS = {
    "BaseSearchCV": "best_estimator_",
    "FixedThresholdClassifier": "estimator_",
    "FrozenEstimator": "estimator",
    "GridSearchCV": "best_estimator_",
    "HalvingGridSearchCV": "best_estimator_",
    "HalvingRandomSearchCV": "best_estimator_",
    "RandomizedSearchCV": "best_estimator_",
    "TunedThresholdClassifierCV": "estimator_",
}
#: Why estimators that often hold trees are not sums of them.
_REFUSALS = {
    "AdaBoostRegressor": "predicts the weighted median of its members",
    "CalibratedClassifierCV": "passes its members' outputs through calibration curves",
    "StackingClassifier": "passes its members' outputs to another model",
    "StackingRegressor": "passes its members' outputs to another model",
    "TransformedTargetRegressor": "transforms its regressor's output",
}


def read_live(model: Any) -> tuple[Forest, LibraryPredict | None]:
    """A pipeline or wrapper gives no prediction to check: the model inside it has been checked."""
    stock = stock_name(model, "predict", "predict_proba", "decision_function") or ""
    if stock == "Pipeline":
        return read_pipeline(model), None
    if stock in _WRAPPERS:
        _require_fitted(model)
        if not hasattr(model, _WRAPPERS[stock]):
            raise ValueError("it holds no fitted model. Fit it, with refit=True if it is a search.")
        return load_model(getattr(model, _WRAPPERS[stock])), None
    for cls in type(model).__mro__:
        if read := _READERS.get(cls):
            _require_fitted(model)
            return read(model)
    name = type(model).__name__
    raise NotTreeSumError(f"{name} {_REFUSALS.get(name, 'is not a supported tree model')}")


def _require_fitted(model: Any) -> None:
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise not_fitted() from None
