"""Files from older library versions, against the results that those versions gave."""

import codecs
import json
import subprocess
import sys

import numpy as np
import pytest

from swiftshap.loaders import load_model
from tests.loaders.support import (
    LIGHTGBM_PRECISION,
    MODELS,
    XGBOOST_PRECISION,
    assert_explains,
    assert_link_gives,
)

REFUSED = {
    "xgboost-1.7.6-legacy.bin": "legacy binary format.*3.0 or older",
    "xgboost-2.1.4-vectorleaf.json": "before 3.2.*vector leaves",
    "lightgbm-3.3.5-linear.txt": "linear_tree=False",
}
EXPLAINED = sorted(
    path.name
    for path in MODELS.iterdir()
    if path.suffix in (".json", ".ubj", ".txt") and path.name not in REFUSED
)


def results_of(name):
    with np.load((MODELS / name).with_suffix(".npz")) as results:
        return dict(results)


@pytest.mark.parametrize("name", EXPLAINED)
def test_values_equal_the_librarys_own(name):
    results = results_of(name)
    rounds = (MODELS / name).read_text().count("\nTree=") if "-rf" in name else 1
    precision = XGBOOST_PRECISION if name.startswith("xgboost") else LIGHTGBM_PRECISION
    margin, contribs = results["margin"] / rounds, results["contribs"] / rounds
    assert_explains(MODELS / name, results["X"], margin, contribs, precision)


@pytest.mark.parametrize("name", [name for name in EXPLAINED if "expectile" not in name])
def test_link_gives_the_librarys_prediction(name):
    results = results_of(name)
    assert_link_gives(load_model(MODELS / name), results["X"], results["prediction"])


@pytest.mark.parametrize(("name", "reason"), REFUSED.items())
def test_inexplicable_model_is_refused_by_name_with_advice(name, reason):
    with pytest.raises(ValueError, match=f"{name}.*{reason}"):
        load_model(MODELS / name)


@pytest.mark.parametrize("name", ["xgboost-3.1.1-strings.json", "lightgbm-3.3.5-strings.txt"])
def test_labels_are_tied_to_their_columns(name):
    results, schema = results_of(name), load_model(MODELS / name).schema
    assert schema.labels == {i: tuple(results[f"labels_{i}"].tolist()) for i in (4, 5)}
    assert schema.categorical == {4, 5}
    assert schema.names[4:] == tuple(results["columns"][4:])


def test_garbled_labels_are_not_used():
    schema = load_model(MODELS / "xgboost-3.1.1-nonascii.json").schema
    assert not schema.labels
    assert "non-ASCII" in schema.damaged_labels


def test_file_from_an_old_wrapper_stops_early_and_keeps_its_missing_value():
    name = "xgboost-1.7.6-earlystop.json"
    results, document = results_of(name), json.loads((MODELS / name).read_text())
    document["learner"]["attributes"]["scikit_learn"] = '{"missing": -999.0}'
    X = np.nan_to_num(results["X"], nan=-999)
    assert_explains(
        document, X, results["margin_best"], results["contribs_best"], XGBOOST_PRECISION
    )


@pytest.mark.parametrize("name", ["xgboost-3.1.1-strings.json", "lightgbm-3.3.5-strings.txt"])
def test_byte_order_mark_line_ends_and_file_name_change_nothing(name, tmp_path):
    path = tmp_path / "model.bin"
    path.write_bytes(codecs.BOM_UTF8 + (MODELS / name).read_bytes().replace(b"\n", b"\r\n"))
    edited, original, X = load_model(str(path)), load_model(MODELS / name), results_of(name)["X"]
    assert edited.schema == original.schema
    np.testing.assert_array_equal(edited.predict(X), original.predict(X))


def test_files_load_without_importing_a_boosting_library():
    script = (
        "import sys; from swiftshap.loaders import load_model;"
        "[load_model(path) for path in sys.argv[1:]];"
        "assert not {'xgboost', 'lightgbm', 'sklearn'} & set(sys.modules)"
    )
    paths = [MODELS / name for name in EXPLAINED]
    subprocess.run([sys.executable, "-c", script, *paths], check=True)
