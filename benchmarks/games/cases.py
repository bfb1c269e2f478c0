"""Games with known Shapley values, in four families."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import swiftshap
from benchmarks.tables import TARGET, synthetic

Coalitions = NDArray[np.bool_]
Floats = NDArray[np.float64]
Value = Callable[[Coalitions], Floats]
Data = Callable[[], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Case:
    value: Value
    truth: Floats


def _synthetic(n_columns: int) -> tuple[Floats, Floats]:
    table = synthetic(4_000, n_columns)
    return table.drop(columns=TARGET).to_numpy(), table[TARGET].to_numpy()


def _bundled(name: str) -> tuple[Floats, Floats]:
    """One of scikit-learn's own tables, standardised."""
    from sklearn import datasets
    from sklearn.preprocessing import scale

    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return scale(X), scale(y)


def _enumerated(value: Value, n_players: int) -> Case:
    """The definition of the Shapley value, independent of the estimators under test."""
    members = (np.arange(2**n_players)[:, None] >> np.arange(n_players) & 1).astype(bool)
    worth = np.concatenate([value(piece) for piece in np.array_split(members, 64)])
    weights = np.array([1 / math.comb(n_players - 1, size) for size in range(n_players)])
    sizes = members.sum(axis=1)
    truth = np.empty(n_players)
    for player in range(n_players):
        without = np.flatnonzero(~members[:, player])
        truth[player] = weights[sizes[without]] @ (worth[without + 2**player] - worth[without])
    return Case(value, truth / n_players)


def _masking(predict: Callable[[Floats], Any], row: Floats, background: Floats) -> Value:
    def value(coalitions: Coalitions) -> Floats:
        mixed = np.where(coalitions[:, None], row, background).reshape(-1, len(row))
        outputs = np.asarray(predict(mixed), np.float64).reshape(len(coalitions), -1)
        return np.asarray(outputs.mean(axis=1))

    return value


def trees(data: Data, library: str, n_background: int) -> Case:
    """One row of a boosted model, against a few background rows."""
    import lightgbm
    import xgboost

    X, y = data()
    if library == "xgboost":
        model = xgboost.XGBRegressor(max_depth=6, learning_rate=0.1, n_jobs=1).fit(X, y)
    else:
        settings = {"verbose": -1, "num_threads": 1, "min_data_in_leaf": 5}
        model = lightgbm.train(settings, lightgbm.Dataset(X, y))
    row, background = X[0], X[-n_background:]
    truth = swiftshap.TreeExplainer(model, background, n_jobs=1).shap_values(row)
    return Case(_masking(model.predict, row, background), truth)


def network(data: Data, n_players: int, activation: str, n_background: int) -> Case:
    """One row of a neural net with two hidden layers."""
    from sklearn.neural_network import MLPRegressor

    X, y = data()
    X = X[:, :n_players]
    model = MLPRegressor(hidden_layer_sizes=(64, 32), activation=activation, random_state=0)
    with warnings.catch_warnings(action="ignore"):  # It need not converge to define a game.
        model.set_params(max_iter=60, learning_rate_init=0.005).fit(X, y)
    return _enumerated(_masking(model.predict, X[0], X[-n_background:]), n_players)


def voting(n_players: int, quota_share: float, seed: int) -> Case:
    """A weighted vote. The truth counts, by size and weight, the coalitions that a voter tips."""
    votes = np.ceil(np.random.default_rng(seed).lognormal(1.7, 0.8, n_players)).astype(int)
    quota = int(votes.sum() * quota_share) + 1
    truth = np.empty(n_players)
    for player, own in enumerate(votes):
        counts = np.zeros((n_players, votes.sum() + 1))
        counts[0, 0] = 1
        for other in np.delete(votes, player):
            counts[1:, other:] += counts[:-1, :-other].copy()
        tipped = counts[:, max(quota - own, 0) : quota].sum(axis=1)
        truth[player] = np.mean([n / math.comb(n_players - 1, s) for s, n in enumerate(tipped)])
    return Case(lambda coalitions: (coalitions @ votes >= quota).astype(np.float64), truth)


