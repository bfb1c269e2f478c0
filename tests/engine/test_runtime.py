"""Threads, processes, signals, memory and the choice of instruction set."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from swiftshap import TreeExplainer, _core, build_info
from tests.engine.support import BATCH_SIZES, PATIENCE, busy_case, run_python
from tests.loaders.support import table, train_lightgbm, train_xgboost
from tests.oracles.forests import forest_of, leaf

FOREST, ROWS = busy_case(max(BATCH_SIZES))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_results_are_bit_identical_across_thread_counts(simd, dtype):
    def results(n_jobs):
        explainer = TreeExplainer(FOREST, n_jobs=n_jobs, dtype=dtype)
        return [
            method(ROWS[:size]).tobytes()
            for method in (explainer.shap_values, explainer.predict)
            for size in (*BATCH_SIZES, 250)
        ]

    expected = results(1)
    for n_jobs in 2, 3, 7, None:
        assert results(n_jobs) == expected


@pytest.mark.parametrize("data", [None, ROWS[:300]], ids=["paths", "background"])
def test_variations_are_bit_identical_across_threads_and_calls(data):
    def results(explainer):
        methods = "shap_values", "banzhaf_values", "shap_interaction_values", "interaction_strength"
        return [
            getattr(explainer, method)(ROWS[:size]).tobytes()
            for method in methods
            for size in (1, 100, 1500)
        ]

    expected = results(TreeExplainer(FOREST, data, n_jobs=1))
    explainer = TreeExplainer(FOREST, data, n_jobs=3)
    assert results(explainer) == expected
    assert results(explainer) == expected


def test_one_explainer_serves_many_threads():
    batches = [ROWS[i : i + size] for i in range(3) for size in (1, 10, 100, 700)]
    expected = [TreeExplainer(FOREST, n_jobs=1).shap_values(batch) for batch in batches]
    # A new explainer and a common start, so that the threads race for what is prepared lazily.
    explainer, start = TreeExplainer(FOREST, n_jobs=2), threading.Barrier(len(batches))

    def explain(batch):
        start.wait(PATIENCE)
        return [explainer.shap_values(batch) for _ in range(5)]

    with ThreadPoolExecutor(len(batches)) as pool:
        for repeats, values in zip(pool.map(explain, batches), expected, strict=True):
            np.testing.assert_array_equal(repeats, [values] * 5)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("train", [None, train_xgboost, train_lightgbm])
def test_forked_child_builds_and_explains(train):
    # Two threads, so that the libraries' pools exist in the parent and are lost in the child.
    model = train({"nthread": 2, "num_threads": 2}, rounds=20) if train else FOREST
    rows = table(n_rows=20_000)[0] if train else ROWS
    inherited = TreeExplainer(model, n_jobs=2)
    expected = inherited.shap_values(rows)

    def explain():
        for explainer in inherited, TreeExplainer(model, n_jobs=2):
            np.testing.assert_array_equal(explainer.shap_values(rows), expected)

    child = multiprocessing.get_context("fork").Process(target=explain)
    child.start()
    child.join(PATIENCE)
    exit_code = child.exitcode
    child.kill()
    assert exit_code == 0


ENDLESS = """
import os, signal, sys, threading, time
from swiftshap import TreeExplainer
from tests.engine.support import endless_case

forest, rows = endless_case()
background = -rows[:1] if "background" in sys.argv else None
explainer = TreeExplainer(forest, background, n_jobs=int(sys.argv[1]))
before = explainer.shap_values(rows[:2])

def wait_until_engine_is_busy():
    start = time.process_time()
    while time.process_time() < start + 0.3:
        time.sleep(0.01)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("n_jobs", "method", "absence"),
    [
        (1, "shap_values", "paths"),
        (2, "shap_values", "paths"),
        (2, "predict", "paths"),
        (2, "interaction_strength", "paths"),
        (2, "shap_values", "background"),
    ],
)
def test_ctrl_c_ends_a_long_call_and_leaves_the_explainer_usable(n_jobs, method, absence):
    script = """
def interrupt():
    wait_until_engine_is_busy()
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs inherit "ignore"
threading.Thread(target=interrupt).start()
try:
    getattr(explainer, sys.argv[2])(rows)
except KeyboardInterrupt:
    print("interrupted")
assert (explainer.shap_values(rows[:2]) == before).all()
# Enough rows to need whatever the interrupted call was preparing.
assert abs(explainer.shap_values(rows[:300]) - before[0]).max() < 1e-10
"""
    assert run_python(ENDLESS + script, n_jobs, method, absence) == "interrupted"


def test_other_threads_run_during_a_long_call():
    script = """
worker = threading.Thread(target=explainer.shap_values, args=(rows,))
worker.start()
wait_until_engine_is_busy()
print("busy" if worker.is_alive() else "finished", flush=True)
os._exit(0)
"""
    assert run_python(ENDLESS + script, 1) == "busy"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_working_memory_does_not_grow_with_the_rows():
    # Not ru_maxrss, which starts from the parent process's peak.
    script = """
import re
from pathlib import Path
import numpy as np
from swiftshap import TreeExplainer
from tests.oracles.forests import forest_of, random_tree

def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])

random = np.random.default_rng(0)
forest = forest_of(*(random_tree(random, 16, depth=4) for _ in range(8)), n_features=16)
explainer = TreeExplainer(forest, n_jobs=2, dtype=np.float32)
rows = np.broadcast_to(random.normal(size=16), (1_500_000, 16))
explainer.shap_values(rows[:10_000])
before = peak()
values = explainer.shap_values(rows)
print(peak() - before - values.nbytes)
"""
    assert int(run_python(script)) < 12e6  # one byte per cell of the input would be 24 MB


@pytest.mark.parametrize(
    "name", sorted({"mmx", "AVX2 ", "avx2", "avx512"} - set(_core.supported_simd()))
)
def test_unknown_or_unsupported_instruction_set_is_an_error(name, monkeypatch):
    monkeypatch.setenv("SWIFTSHAP_SIMD", name)
    with pytest.raises(ValueError, match=f"SWIFTSHAP_SIMD is '{name}'.*baseline"):
        TreeExplainer(forest_of(leaf(1)))


def test_forced_instruction_set_is_the_one_in_use(simd):
    assert build_info()["simd"] == simd


def test_widest_instruction_set_is_the_default(monkeypatch):
    monkeypatch.delenv("SWIFTSHAP_SIMD", raising=False)
    widest = next(name for name in ("avx512", "avx2", "baseline") if name in _core.supported_simd())
    assert build_info()["simd"] == widest
