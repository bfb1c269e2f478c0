"""One interface to the libraries that train the models. Each is imported on first use."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]

N_ROUNDS = 100


class Library(ABC):
    """A loaded model, and what its own library can do with it."""

    model: Any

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


def load_model(path: Path, threads: int) -> Library:
    """Load a saved model with the library that wrote it."""
    library = LightGBM if path.read_bytes().startswith(b"tree") else XGBoost
    return library(path, threads)
