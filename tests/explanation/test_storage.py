import datetime
import json
import pickle
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from swiftshap import Explanation, TreeExplainer
from tests.explanation.support import BY_HAND, MODEL, THREE, E, X

VERSION_1 = Path(__file__).with_name("version-1.npz")
DAYS = pd.date_range("2026-03-28", periods=4, tz="Europe/Oslo", name="day")
ODD_CELLS = [[datetime.date(2026, 1, 2), Decimal("1.10"), None], [True, 2**70, "\ud800\0"]]
CASES = {
    "frame": E,
    "row": E[3],
    "feature": E[:, "home"],
    "cell": E[3, "home"],
    "no rows": E[:0],
    "reduced": E.abs.mean(),
    "errors": BY_HAND,
    "classes": TreeExplainer(THREE, dtype=np.float32)(pl.from_pandas(X)),
    "groups": TreeExplainer(MODEL, groups={"both": ["debt", "home"]})(X),
    "interactions": TreeExplainer(MODEL)(X, interactions=True)[:5, ["age"], 1:],
    "two levels": TreeExplainer(MODEL)(X.set_index("age", append=True, drop=False)),
    "days": TreeExplainer(MODEL)(X[:4].set_axis(DAYS)),
    "odd cells": Explanation(BY_HAND.values, data=np.array(ODD_CELLS, object)),
    "sparse": Explanation(BY_HAND.values, data=scipy.sparse.csc_matrix(np.eye(2, 3))),
}


def content(e):
    def plain(field):
        field = field.toarray() if hasattr(field, "toarray") else field
        return repr(field.tolist() if hasattr(field, "tolist") else field)

    fields = (e.values, e.base_values, e.standard_errors, e.data, e.feature_names, e.output_names)
    labels = None if e.origin.index is None else (list(e.origin.index), e.origin.index.names)
    described = e.axes, e.units, e.origin.library, labels, np.asarray(e).dtype
    return list(map(plain, (*fields, *(e.partners or ())))), described


@pytest.mark.parametrize("name", CASES)
def test_everything_survives_a_file_and_a_pickle(name, tmp_path):
    CASES[name].save(tmp_path / "saved")
    assert content(Explanation.load(tmp_path / "saved")) == content(CASES[name])
    assert content(pickle.loads(pickle.dumps(CASES[name]))) == content(CASES[name])


def test_version_1_opens():
    e = Explanation.load(VERSION_1)
    assert e.units == "log-odds"
    assert e.to_frame().to_dict("index") == {
        "ann": {"age": 1.5, "home": -2.0, "base_value": 0.25},
        "bo": {"age": 0.5, "home": 3.0, "base_value": 0.25},
    }
    assert e.data.tolist() == [[41, "own"], [29, "007"]]
    assert e.standard_errors.tolist() == [[0.1, 0.2], [0.3, 0.4]]


def test_a_failed_save_leaves_the_old_file_alone(tmp_path, monkeypatch):
    E.save(path := tmp_path / "saved")

    def fill_the_disk(file, **arrays):
        file.write(b"half")
        raise OSError("No space left on device")

    monkeypatch.setattr(np, "savez", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        BY_HAND.save(path)
    with pytest.raises(TypeError, match="Cannot save"):
        Explanation([1.0], data=np.array([object()])).save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert content(Explanation.load(path)) == content(E)


@given(st.data())
def test_a_damaged_file_is_refused_or_whole(tmp_path_factory, data):
    stored, path = bytearray(VERSION_1.read_bytes()), tmp_path_factory.getbasetemp() / "damaged"
    position = data.draw(st.integers(0, len(stored) - 1))
    stored[position] ^= data.draw(st.integers(1, 255))
    path.write_bytes(stored[: data.draw(st.sampled_from([position, None]))])
    try:
        outcome = content(Explanation.load(path))
    except ValueError as error:
        outcome = "damaged" in str(error)
    assert outcome in (True, content(Explanation.load(VERSION_1)))


def test_pickles_and_later_versions_are_refused(tmp_path):
    path = tmp_path / "saved.npz"
    np.savez(path, header=np.array([object()]))
    with pytest.raises(ValueError, match="not a saved Explanation"):
        Explanation.load(path)
    header = json.dumps({"format": "swiftshap explanation", "version": 2}).encode()
    np.savez(path, header=np.frombuffer(header, np.uint8))
    with pytest.raises(ValueError, match=r"version 2 .* Upgrade"):
        Explanation.load(path)
