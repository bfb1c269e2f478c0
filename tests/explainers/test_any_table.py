"""Models that are called get tables in the background's own library and types."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from swiftshap import ExactExplainer
from tests.explainers.any_model import Spy, by_definition, table, values_of_waves, waves

DAY = datetime.datetime(2020, 1, 1)
COLUMNS = {
    "rooms": [1, 2, 3, 4, 5],
    "area": [0.5, 1.5, 2.5, None, 8.0],
    "town": ["a", "bb", None, "ccc", "dddd"],
    "grade": ["x", "y", "x", "y", "x"],
    "new": [True, False, True, True, False],
    "sold": [DAY.replace(day=day) for day in (1, 2, 3, 4, 5)],
}
RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)]
FRAMES = {
    "pandas": pd.DataFrame(COLUMNS, index=[9, 9, 7, 6, 5]).astype(
        {"rooms": "int8", "area": "float32", "grade": "category"}
    ),
    "nullable": pd.DataFrame(COLUMNS).convert_dtypes().astype({"grade": object}),
    "polars": pl.DataFrame(COLUMNS).cast({"rooms": pl.Int8, "grade": pl.Enum(["y", "x"])}),
    "arrow": pa.table(COLUMNS | {"grade": pa.array(COLUMNS["grade"]).dictionary_encode()}),
}


def price(house):
    area = 0 if pd.isna(house["area"]) else house["area"]
    town = 0 if pd.isna(house["town"]) else len(house["town"])
    return house["rooms"] * area * (1 + house["new"]) + town * house["sold"].day * ord(
        house["grade"]
    )


def model(frame):
    if isinstance(frame, pd.DataFrame):
        return [price(house) for house in frame.to_dict("records")]
    return [price(house) for house in pl.DataFrame(frame).to_dicts()]


def expected_values(house):
    def worth(names):
        return np.mean(
            [price(other | {name: house[name] for name in names}) for other in RECORDS[:3]]
        )

    return by_definition(worth, [[name] for name in COLUMNS])


def types_of(frame):
    return type(frame), list(frame.dtypes.items()) if isinstance(
        frame, pd.DataFrame
    ) else frame.schema


@pytest.mark.parametrize("background", FRAMES.values(), ids=FRAMES)
@pytest.mark.parametrize(
    "X",
    [*(frame[3:] for frame in FRAMES.values()), {name: v[3:] for name, v in COLUMNS.items()}],
    ids=[*FRAMES, "dict"],
)
def test_any_frame_reaches_the_model_in_the_background_s_types(background, X):
    result = ExactExplainer(spy := Spy(model), background[:3])(X)

    assert all(types_of(frame) == types_of(background) for frame in spy.tables)
    assert result.feature_names == list(COLUMNS)
    assert result.data[1].tolist() == list(RECORDS[4].values())
    np.testing.assert_allclose(result.values, [*map(expected_values, RECORDS[3:])], atol=1e-9)


@pytest.mark.parametrize("background", FRAMES.values(), ids=FRAMES)
@pytest.mark.parametrize("form", [dict, pd.Series, lambda house: list(house.values())])
def test_one_row_needs_no_frame_and_keeps_values_that_need_a_wider_type(background, form):
    house = RECORDS[4] | {"rooms": 300.5}
    result = ExactExplainer(model, background[:3])(form(house))
    np.testing.assert_allclose(result.values, expected_values(house), atol=1e-9)


def test_columns_are_matched_by_name_and_results_follow_x():
    frame = FRAMES["pandas"]
    explainer = ExactExplainer(model, frame[:3], groups={"size": ["rooms", "area"]})
    forward, backward = explainer(frame[3:]), explainer(frame.iloc[3:, ::-1])

    assert backward.feature_names == ["sold", "new", "grade", "town", "size"]
    np.testing.assert_array_equal(backward.values, forward.values[:, ::-1])
    with pytest.raises(ValueError, match=r"lacks 1.*'town'"):
        explainer(frame.drop(columns="town"))


def test_categories_are_matched_by_label_and_keep_the_background_s_codes():
    background = pd.DataFrame({"c": pd.Categorical(["a", "b"])})
    X = pd.DataFrame({"c": pd.Categorical(["b", "z", None], categories=["z", "b"])})
    result = ExactExplainer(lambda frame: frame["c"].cat.codes, background)(X)
    np.testing.assert_array_equal(result.values[:, 0], np.array([1, 2, -1]) - 0.5)


def test_a_value_that_the_background_s_type_cannot_hold_is_named():
    with pytest.raises(ValueError, match="'grade' cannot become"):
        ExactExplainer(model, FRAMES["polars"])(RECORDS[0] | {"grade": "z"})


def test_arrays_of_text_keep_their_numbers():
    rows = [[1.5, "a"], [2.5, "bb"], [4.0, "cccc"]]
    result = ExactExplainer(lambda X: [size * len(text) for size, text in X], rows[:2])(rows[2])
    np.testing.assert_allclose(result.values.sum(), 16 - (1.5 + 5) / 2)


@pytest.mark.parametrize("container", [sparse.csr_matrix, sparse.csc_array, sparse.dok_array])
def test_sparse_rows_stay_sparse_and_cost_only_their_entries(container):
    rows = table(6, 80) * (np.random.default_rng(0).random((6, 80)) < 0.03)
    spy = Spy(lambda matrix: waves(matrix.toarray()))
    explainer = ExactExplainer(spy, container(rows[:2]))

    for X in (container(rows[2:]), rows[2:]):
        np.testing.assert_allclose(
            explainer(X).values, values_of_waves(rows[2:], rows[:2]), atol=1e-12
        )


@pytest.mark.parametrize(
    ("X", "dtype"),
    [
        ([[2.0, 3.0]], np.int16),
        ([[2.0, 3.5]], np.float64),
        (pd.DataFrame({"a": [2], "b": [None]}, dtype="Int64"), np.float64),
    ],
)
def test_an_array_keeps_its_type_unless_that_would_change_a_value(X, dtype):
    explainer = ExactExplainer(spy := Spy(lambda rows: rows[:, 0]), np.eye(2, dtype=np.int16))
    np.testing.assert_array_equal(explainer(X).values, [[1.5, 0]])
    assert spy.tables[-1].dtype == dtype
