"""shap's ways of calling the plots."""

import base64
import io
import re
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_rgba
from numpy.testing import assert_allclose

from swiftshap import plots
from swiftshap.plots._colours import RAISES
from tests.plots.support import dots_of, key_of, lines_of, paths_of, texts_of, widths_of


@pytest.fixture
def matrices(e):
    """Interactions that add up to `e`, in which only age and debt interact."""
    matrices = e.values[:, :, None] * np.eye(4)
    matrices[:, [0, 2], [2, 0]] = 3
    matrices[:, [0, 2], [0, 2]] -= 3
    return matrices


def test_summary_plot_shows_the_top_features_and_no_sum(e, X):
    plots.initjs()
    ax = plots.summary_plot(e.values, X, plot_type="bar", max_display=2, plot_size=(5, 3))
    assert (lines_of(ax), widths_of(ax)) == (["home", "age"], [3, 1])
    assert ax.figure.get_size_inches().tolist() == [5, 3]
    assert lines_of(plots.summary_plot(e.values, list(X), sort=False)) == list(X)
    assert plots.summary_plot(e, X, plot_type="violin", title="Loans").get_title() == "Loans"


@pytest.mark.parametrize("pack", [list, lambda arrays: np.stack(arrays, axis=-1)])
def test_summary_plot_stacks_as_many_classes_as_features(pack, e, X):
    values = pack([e.values * k for k in (1, 2, 3, 4)])
    ax = plots.summary_plot(values, X, max_display=1, class_names="abcd")
    assert (key_of(ax), widths_of(ax)) == (list("abcd"), [3, 6, 9, 12])
    assert [bar.get_x() for bar in ax.patches] == [0, 3, 9, 18]


def test_summary_plot_takes_interactions(matrices, X):
    assert lines_of(plots.summary_plot(matrices, X, max_display=2)) == ["age", "debt"]
    ax = plots.summary_plot(matrices, X, plot_type="compact_dot", max_display=1)
    assert lines_of(ax) == ["age * debt"]
    assert set(dots_of(ax)[:, 0]) == {6}


def test_dependence_plot_takes_names_ranks_and_limits(e, X):
    ax = plots.dependence_plot("debt", e.values, X, interaction_index="term", xmax="percentile(50)")
    assert sorted(dots_of(ax).tolist()) == [[1, 0.5], [2, 0.5], [3, -0.5], [40_000, -0.5]]
    assert (ax.figure.axes[1].get_ylabel(), ax.get_xlim()[1]) == ("term", 2.5)
    assert plots.dependence_plot("rank(1)", e.values, X).get_xlabel() == "age"


def test_dependence_plot_of_a_pair_has_both_cells(matrices, X):
    assert set(dots_of(plots.dependence_plot(("debt", "age"), matrices, X))[:, 1]) == {6}
    assert set(dots_of(plots.dependence_plot((2, 2), matrices, X))[:, 1]) == {-2.5, -3.5}


def test_force_and_bar_plot_take_a_row_of_arrays(e, X):
    ax = plots.force_plot([10], e.values[0], X.iloc[0], out_names="risk", matplotlib=True)
    assert {"Output 13.25", "+4.00\nhome\n= own"} <= set(texts_of(ax))
    assert ax.get_xlabel() == "Model output for risk"
    assert lines_of(plots.bar_plot(e.values[0], X.iloc[0], max_display=1)) == ["home = own"]


def test_decision_plot_honours_order_link_and_new_base_value(e, X):
    order = [3, 2, 1, 0]
    drawn = plots.decision_plot(10, e.values, X, feature_order=order, return_objects=True)
    assert (lines_of(drawn.ax), drawn.feature_idx.tolist()) == (list(X), order)
    outputs = 10 + e.values.sum(axis=1)
    moved = paths_of(plots.decision_plot(10, e.values, X, new_base_value=0, link="logit"))
    assert_allclose(moved[:, 0], 0.5)
    assert_allclose(moved[:, -1], 1 / (1 + np.exp(-outputs)))
    ax = plots.decision_plot(10, e.values, X, feature_display_range=slice(None, -3, -1))
    assert lines_of(ax) == ["home", "age", "2 other features"]


def test_decision_plot_takes_interactions_and_outputs(matrices, e, X):
    ax = plots.decision_plot(0, matrices, X, feature_order="hclust")
    assert_allclose(paths_of(ax)[:, -1], e.values.sum(axis=1))
    ax = plots.multioutput_decision_plot([1, 2], [e.values, -e.values], 0, legend_labels="ab")
    assert paths_of(ax)[:, [0, -1]].tolist() == [[1, 4.25], [2, -1.25]]


