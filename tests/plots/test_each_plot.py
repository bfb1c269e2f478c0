"""Each plot draws the numbers that it was given."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose
from scipy import sparse

from swiftshap import Explanation, TreeExplainer, plots
from swiftshap.plots._colours import LOWERS, MISSING, RAISES
from tests.plots.support import dots_of, key_of, lines_of, paths_of, swarms_of, texts_of, widths_of


def test_bar_ranks_mean_absolute_values_and_sums_the_rest(e, ax):
    plots.bar(e, max_display=3, ax=ax)
    assert lines_of(ax) == ["home", "age", "2 other features"]
    assert widths_of(ax) == [3, 1, 0.75]
    assert ax.get_xlabel() == "Mean |Shapley value| (log-odds)"


def test_bar_of_one_row_has_signs_and_feature_values(e, ax):
    plots.bar(e[3], ax=ax)
    assert lines_of(ax) == ["home = rent", "age = 50", "debt = 40,000", "term = 60"]
    assert texts_of(ax) == ["-2.00", "-1.00", "-0.50", "+0.25"]
    assert [to_hex(bar.get_facecolor()).upper() for bar in ax.patches] == [LOWERS] * 3 + [RAISES]


def test_bar_compares_cohorts(e, ax):
    plots.bar(e.cohorts(["a", "_b", "a", "_b"]).abs.mean(0), ax=ax)
    lengths = dict(zip(key_of(ax), np.reshape(widths_of(ax), (2, 4)).tolist(), strict=True))
    assert lengths == {"a": [4, 1, 0.5, 0.25], "_b": [2, 1, 0.5, 0.25]}


def test_order_takes_scores_or_names(e):
    assert lines_of(plots.bar(e, order=e.min(0))) == ["term", "debt", "age", "home"]
    assert lines_of(plots.bar(e, order=["debt", 0])) == ["debt", "age", "2 other features"]


def test_beeswarm_draws_every_row_and_marks_missing_values_and_categories(e, ax):
    plots.beeswarm(e, max_display=3, ax=ax)
    assert sorted(dots_of(ax, 2)[:, 0]) == [-0.25, -0.25, 0.25, 0.25]
    colors = [to_hex(color).upper() for color in swarms_of(ax)[1].get_facecolors()]
    assert [x for x, c in zip(dots_of(ax, 1)[:, 0], colors, strict=True) if c == MISSING] == [1]
    assert {text.get_text(): text.xy[0] for text in ax.texts} == {"own": 4, "rent": -2}
    assert key_of(ax) == ["category", "missing"]


def test_beeswarm_of_many_rows_keeps_outliers_at_the_ends_and_between_clusters(ax):
    values = np.random.default_rng(0).normal(np.arange(200_000) % 2 * 100)
    values[[7, 1234, 99_999]] = outliers = [-300.0, 50.0, 800.0]
    plots.beeswarm(Explanation(values[:, None], data=values[:, None]), ax=ax)
    assert len(dots_of(ax)) < 4000
    assert set(outliers) <= set(dots_of(ax)[:, 0])


def test_cells_are_read_from_a_frame_without_converting_all_of_it(X):
    X = pd.concat([X] * 20, ignore_index=True)
    model = lightgbm.LGBMRegressor(n_estimators=2, n_jobs=1, verbose=-1).fit(X, X["debt"])
    e = TreeExplainer(model)(X)
    direct = [dots_of(plots.scatter(e, name, x_jitter=0, color="k")) for name in X]
    assert "array" not in vars(e._data)
    converted = Explanation(e.values, data=X)
    for name, dots in zip(X, direct, strict=True):
        assert_allclose(dots, dots_of(plots.scatter(converted, name, x_jitter=0, color="k")))


def test_sparse_data_is_drawn(ax):
    data = sparse.csr_matrix([[0, 7.0], [2.0, 0]])
    plots.scatter(Explanation([[1, 2], [3, 4]], data=data), 1, x_jitter=0, ax=ax)
    assert sorted(dots_of(ax).tolist()) == [[0, 4], [7, 2]]


def test_violin_spans_the_values_and_is_widest_where_they_crowd(ax):
    values = np.array([-3.0, *[1.0] * 50, 5.0])[:, None]
    plots.violin(Explanation(values, data=values), ax=ax)
    corners = np.concatenate([path.vertices for path in ax.collections[0].get_paths()])
    assert (corners[:, 0].min(), corners[:, 0].max()) == (-3, 5)
    assert corners[corners[:, 1].argmax(), 0] == pytest.approx(1, abs=0.1)


def test_waterfall_steps_from_the_base_value_to_the_output(e, ax):
    plots.waterfall(e[2], max_display=3, ax=ax)
    features = ["home = missing", "age = missing", "2 other features"]
    assert lines_of(ax) == ["Output", *features, "Base value"]
    assert [bar.get_x() for bar in ax.patches] == [10.75, 9.75, 10]
    assert texts_of(ax) == ["+4.00", "+1.00", "-0.25", "14.75", "10.00"]


def test_force_sides_meet_at_the_output(e, ax):
    plots.force(e[0], ax=ax)
    spans = [sorted([bar.get_x(), bar.get_x() + bar.get_width()]) for bar in ax.patches]
    assert spans == [[13.25, 14.25], [9.25, 13.25], [8.75, 9.25], [14.25, 14.5]]
    assert {"Output 13.25", "Base value 10.00", "+4.00\nhome\n= own"} <= set(texts_of(ax))


def test_force_with_logit_link_ticks_true_probabilities(ax):
    plots.force(Explanation([2.0, -1.0], -1.0), link="logit", ax=ax)
    assert {"Output 0.500", "Base value 0.269"} <= set(texts_of(ax))
    labels = [float(label.get_text()) for label in ax.get_xticklabels()]
    assert len(labels) > 3
    assert_allclose(labels, 1 / (1 + np.exp(-ax.get_xticks())))


def test_force_of_many_rows_stacks_them_by_output(e, ax):
    plots.force(e, ax=ax)
    assert ax.patches[-1].get_data().values.tolist() == [4.75, 7.25, 13.25, 14.75]
    assert ax.patches[0].get_data().values.tolist() == [8, 10, 14, 14]
    assert key_of(ax) == ["Output", "home", "age", "debt", "term"]


def test_scatter_gives_categories_and_missing_values_their_own_places(e, ax):
    plots.scatter(e, "home", color="black", ax=ax)
    labels = {round(tick.get_position()[0]): tick.get_text() for tick in ax.get_xticklabels()}
    dots = sorted((labels[round(x)], y) for x, y in dots_of(ax))
    assert dots == [("missing", 4), ("own", 4), ("rent", -2), ("rent", -2)]


def test_scatter_keeps_infinite_feature_values(ax):
    plots.scatter(Explanation([1, 2, 3], data=[0, 1, np.inf], axes=("row",)), ax=ax)
    assert np.isfinite(dots_of(ax)).all()
    assert ax.get_xticklabels()[-1].get_text() == "inf"


def test_scatter_colours_by_the_partner_not_by_a_copy_or_an_identifier(ax):
    rng = np.random.default_rng(0)
    x, partner, noise = rng.normal(size=(3, 1500))
    identifier = rng.integers(400, size=1500).astype(str)
    data = pd.DataFrame({"x": x, "copy": x + noise / 20, "id": identifier, "partner": partner})
    values = np.column_stack([5 * x + 0.2 * x * partner, 3 * noise, noise, 0.1 * noise])
    e = Explanation(values, data=data)
    plots.scatter(e[:, "x"], color=e, ax=ax)
    assert ax.figure.axes[1].get_ylabel() == "partner"


def test_scatter_has_a_key_for_a_categorical_partner(e, ax):
    plots.scatter(e[:, "debt"], color=e[:, "home"], ax=ax)
    assert key_of(ax) == ["own", "rent", "missing"]


def test_heatmap_orders_rows_by_output(e, ax):
    plots.heatmap(e, max_display=2, ax=ax)
    assert ax.collections[0].get_array().tolist() == [[-2, -2, 4, 4], [-1.25, -0.75, -0.75, 0.75]]


def test_heatmap_averages_many_rows_and_says_so(ax):
    plots.heatmap(Explanation(np.arange(1000.0)[::-1, None]), ax=ax)
    assert_allclose(ax.collections[0].get_array()[0], np.arange(0.5, 1000, 2))
    assert "averaged" in ax.get_xlabel()


def test_decision_paths_run_from_each_base_value_to_its_output(e, ax):
    plots.decision(e, max_display=3, highlight=[3], ax=ax)
    assert paths_of(ax)[0].tolist() == [10, 10.25, 9.25, 13.25]
    assert paths_of(ax, 1).tolist() == [[8, 7.75, 6.75, 4.75]]


def test_interactions_show_the_features_that_interact_most(ax):
    row = np.array([[9, 0.1, 0], [0.1, 1, 2], [0, 2, 3]])
    plots.interactions(Explanation([row, -3 * row], [0, 0], None, ["a", "b", "c"]), 2, ax=ax)
    assert lines_of(ax) == ["b", "c"]
    assert texts_of(ax) == ["2.00", "4.00", "6.00"]
    assert ax.collections[0].get_array().compressed().tolist() == [4]
