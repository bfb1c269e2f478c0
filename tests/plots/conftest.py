import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from swiftshap import Explanation

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def shown(monkeypatch):
    """An entry for each call of `pyplot.show`."""
    calls = []
    monkeypatch.setattr(pyplot, "show", lambda: calls.append(True))
    yield calls
    pyplot.close("all")


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture
def X():
    return pd.DataFrame(
        {
            "age": [20.0, 30.0, np.nan, 50.0],
            "home": pd.Categorical(["own", "rent", None, "rent"]),
            "debt": [1, 2, 3, 40_000],
            "term": [36, 36, 60, 60],
        }
    )


@pytest.fixture
def e(X):
    """Mean absolute values are 1, 3, 0.5 and 0.25; outputs are 13.25, 7.25, 14.75 and 4.75."""
    values = [[-1, 4, 0.5, -0.25], [-1, -2, 0.5, -0.25], [1, 4, -0.5, 0.25], [-1, -2, -0.5, 0.25]]
    return Explanation(values, [10, 10, 10, 8], X, units="log-odds")
