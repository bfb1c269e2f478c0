"""Spark ML models against a real local Spark session. Run with ``pytest -m spark``."""

import numpy as np
import pytest

import swiftshap
from swiftshap.loaders import NotTreeSumError, load_model
from tests.loaders.support import assert_link_gives, classes, table
from tests.oracles import enumeration

pytestmark = [
    pytest.mark.spark,
    # PySpark warns about the version of pandas, and leaves its sockets to the garbage collector.
    pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::ResourceWarning"),
]


def rows_and_target(seed, n_rows):
    """The last column holds the codes of six categories."""
    X, y = table(seed, n_rows)
    X = np.nan_to_num(X)
    X[:, 4] = np.searchsorted([0, 1, 2, 3, 33, 39], X[:, 4])
    return X, y


X, Y = rows_and_target(0, 200)
WEIGHTS = np.random.default_rng(0).uniform(0.5, 2, len(X))
NEW = rows_and_target(1, 30)[0]
NEW[:8, 4], NEW[8:14, 0], NEW[14:20, 4] = 9, np.nan, np.nan
SMALL = {"maxDepth": 3, "seed": 0, "weightCol": "weight"}


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    yield session
    session.stop()


def as_frame(spark, matrix, **columns):
    from pyspark.ml.linalg import Vectors

    rows = zip(map(Vectors.dense, matrix), *(c.tolist() for c in columns.values()), strict=True)
    attributes = {"nominal": [{"idx": 4, "num_vals": 6}], "numeric": [{"idx": i} for i in range(4)]}
    metadata = {"ml_attr": {"num_attrs": 5, "attrs": attributes}}
    frame = spark.createDataFrame(list(rows), ["features", *columns])
    return frame.withMetadata("features", metadata)


@pytest.fixture(scope="module")
def training(spark):
    labels = {"label": Y, "two": classes(Y, 2) * 1.0, "three": classes(Y, 3) * 1.0}
    return as_frame(spark, X, weight=WEIGHTS, **labels).cache()


def estimator_named(name, **options):
    from pyspark.ml import classification, regression

    return getattr(classification if "Classifier" in name else regression, name)(**options)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("DecisionTreeRegressor", {}),
        ("DecisionTreeClassifier", {"labelCol": "three"}),
        ("RandomForestRegressor", {"numTrees": 3}),
        ("RandomForestClassifier", {"numTrees": 3, "labelCol": "two"}),
        ("GBTRegressor", {"maxIter": 3}),
        ("GBTClassifier", {"maxIter": 3, "labelCol": "two"}),
    ],
)
def test_values_add_up_to_the_prediction_and_equal_enumeration(spark, training, name, options):
    model = estimator_named(name, **SMALL, **options).fit(training)
    results = model.transform(as_frame(spark, NEW)).collect()
    forest = load_model(model)
    assert forest.schema.categorical == {4}
    column = "probability" if "Classifier" in name else "prediction"
    prediction = np.array([np.ravel(row[column]) for row in results])[:, -forest.n_outputs :]
    assert_link_gives(forest, NEW, prediction)
    if name == "GBTClassifier":
        prediction = np.array([[row.rawPrediction[1]] for row in results])

    explainer = swiftshap.TreeExplainer(model)
    values = explainer.shap_values(NEW).reshape(len(NEW), 5, -1)
    close = {"rtol": 0, "atol": 1e-12}
    np.testing.assert_allclose(explainer.expected_value + values.sum(axis=1), prediction, **close)
    np.testing.assert_allclose(values[::10], enumeration.shapley_values(forest, NEW[::10]), **close)
    if "Forest" not in name:  # Every tree saw every row, so the covers are the rows' weights.
        mean = np.average(explainer.predict(X), axis=0, weights=WEIGHTS)
        np.testing.assert_allclose(explainer.expected_value, mean, **close)


def test_search_is_unwrapped(training):
    from pyspark.ml.tuning import TrainValidationSplitModel

    model = estimator_named("DecisionTreeRegressor", **SMALL).fit(training)
    search = TrainValidationSplitModel(model)
    np.testing.assert_array_equal(load_model(search).predict(NEW), load_model(model).predict(NEW))


def test_what_is_refused(training):
    from pyspark.ml import PipelineModel

    with pytest.raises(ValueError, match="not been fitted"):
        load_model(estimator_named("GBTRegressor"))
    with pytest.raises(NotTreeSumError, match="IsotonicRegressionModel is not a tree model"):
        load_model(estimator_named("IsotonicRegression").fit(training))
    with pytest.raises(TypeError, match=r"stages\[-1\]"):
        load_model(PipelineModel([]))
