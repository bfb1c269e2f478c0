"""The benchmark harness runs and judges fairly. Nothing here depends on how fast anything is."""

import json
import time
from dataclasses import replace

import pytest

from benchmarks import report, results
from benchmarks.cases import Case
from benchmarks.contenders import Contender, Native
from benchmarks.contest import Contest, Settings
from benchmarks.libraries import LightGBM
from benchmarks.results import Comparison, Result, Status, WorkerError
from benchmarks.tables import TARGET, synthetic, take_rows
from benchmarks.tasks import Job, Task
from benchmarks.worker import Worker

SETTINGS = Settings(time_cap_seconds=30, memory_cap_bytes=16 * 10**9)


class SlightlyWrong(Native):
    name = "wrong"

    def explain(self, X):
        return super().explain(X) * 1.01


class NotInstalled(Native):
    name = "not-installed"
    modules = ("no_such_package",)


class Endless(Contender):
    name = "endless"

    def explain(self, X):
        time.sleep(3600)


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("case")
    case = Case("tiny", folder / "model.txt", folder / "table.pickle")
    table = synthetic(200, 4)
    table.to_pickle(case.table_path)
    target = table.pop(TARGET)
    case.model_path.write_bytes(LightGBM.train(table, target, {"num_leaves": 4, "num_threads": 1}))
    task = Task("values", {10: 10}, peers=(Native, SlightlyWrong, NotInstalled))
    return Job(task, case, "frame", rows=10, threads=1)


@pytest.fixture(scope="module")
def comparison(job):
    with Contest(SETTINGS) as contest:
        return contest.compare(job)


def test_swiftshap_agrees_with_the_reference_and_is_timed(comparison):
    assert comparison.ours.status is Status.OK, comparison.ours.detail
    assert comparison.reference == "native"
    assert comparison.ratio_to("native") is not None


def test_wrong_and_absent_peers_are_reported_and_never_fastest(comparison):
    assert comparison.peers["wrong"].seconds is None
    assert comparison.fastest_peer == "native"
    assert "wrong disagrees; not-installed absent" in report.row(comparison)


def test_saved_results_can_be_reused(comparison, tmp_path):
    path = tmp_path / "results.json"
    results.save(path, {"CPU": "any"}, [comparison])

    (reloaded,) = results.load_for_reuse(path).values()

    assert json.loads(path.read_text())["comparisons"][0]["fastest_peer"] == "native"
    assert reloaded == {name: replace(r, reused=True) for name, r in comparison.results.items()}


def test_peer_that_never_answers_is_cut_off(job):
    with pytest.raises(WorkerError) as caught:
        Worker(Endless, 1, SETTINGS.memory_cap_bytes).first_call(job, cap_seconds=0.1)

    assert caught.value.result == Result(Status.TIMED_OUT, at_least=0.1)


@pytest.mark.parametrize(("bound", "met"), [(5.0, None), (15.0, True), (50.0, True)])
def test_target_is_met_only_if_no_cut_off_peer_could_spoil_it(bound, met):
    times = {
        "swiftshap": Result(Status.OK, seconds=1.0),
        "finished": Result(Status.OK, seconds=20.0),
        "cut-off": Result(Status.TIMED_OUT, at_least=bound),
    }
    comparison = Comparison("values", "tiny", "array", 10, 1, 10, "finished", times)

    assert comparison.target_met is met
    assert ("may be the fastest" in report.row(comparison)) == (bound < 20)


def test_short_table_is_extended_with_new_rows():
    rows = take_rows(synthetic(50, 10), 500)

    assert len(rows.drop_duplicates()) == 500