def test_scatter_of_several_features_has_a_panel_each(e):
    assert [ax.get_xlabel() for ax in plots.scatter(e[:, ["age", "term"]])] == ["age", "term"]


def test_shaps_colour_names_are_understood(e):
    assert plots.bar(e, color="shap_red").patches[0].get_facecolor() == to_rgba(RAISES)


def test_an_explanation_of_shaps_is_read_by_its_fields(e):
    fields = ("values", "base_values", "data", "display_data", "feature_names")
    theirs = SimpleNamespace(**{field: getattr(e, field) for field in fields})
    assert widths_of(plots.bar(shap_values=theirs)) == [3, 1, 0.5, 0.25]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda e, X: plots.bar(e, clustering=np.ones((3, 4))), "groups="),
        (lambda e, X: plots.bar(e, max_dispaly=3), "max_dispaly"),
        (lambda e, X: plots.summary_plot(e.values, X[:2]), "rows that were explained"),
        (lambda e, X: plots.summary_plot(e, X.iloc[:, ::-1]), "order"),
        (lambda e, X: plots.summary_plot(e.values, plot_type="pie"), "plot_type"),
        (lambda e, X: plots.force_plot([1, 2], e.values[0]), "choose one"),
        (lambda e, X: plots.force_plot(1, e.values[0], link="probit"), "link"),
        (lambda e, X: plots.dependence_plot((0, 1), e.values, X), "needs interaction values"),
        (lambda e, X: plots.decision(e, feature_display_range=slice(0, 2)), "top feature"),
    ],
)
def test_what_cannot_be_honoured_is_refused(call, message, e, X):
    with pytest.raises((ValueError, TypeError), match=message):
        call(e, X)


def test_save_html_embeds_the_plot_and_no_markup_from_names(tmp_path):
    ax = plots.force_plot(0, [1.0, 2.0], ["--><script>alert(1)", "b"])
    plots.save_html(tmp_path / "plot.html", ax)
    page = (tmp_path / "plot.html").read_text()
    assert "script" not in re.sub(r'base64,[^"]+', "", page)
    drawing = ElementTree.fromstring(base64.b64decode(re.search(r'base64,([^"]+)', page)[1]))
    assert drawing.tag.endswith("svg")
    plots.save_html(fragment := io.StringIO(), ax, full_html=False)
    assert fragment.getvalue().startswith("<img")


def test_names_may_be_an_array_unless_they_could_be_a_row(e, X):
    names = np.array(list(X), dtype=object)
    assert lines_of(plots.summary_plot(e.values, names, sort=False)) == list(X)
    assert lines_of(plots.bar_plot(e.values[0], names))[0] == "Feature 1 = home"


@pytest.mark.parametrize("convert", [lambda X: X, np.asarray])
def test_indexing_classes_first_is_explained(convert, e, X):
    values = np.stack([-e.values, e.values], axis=-1)
    with pytest.raises(ValueError, match=re.escape("shap_values[..., 1], not shap_values[1]")):
        plots.summary_plot(values[1], convert(X))


def test_stacked_classes_say_that_they_are_summed(e, X):
    assert "summed" in plots.summary_plot([-e.values, e.values], X).get_xlabel()


@pytest.mark.parametrize("plot", [plots.beeswarm, plots.violin])
def test_one_colour_has_no_colour_bar_or_key(plot, e):
    ax = plot(e, color="shap_red")
    assert (ax.figure.axes, ax.get_legend()) == ([ax], None)


def test_a_summary_from_shap_is_not_drawn_as_a_row():
    summary = SimpleNamespace(
        values=np.array([2.0, 1.0]),
        base_values=0.0,
        data=np.array([35.5, 7.5]),
        feature_names=["age", "debt"],
        op_history=[SimpleNamespace(name="abs"), SimpleNamespace(name="mean")],
    )
    assert lines_of(plots.bar(summary)) == ["age", "debt"]


@pytest.mark.parametrize("levels", [[1], [0, 0.5], [36, 60]])
def test_jittered_values_are_ticked_where_they_are(levels):
    data = np.tile(levels, 20)[:, None]
    assert plots.dependence_plot(0, data / 10, data).get_xticks().tolist() == levels


def test_a_negative_bar_keeps_its_number_clear_of_long_names(e):
    ax = plots.bar(e[1].replaced(feature_names=[letter * 40 for letter in "abcd"]))
    ax.figure.draw_without_rendering()
    assert ax.texts[0].get_window_extent().x0 > ax.get_window_extent().x0
