"""Choosing a loader for an object, and the self-check that follows."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import lightgbm as lgb
import numpy as np
import pytest
import xgboost as xgb

from swiftshap.loaders import _lightgbm, load_model
from tests.loaders.support import table, train_lightgbm, train_xgboost

X, Y = table()
TRAINERS = pytest.mark.parametrize("train", [train_xgboost, train_lightgbm])


def test_forest_is_returned_as_it_is():
    forest = load_model(train_xgboost({}))
    assert load_model(forest) is forest


def test_subclass_of_a_wrapper():
    class Mine(xgb.XGBRegressor):
        pass

    model = Mine(n_estimators=2, n_jobs=1).fit(X, Y)
    np.testing.assert_allclose(load_model(model).predict(X)[:, 0], model.predict(X), rtol=1e-6)


@pytest.mark.parametrize("thing", [None, 3, X, lgb.Dataset(X), xgb.DMatrix(X, nthread=1)])
def test_other_objects_are_named(thing):
    with pytest.raises(TypeError, match=type(thing).__name__):
        load_model(thing)


@pytest.mark.parametrize("wrapper", [xgb.XGBClassifier, lgb.LGBMRegressor])
def test_unfitted_wrapper(wrapper):
    with pytest.raises(ValueError, match=f"{wrapper.__name__}.*not been fitted"):
        load_model(wrapper())


def test_model_that_predicts_otherwise_than_it_saves_is_refused(monkeypatch):
    booster, other = train_xgboost({}), train_xgboost({"eta": 0.301})
    monkeypatch.setattr(booster, "save_raw", other.save_raw)
    with pytest.raises(ValueError, match="on a probe row it predicts"):
        load_model(booster)


def test_probes_notice_thresholds_that_are_off_by_one_step(monkeypatch):
    booster = train_lightgbm({})
    predict = booster.predict
    monkeypatch.setattr(
        booster, "predict", lambda rows, **options: predict(np.nextafter(rows, 9), **options)
    )
    with pytest.raises(ValueError, match="on a probe row it predicts"):
        load_model(booster)


@TRAINERS
@pytest.mark.parametrize(("scale", "shift", "rounds"), [(1e15, 0, 5), (1, 1e6, 1500)])
def test_rounding_does_not_fail_the_self_check(train, scale, shift, rounds):
    booster = train({"max_depth": 2}, Y * scale + shift, rounds=rounds)
    assert load_model(booster).n_rounds == rounds


def test_xgboost_model_and_settings_are_left_unchanged():
    booster = train_xgboost({"nthread": 2})

    def state():
        return booster.save_config(), booster.attributes(), booster.save_raw(), xgb.get_config()

    with xgb.config_context(verbosity=1):
        before = state()
        load_model(booster)
        assert state() == before


def test_lightgbm_model_is_left_unchanged():
    booster = train_lightgbm({})
    before = booster.model_to_string(), dict(booster.params)
    load_model(booster)
    assert (booster.model_to_string(), booster.params) == before


@pytest.mark.parametrize("room", [1, 2**20])
def test_lightgbm_text_is_the_librarys_own(room, monkeypatch):
    booster = train_lightgbm({})
    booster.pandas_categorical = [["é", "b"], [np.int64(3)]]
    expected = booster.model_to_string()
    monkeypatch.setattr(_lightgbm, "_TEXT_BUFFER_BYTES", room)
    monkeypatch.setattr(booster, "model_to_string", None)
    assert _lightgbm._model_text(booster) == expected


def test_lightgbm_loads_without_its_private_names(monkeypatch):
    booster = train_lightgbm({})
    monkeypatch.setattr(lgb, "basic", None)
    np.testing.assert_allclose(load_model(booster).predict(X)[:, 0], booster.predict(X))


@TRAINERS
def test_many_threads_load_one_model(train):
    booster = train({})
    expected = load_model(booster).predict(X)
    with ThreadPoolExecutor(4) as pool:
        for forest in pool.map(load_model, [booster] * 16):
            np.testing.assert_array_equal(forest.predict(X), expected)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@TRAINERS
def test_forked_child_loads_after_its_parent_used_the_thread_pool(train):
    booster = train({"nthread": 2, "num_threads": 2})
    child = multiprocessing.get_context("fork").Process(target=load_model, args=(booster,))
    child.start()
    child.join(timeout=20)
    exit_code = child.exitcode
    child.kill()
    assert exit_code == 0
