import numpy as np
import pytest
import shap

from swiftshap import Explanation, TreeExplainer
from tests.explanation.support import BY_HAND, MODEL, THREE, E, X


@pytest.mark.parametrize(
    "expression",
    [
        lambda e: e.abs.mean(0),
        lambda e: e.abs.max(0),
        lambda e: e.min(1),
        lambda e: e.sum(1),
        lambda e: e.percentile(90, 0),
        lambda e: (e + e * 3) / 2 - e,
        lambda e: 100 * e[:, "age"],
        lambda e: e.abs.mean(0).argsort.flip,
        lambda e: e[:, e.abs.mean(0).argsort[-1]],
    ],
)
def test_expressions_give_shaps_values(expression):
    numeric = Explanation(E.values, E.base_values, np.ones(E.shape), E.feature_names)
    np.testing.assert_allclose(expression(E).values, expression(numeric.to_shap()).values)


def test_arithmetic_keeps_the_totals_and_leaves_the_data():
    result = sum([BY_HAND, np.array([[2.0], [4.0]]) * BY_HAND]) / 2
    np.testing.assert_allclose(result.base_values + result.values.sum(1), [8 * 1.5, 22.5 * 2.5])
    np.testing.assert_allclose(result.standard_errors, BY_HAND.standard_errors * [[1.5], [2.5]])
    assert result.data is BY_HAND.data
    assert (BY_HAND * [1, 2, 3]).base_values is None


def test_reductions_keep_what_still_applies():
    mean = BY_HAND.mean(0)
    assert (mean.axes, mean.base_values, mean.data) == (("feature",), 15, None)
    np.testing.assert_allclose(mean.standard_errors, 0.2)
    by_class = TreeExplainer(THREE)(X).abs.mean("row")
    assert (by_class.feature_names, by_class.output_names) == (list(X), ["low", "mid", "top"])
    summed = TreeExplainer(MODEL)(X, interactions=True).sum(2)
    np.testing.assert_allclose(summed.to_frame(), E.to_frame(), atol=1e-14)


def test_misfits_are_refused():
    with pytest.raises(ValueError, match="differ in their feature_names"):
        E - E[:, ::-1]
    with pytest.raises(ValueError, match="no axis 2"):
        E.mean(2)
    with pytest.raises(ValueError, match="label for each of the 300 rows"):
        E.cohorts(["a"])


def test_cohorts_by_label():
    means = E.cohorts(X.home).abs.mean(0).cohorts
    expected = E.to_frame()[list(X)].abs().groupby(X.home.astype(str)).mean()
    assert list(means) == list(expected.index)
    np.testing.assert_allclose([each.values for each in means.values()], expected)


def test_found_cohorts_are_named_by_their_conditions():
    table = X.assign(debt=X.debt.fillna(0))
    values = np.zeros((300, 3))
    values[:, 0] = 10 * (X.home == "rent") + (X.home == "rent") * (X.age > 50)
    cohorts = Explanation(values, data=table).cohorts(3).cohorts
    assert len(cohorts["home != rent"]) == (X.home != "rent").sum()
    (older,) = (each for name, each in cohorts.items() if name.startswith("home = rent & age > "))
    assert list(older.to_frame().index) == list(X.index[(X.home == "rent") & (X.age > 50)])


def test_sample_and_display_data_follow_their_rows():
    e = Explanation(E.values, E.base_values, X.assign(home=X.home.cat.codes))
    e.display_data = X
    some = e.sample(20)[:, "home"]
    assert list(some.display_data) == list(X.home[some.to_frame().index])
    assert isinstance(some.to_shap(), shap.Explanation)


def test_attributes_can_be_assigned_as_in_shap():
    e = TreeExplainer(THREE)(X)
    expected = e[..., 1].to_frame()
    e.values = e.values[:, :, 1]
    e.base_values = e.base_values[0, 1]
    assert e[:9].to_frame().equals(expected[:9])
    assert Explanation(e).to_frame().equals(expected)


def test_pandas_labels_are_honoured():
    e = Explanation(E.values, E.base_values[:, None], X[X.columns[::-1]], list(X))
    assert list(e[:, "age"].data) == list(X.age)
    shuffled = X.sort_values("age")
    assert e[shuffled.age > 70].data[:, 0].min() > 70
    assert set(e.cohorts(shuffled.home).cohorts["own"].data[:, 2]) == {"own"}


def test_interactions_with_one_base_value_are_not_outputs():
    explainer = TreeExplainer(MODEL)
    e = Explanation(explainer.shap_interaction_values(X), explainer.expected_value, X)
    assert e.axes == ("row", "feature", "feature")
    classes = TreeExplainer(THREE)(X)
    with pytest.raises(ValueError, match="differ in their output_names"):
        classes - classes[..., ::-1]
