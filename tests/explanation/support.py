"""A model of a small table with labels, gaps and an index."""

import lightgbm as lgb
import numpy as np
import pandas as pd

from swiftshap import Explanation, TreeExplainer

RNG = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "age": RNG.integers(18, 80, 300),
        "debt": np.where(RNG.random(300) < 0.1, np.nan, RNG.normal(size=300)),
        "home": pd.Categorical(RNG.choice(["own", "rent", "007"], 300)),
    },
    index=pd.Index([f"id{i}" for i in range(300)], name="applicant"),
)
SCORE = X.age / 20 + X.debt.fillna(2) + 2 * (X.home == "rent")
OPTIONS = {"n_estimators": 6, "num_leaves": 6, "min_data_per_group": 5, "verbose": -1, "n_jobs": 1}
MODEL = lgb.LGBMClassifier(**OPTIONS).fit(X, SCORE.gt(3.5))
THREE = lgb.LGBMClassifier(**OPTIONS).fit(X, pd.qcut(SCORE, 3, labels=["low", "mid", "top"]))
E = TreeExplainer(MODEL)(X)
BY_HAND = Explanation(
    [[1.0, -3.0, 0.0], [-2.0, 0.5, 4.0]],
    [10.0, 20.0],
    [[5, 6, 7], [8, np.nan, 9]],
    ["a", "b", "c"],
    standard_errors=[[0.1, 0.2, 0.3], [0.3, 0.2, 0.1]],
)
