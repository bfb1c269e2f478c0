"""What all plots have in common."""

import io
import subprocess
import sys

import numpy as np
import pytest
from matplotlib import pyplot

from swiftshap import Explanation, plots
from swiftshap.plots import _text
from tests.plots.support import lines_of, texts_of

PLOTS = {
    "bar": plots.bar,
    "beeswarm": plots.beeswarm,
    "violin": plots.violin,
    "heatmap": plots.heatmap,
    "decision": plots.decision,
    "forces": plots.force,
    "force": lambda e, **options: plots.force(e[0], **options),
    "waterfall": lambda e, **options: plots.waterfall(e[0], **options),
    "scatter": lambda e, **options: plots.scatter(e, 0, **options),
    "interactions": lambda e, **options: plots.interactions(
        np.eye(e.shape[1]), feature_names=e.feature_names, **options
    ),
}
every_plot = pytest.mark.parametrize("plot", PLOTS.values(), ids=PLOTS)


@every_plot
def test_awkward_names_and_constant_values_render_without_pyplot(plot, ax, shown):
    # The first would be bad mathematics; the last has a letter that only a fallback font has.
    names = [r"$\nope{$", "x" * 300, "доход \N{CIRCLED LATIN SMALL LETTER A}"]
    data = [["$^$", 1.0, None], ["$^$", 1.0, None]]
    e = Explanation(np.zeros((2, 3)), 0.0, data, names, "$_$", np.zeros((2, 3)))
    assert plot(e, ax=ax) is ax
    ax.figure.savefig(io.BytesIO(), format="raw", dpi=20)
    assert not pyplot.get_fignums()
    assert not shown


@pytest.mark.parametrize("name", [name for name in PLOTS if name != "interactions"])
def test_several_outputs_raise_a_question(name):
    e = Explanation(np.ones((4, 3, 2)), output_names=["cat", "dog"])
    with pytest.raises(ValueError, match=r"2 outputs \('cat', 'dog'\). Which one"):
        PLOTS[name](e)


def test_figure_is_shown_unless_told_otherwise_and_never_drawn_over(e, shown):
    first = plots.bar(e, show=False)
    assert not shown
    assert plots.bar(e).figure is not first.figure
    assert len(shown) == 1


def test_an_empty_subplot_is_used_and_tight_layout_still_works(e):
    panel = pyplot.subplot(1, 2, 2)
    assert plots.beeswarm(e, show=False) is panel
    pyplot.tight_layout()


def test_standard_errors_are_shown(e):
    e.standard_errors = np.full(e.shape, 0.25)
    assert texts_of(plots.waterfall(e[0]))[0] == "+4.00 ± 0.25"
    assert texts_of(plots.bar(e))[0] == "3.00 ± 0.25"
    assert "standard error 0.25" in plots.beeswarm(e).get_xlabel()
    whiskers = plots.scatter(e, "age").collections[0].get_segments()
    assert {np.ptp(whisker[:, 1]) for whisker in whiskers} == {0.5}


def test_display_data_is_preferred(ax):
    plots.bar(Explanation([1.0], 0.0, [2], ["job"], display_data=["clerk"])[:], ax=ax)
    assert lines_of(ax) == ["job = clerk"]


@pytest.mark.parametrize(
    ("value", "scale", "text"),
    [
        (10.07, 10.07, "10.1"),
        (0.0412, 10.07, "0.041"),
        (123456.7, 5000, "123,457"),
        (1000.0123, 0.05, "1,000.0123"),
        (3.2e-9, 1e-8, "3.20e\N{MINUS SIGN}09"),
        (-1e-17, 1, "0"),
        (0, 0, "0"),
    ],
)
def test_numbers_are_rounded_to_the_plots_scale(value, scale, text):
    assert _text.number(value, scale) == text


def test_long_names_keep_both_ends():
    assert _text.literal("start_" + "x" * 99 + "_end", 11) == "start…x_end"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda e: plots.bar(e.values), "Expected an Explanation"),
        (lambda e: plots.bar(e[:0]), "nothing to draw"),
        (lambda e: plots.bar(e * np.nan), "NaN"),
        (lambda e: plots.bar(e, max_display=0), "max_display"),
        (lambda e: plots.bar({"a": e, "b": e[:, ::-1]}), "same features"),
        (lambda e: plots.bar(Explanation(np.ones((2, 3, 3)), np.ones(2))), "holds interactions"),
        (lambda e: plots.beeswarm(e[0]), "many rows"),
        (lambda e: plots.waterfall(e), r"e\[0\]"),
        (lambda e: plots.waterfall(Explanation([1.0])), "base value"),
        (lambda e: plots.scatter(e, "wage"), "no feature 'wage'"),
        (lambda e: plots.scatter(e, "age", color=e[:2]), "2 rows"),
        (lambda e: plots.scatter(Explanation(e.values), 0), "no data"),
        (lambda e: plots.force(e.replaced(units="probability"), link="logit"), "in probability"),
        (lambda e: plots.interactions(e), "interactions=True"),
    ],
)
def test_bad_input_names_its_cause(call, message, e):
    with pytest.raises((ValueError, TypeError), match=message):
        call(e)


def test_missing_matplotlib_names_the_extra():
    script = "import sys; sys.modules['matplotlib'] = None; import swiftshap.plots"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "`plots` extra" in result.stderr
