"""The names, order and data of grouped features."""

import numpy as np
import pandas as pd
import pytest

from swiftshap import TreeExplainer
from tests.oracles import enumeration
from tests.oracles.forests import forest_of, random_tree

RANDOM = np.random.default_rng(0)
FOREST = forest_of(*(random_tree(RANDOM, 4, depth=4) for _ in range(6)), names=tuple("abcd"))
FRAME = pd.DataFrame(RANDOM.normal(size=(3, 4)), columns=list("abcd"))


@pytest.mark.parametrize(
    ("columns", "names", "players"),
    [
        ("abcd", ["a", "pair", "c"], [[0], [1, 3], [2]]),
        ("dcab", ["pair", "c", "a"], [[1, 3], [2], [0]]),
    ],
)
@pytest.mark.parametrize("members", [["d", "b"], [1, 3], pd.Index(["b", "d"])])
def test_players_are_ordered_by_their_first_column(columns, names, players, members):
    explainer = TreeExplainer(FOREST, groups={"pair": members})
    explanation = explainer(FRAME[list(columns)])
    games = [enumeration.coalition_values(FOREST, row, players) for row in FRAME.to_numpy()]
    assert list(explanation.feature_names) == names
    expected = [enumeration.shapley(game)[:, 0] for game in games]
    np.testing.assert_allclose(explanation.values, expected, atol=1e-13)
    cell = [enumeration.interactions(game)[names.index("pair"), -1] for game in games]
    pairs = explainer.pair_values(FRAME[list(columns)], [("pair", names[-1])])
    np.testing.assert_allclose(pairs, cell, atol=1e-13)


def test_a_groups_data_is_the_tuple_of_its_columns():
    data = TreeExplainer(FOREST, groups={"pair": ["b", "d"]})(FRAME).data
    a, b, c, d = FRAME.iloc[1]
    assert data[1].tolist() == [a, (b, d), c]


@pytest.mark.parametrize(
    ("groups", "error", "cause"),
    [
        ({"g": ["a", "z"]}, ValueError, "unknown feature 'z'"),
        ({"g": [9]}, ValueError, "position 9"),
        ({"g": []}, ValueError, "no columns"),
        ({"g": ["a", "b"], "h": ["b"]}, ValueError, "'b' is in the groups 'g' and 'h'"),
        ({"c": ["a", "b"]}, ValueError, "Rename"),
        ([["a", "b"]], TypeError, "Pass a dict"),
    ],
)
def test_bad_group_is_named(groups, error, cause):
    with pytest.raises(error, match=cause):
        TreeExplainer(FOREST, groups=groups)(FRAME)
