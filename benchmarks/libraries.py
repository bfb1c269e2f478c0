"""One interface to the libraries that train the models. Each is imported on first use."""

import pickle
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.tables import with_codes

Array = NDArray[np.floating[Any]]

N_ROUNDS = 100
CACHE = Path(__file__).parent / ".cache"


class Library(ABC):
    """A loaded model, and what its own library can do with it."""

    model: Any
    #: Otherwise the model is trained on category codes, and every contender is given those.
    takes_categories: ClassVar[bool] = True

    def __init__(self, threads: int) -> None:
        self._threads = threads

    def _threads_for(self, X: Any) -> int:
        """Threads share out rows, so any beyond their number would only add overhead."""
        return min(self._threads, len(X))

    @staticmethod
    @abstractmethod
    def train(X: pd.DataFrame, y: pd.Series, parameters: Mapping[str, Any]) -> bytes:
        """Train a model and return the contents of its file."""

    @abstractmethod
    def feature_names(self) -> list[str]: ...

    @abstractmethod
    def predict(self, X: Any) -> Any:
        """Raw predictions, by the library's fastest call."""

    @abstractmethod
    def values(self, X: Any) -> Any:
        """Shapley values as (n, k, p + 1); the last column is the base value."""

    def interactions(self, X: Any) -> Any:
        """Interaction values as (n, k, p + 1, p + 1)."""
        raise NotImplementedError(f"{type(self).__name__} has no interaction values")


class XGBoost(Library):
    def __init__(self, path: Path, threads: int) -> None:
        import xgboost

        super().__init__(threads)
        self.model = xgboost.Booster({"nthread": threads}, model_file=bytearray(path.read_bytes()))
        self._matrix_type = xgboost.DMatrix
        self._model_threads = threads

    @staticmethod
    def train(X: pd.DataFrame, y: pd.Series, parameters: Mapping[str, Any]) -> bytes:
        import xgboost

        data = xgboost.DMatrix(X, y, enable_categorical=True)
        return bytes(xgboost.train({"eta": 0.1, **parameters}, data, N_ROUNDS).save_raw())

    def feature_names(self) -> list[str]:
        return list(self.model.feature_names or [])

    def predict(self, X: Any) -> Any:
        return self.model.inplace_predict(X, predict_type="margin", validate_features=False)

    def values(self, X: Any) -> Any:
        return self._explain(X, pred_contribs=True)

    def interactions(self, X: Any) -> Any:
        return self._explain(X, pred_interactions=True)

    def _explain(self, X: Any, **kind: bool) -> Any:
        threads = self._threads_for(X)
        if threads != self._model_threads:  # Setting a parameter reconfigures the whole model.
            self.model.set_param({"nthread": threads})
            self._model_threads = threads
        matrix = self._matrix_type(X, nthread=threads, enable_categorical=True)
        return self.model.predict(matrix, validate_features=False, strict_shape=True, **kind)


class LightGBM(Library):
    def __init__(self, path: Path, threads: int) -> None:
        import lightgbm

        super().__init__(threads)
        self.model = lightgbm.Booster(model_file=path)

    @staticmethod
    def train(X: pd.DataFrame, y: pd.Series, parameters: Mapping[str, Any]) -> bytes:
        import lightgbm

        model = lightgbm.train({"verbose": -1, **parameters}, lightgbm.Dataset(X, y), N_ROUNDS)
        return str(model.model_to_string()).encode()

    def feature_names(self) -> list[str]:
        return list(self.model.feature_name())

    def predict(self, X: Any) -> Any:
        return self.model.predict(X, raw_score=True, num_threads=self._threads_for(X))

    def values(self, X: Any) -> Any:
        flat = self.model.predict(X, pred_contrib=True, num_threads=self._threads_for(X))
        return flat.reshape(len(X), -1, X.shape[1] + 1)


class ScikitLearn(Library):
    takes_categories = False

    def __init__(self, path: Path, threads: int) -> None:
        super().__init__(threads)
        self.model = pickle.loads(path.read_bytes())

    @staticmethod
    def train(X: pd.DataFrame, y: pd.Series, parameters: Mapping[str, Any]) -> bytes:
        from sklearn.ensemble import RandomForestRegressor

        forest = RandomForestRegressor(random_state=0, **parameters)
        return pickle.dumps(forest.fit(with_codes(X).to_numpy(np.float64), y))

    def feature_names(self) -> list[str]:
        return []

    def predict(self, X: Any) -> Any:
        self.model.n_jobs = self._threads_for(X)
        return self.model.predict(np.asarray(X))

    def values(self, X: Any) -> Any:
        raise NotImplementedError("scikit-learn has no Shapley values")


class CatBoost(Library):
    # With its own categoricals, no peer but CatBoost itself could take part.
    takes_categories = False

    def __init__(self, path: Path, threads: int) -> None:
        import catboost

        super().__init__(threads)
        self.model = catboost.CatBoostRegressor().load_model(str(path))
        self._pool_type = catboost.Pool

    @staticmethod
    def train(X: pd.DataFrame, y: pd.Series, parameters: Mapping[str, Any]) -> bytes:
        import catboost

        model = catboost.CatBoostRegressor(verbose=0, allow_writing_files=False, **parameters)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.cbm")
            model.fit(with_codes(X), y).save_model(str(path))
            return path.read_bytes()

    def feature_names(self) -> list[str]:
        return list(self.model.feature_names_)

    def predict(self, X: Any) -> Any:
        return self.model.predict(X, "RawFormulaVal", thread_count=self._threads_for(X))

    def values(self, X: Any) -> Any:
        return self._explain(X, "ShapValues").reshape(len(X), -1, X.shape[1] + 1)

    def interactions(self, X: Any) -> Any:
        width = X.shape[1] + 1
        return self._explain(X, "ShapInteractionValues").reshape(len(X), -1, width, width)

    def _explain(self, X: Any, kind: str) -> Any:
        pool = self._pool_type(X, thread_count=self._threads_for(X))
        # Its threads also share out the tables that it prepares on each call.
        return self.model.get_feature_importance(pool, type=kind, thread_count=self._threads)


def library_of(path: Path) -> type[XGBoost | LightGBM | CatBoost | ScikitLearn]:
    """The library that wrote a saved model."""
    with path.open("rb") as file:
        start = file.read(4)
    # Only the harness's own models are unpickled, never one that a user names.
    if path.resolve().parent == CACHE.resolve() and start.startswith(pickle.PROTO):
        return ScikitLearn
    if start == b"CBM1":
        return CatBoost
    return LightGBM if start == b"tree" else XGBoost


def load_model(path: Path, threads: int) -> Library:
    return library_of(path)(path, threads)