def data_owners(data: Data, n_players: int, rows_each: int) -> Case:
    """Owners of training rows, some of them mislabelled, share a ridge regression's test score."""
    X, y = data()
    n_train = n_players * rows_each
    rows = X[:n_train].reshape(n_players, rows_each, -1)
    noise = np.random.default_rng(0).normal(size=(n_players, rows_each)) * y.std()
    labels = y[:n_train].reshape(n_players, -1) + noise * np.linspace(0, 1, n_players)[:, None]
    grams, moments = rows.transpose(0, 2, 1) @ rows, np.einsum("prc,pr->pc", rows, labels)
    X_test, y_test = X[-200:], y[-200:]

    def value(coalitions: Coalitions) -> Floats:
        gram = np.tensordot(coalitions, grams, 1) + 10 * np.eye(X.shape[1])
        slopes = np.linalg.solve(gram, (coalitions @ moments)[..., None])[..., 0]
        return np.asarray(1 - ((slopes @ X_test.T - y_test) ** 2).mean(axis=1) / y_test.var())

    return _enumerated(value, n_players)


def feature_fit(data: Data, n_players: int) -> Case:
    """Features share the variance that a linear regression on them explains."""
    X, y = data()
    correlations = np.corrcoef(X[:, :n_players].T, y)

    def value(coalitions: Coalitions) -> Floats:
        both = coalitions[:, :, None] & coalitions[:, None]
        gram = np.where(both, correlations[:-1, :-1], np.eye(n_players))
        moments = coalitions * correlations[-1, :-1]
        return np.asarray((np.linalg.solve(gram, moments[..., None])[..., 0] * moments).sum(axis=1))

    return _enumerated(value, n_players)


def neighbours(data: Data, n_players: int, k: int) -> Case:
    """Training rows share a k-nearest-neighbour vote's accuracy. A recursion gives the truth."""
    X, y = data()
    chosen = np.random.default_rng(0).permutation(len(X))
    train, test = chosen[:n_players], chosen[-20:]
    orders = np.linalg.norm(X[test, None] - X[train], axis=2).argsort(axis=1)
    labels = y > y.mean()
    agrees = (labels[train][orders] == labels[test, None]).astype(np.float64)

    def value(coalitions: Coalitions) -> Floats:
        present = coalitions[:, orders]
        is_near = present & (present.cumsum(axis=2) <= k)
        return np.asarray((is_near * agrees).sum(axis=2).mean(axis=1) / k)

    ranks = np.arange(1, n_players + 1)
    steps = -np.diff(agrees, append=0) * np.minimum(k, ranks) / (k * ranks)
    by_rank = steps[:, ::-1].cumsum(axis=1)[:, ::-1]
    return Case(value, np.take_along_axis(by_rank, orders.argsort(axis=1), axis=1).mean(axis=0))


_cancer, _wine = partial(_bundled, "breast_cancer"), partial(_bundled, "wine")
_diabetes, _digits = partial(_bundled, "diabetes"), partial(_bundled, "digits")

#: Each name is the family, a description and the number of players.
TUNING: dict[str, Callable[[], Case]] = {
    "trees-synthetic-12": partial(trees, partial(_synthetic, 12), "xgboost", 1),
    "trees-synthetic-30": partial(trees, partial(_synthetic, 30), "xgboost", 1),
    "trees-synthetic-60": partial(trees, partial(_synthetic, 60), "xgboost", 4),
    "net-synthetic-12": partial(network, partial(_synthetic, 12), 12, "relu", 1),
    "net-synthetic-16": partial(network, partial(_synthetic, 16), 16, "relu", 4),
    "voting-majority-30": partial(voting, 30, 1 / 2, 0),
    "valuation-owners-14": partial(data_owners, partial(_synthetic, 12), 14, 10),
    "valuation-neighbours-40": partial(neighbours, partial(_synthetic, 6), 40, 3),
}
HELD_OUT: dict[str, Callable[[], Case]] = {
    "trees-cancer-30": partial(trees, _cancer, "lightgbm", 4),
    "trees-digits-64": partial(trees, _digits, "xgboost", 1),
    "net-wine-13": partial(network, _wine, 13, "tanh", 1),
    "net-cancer-18": partial(network, _cancer, 18, "relu", 1),
    "voting-two-thirds-20": partial(voting, 20, 2 / 3, 1),
    "valuation-owners-16": partial(data_owners, _diabetes, 16, 12),
    "valuation-features-15": partial(feature_fit, _cancer, 15),
    "valuation-neighbours-60": partial(neighbours, _cancer, 60, 5),
}
CASES = TUNING | HELD_OUT
