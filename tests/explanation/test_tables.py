import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

from swiftshap import Explanation, TreeExplainer
from tests.explanation.support import BY_HAND, MODEL, THREE, E, X


def test_frame_keeps_the_index_and_equals_the_librarys_contributions():
    expected = pd.DataFrame(MODEL.predict(X, pred_contrib=True), X.index, [*X, "base_value"])
    pd.testing.assert_frame_equal(E.to_frame(), expected)
    pd.testing.assert_frame_equal(E[X.age > 70].to_frame(), expected[X.age > 70])
    pd.testing.assert_frame_equal(E[-1].to_frame(), expected[-1:])
    pd.testing.assert_frame_equal(E[:, "debt"].to_frame(), expected[["debt", "base_value"]])


def test_several_outputs_give_a_row_each():
    table = TreeExplainer(THREE)(X[:2]).to_frame()
    assert list(table.index) == ["id0"] * 3 + ["id1"] * 3
    assert list(table.pop("output")) == ["low", "mid", "top"] * 2
    np.testing.assert_allclose(table, THREE.predict(X[:2], pred_contrib=True).reshape(6, 4))


@pytest.mark.parametrize("convert", [pl.from_pandas, lambda X: pa.table(X.reset_index(drop=True))])
@pytest.mark.parametrize("n_rows", [0, 5])
def test_tables_are_of_the_inputs_library(convert, n_rows):
    rows = convert(X[:n_rows])
    e = TreeExplainer(MODEL)(rows)
    for ours, theirs in (
        (e.to_frame(), E[:n_rows].to_frame()),
        (e.reasons(), E[:n_rows].reasons()),
    ):
        assert type(ours) is type(rows)
        pd.testing.assert_frame_equal(
            ours.to_pandas(), theirs.reset_index(drop=True), check_dtype=False
        )


@pytest.mark.parametrize(
    ("direction", "expected"),
    [
        (None, [(0, 1, "b", 6, -3), (0, 2, "a", 5, 1), (1, 1, "c", 9, 4), (1, 2, "a", 8, -2)]),
        ("positive", [(0, 1, "a", 5, 1), (1, 1, "c", 9, 4), (1, 2, "b", np.nan, 0.5)]),
        ("negative", [(0, 1, "b", 6, -3), (1, 1, "a", 8, -2)]),
    ],
)
def test_reasons_are_the_strongest_in_their_direction(direction, expected):
    table = pd.DataFrame(expected, columns=["row", "rank", "feature", "value", "contribution"])
    pd.testing.assert_frame_equal(BY_HAND.reasons(2, direction), table, check_dtype=False)


def test_reasons_show_labels_and_gaps_and_keep_the_index():
    applicant = X.index[X.debt.isna() & (X.home == "007")][0]
    values = E.reasons(99).loc[applicant].set_index("feature")["value"]
    assert (values["home"], values["age"]) == ("007", str(X.age[applicant]))
    assert pd.isna(values["debt"])


def test_reasons_of_sparse_rows_and_of_several_outputs():
    sparse = Explanation(BY_HAND.values, data=scipy.sparse.csr_matrix([[5, 0, 7], [8, 0, 9]]))
    assert list(sparse.reasons(1)["value"]) == [0, 9]
    e = TreeExplainer(THREE)(X[:4])
    table = e.reasons(1, "positive")
    for row, output, contribution in zip(
        table["row"], table.output, table.contribution, strict=True
    ):
        assert contribution == e[row, :, output].values.max()


def test_importance_is_the_mean_magnitude_largest_first():
    assert list(BY_HAND.importance().items()) == [("c", 2), ("b", 1.75), ("a", 1.5)]
    theirs = np.abs(THREE.predict(X, pred_contrib=True)).mean(axis=0).reshape(3, 4).sum(axis=0)
    assert TreeExplainer(THREE)(X).importance() == pytest.approx(dict(zip(X, theirs, strict=False)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TreeExplainer(MODEL)(X, interactions=True).to_frame(), "interactions"),
        (lambda: Explanation([[1.0]], [0], None, ["base_value"]).to_frame(), "two columns named"),
        (lambda: E.reasons(0), "k must be at least 1"),
        (lambda: E.reasons(1, "up"), "direction must be"),
        (lambda: E[:0].importance(), "no rows"),
    ],
)
def test_impossible_tables_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_displays_list_the_strongest_features_as_text():
    assert [line.split()[:4] for line in repr(BY_HAND[1]).splitlines()[2:5]] == [
        ["c", "9", "4", "0.1"],
        ["a", "8", "-2", "0.3"],
        ["b", "missing", "0.5", "0.2"],
    ]
    assert repr(E).startswith("Explanation of 300 rows x 3 features, in log-odds")
    page = Explanation([1.0], 0, ["<i>"], ["<script>"])._repr_html_()
    assert "<td>&lt;script&gt;</td><td>&lt;i&gt;</td>" in page
