# ruff: noqa: NPY002
import contextlib
import importlib
import itertools
import os
import signal
import subprocess
import sys
import threading
import time

import joblib
import numpy as np
import psutil
import pytest

import satsuma as s
from satsuma.evaluation import Job, make_splits
from satsuma.evaluation.running.workers import Workers
from tests.evaluation.running.cases import TooFew


@pytest.mark.slow
def test_jobs_give_identical_results_also_for_classes_defined_on_the_spot(heart):
    class Local(s.SmallLearner):
        def __call__(self, data, weight=None):
            return super().__call__(data, weight)

    data = heart[np.arange(6000) % 303].with_weights(np.linspace(0.1, 2, 6000))
    learners = [Local(), s.NaiveLearner(), lambda x: s.OptimizedSmallLearner(x, ms=[1, 4])]
    serial, parallel = (s.cross_validation(learners, data, 3, repeats=2, n_jobs=n) for n in (1, 2))
    np.testing.assert_array_equal(serial.probabilities, parallel.probabilities)
    with pytest.raises(s.DataError, match="learner 'mean', fold"):
        s.cross_validation([s.MeanLearner], heart, n_jobs=2)


@pytest.mark.slow
def test_a_dead_worker_is_a_clear_error_and_the_next_call_works(iris):
    def fatal(data):
        os._exit(1)

    with pytest.raises(RuntimeError, match="worker process died while testing 'fatal'"):
        s.cross_validation([fatal], iris, 2, n_jobs=2)
    assert s.CA(s.cross_validation([s.MajorityLearner], iris, 2, n_jobs=2)) == [1 / 3]


@pytest.mark.parametrize("backend", ["threading", "loky"])
@pytest.mark.slow
def test_workers_have_the_callers_configuration_of_scikit_learn(iris, backend):
    import sklearn

    def learner(data):
        assert sklearn.get_config()["transform_output"] == "pandas"
        return s.MajorityLearner(data)

    with sklearn.config_context(transform_output="pandas"), joblib.parallel_config(backend):
        assert s.CA(s.cross_validation(learner, iris, 2, n_jobs=2)) == [1 / 3]


@pytest.mark.slow
def test_processes_follow_the_environment_and_edited_modules(zoo, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    source = "import os, satsuma\ndef it(d): return satsuma.NaiveLearner(d, m={} + {})"
    for own, outside in ((1, 1), (1, 4), (9, 4)):
        if (own, outside) != (1, 4):
            (tmp_path / "edited.py").write_text(source.format(own, "int(os.environ['M'])"))
        monkeypatch.setenv("M", str(outside))
        learner = importlib.reload(importlib.import_module("edited")).it
        expected = s.Brier_score(s.cross_validation(s.NaiveLearner(m=own + outside), zoo, 2))
        assert s.Brier_score(s.cross_validation(learner, zoo, 2, n_jobs=2)) == expected
    del sys.modules["edited"]


@pytest.mark.slow
def test_a_learners_own_exception_is_no_dead_worker(iris):
    def learner(data):
        raise TooFew(500, len(data))

    with pytest.raises(TooFew, match=r"^needs 500 rows, found 75 \(learner") as caught:
        s.cross_validation(learner, iris, 2, n_jobs=2)
    assert caught.value.needed == 500
    assert "in learner" in str(caught.value.__cause__)


@pytest.mark.slow
def test_a_learner_that_cannot_travel_costs_only_its_own_cells(iris):
    lock = threading.Lock()
    learners = {"locked": lambda data: lock and s.NaiveLearner(data), "free": s.MajorityLearner}
    found = s.compare(learners, [iris, "zoo"], folds=2, n_jobs=2, on_error="record")
    assert list(found.failures) == [("iris", "locked"), ("zoo", "locked")]
    assert "pickle" in found.failures["zoo", "locked"]
    assert found.scores[0, 1] == 0.5


def test_the_fits_of_all_learners_and_tables_run_side_by_side(iris):
    everyone = threading.Barrier(8, timeout=60)

    def meeting(data):
        everyone.wait()
        return s.MajorityLearner(data)

    with joblib.parallel_config("threading"):
        found = s.compare([meeting] * 2, [iris, iris], folds=2, n_jobs=8)
    assert found.scores.tolist() == [[0.5, 0.5]] * 2


def test_tasks_are_taken_only_as_workers_become_free(iris):
    job = Job("endless", s.MajorityLearner(), make_splits(iris, 2))
    tasks = ((job, number % 2) for number in itertools.count())
    with joblib.parallel_config("threading"):
        outcomes = Workers(2).stream(tasks, None)
        assert len(list(itertools.islice(outcomes, 5))) == 5
        outcomes.close()


INTERRUPTED = """
import os, pathlib, sys, time, satsuma
def endless(data):
    pathlib.Path(sys.argv[1], str(os.getpid())).touch()
    time.sleep(600)
try:
    satsuma.cross_validation([endless], satsuma.Table("iris"), n_jobs=2)
except KeyboardInterrupt:
    print("stopped", flush=True)
    sys.stdin.read()
"""


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.slow
def test_an_interrupt_leaves_no_workers_behind(tmp_path):
    command = [
        sys.executable,
        "-c",
        "import signal; signal.signal(2, signal.default_int_handler)" + INTERRUPTED,
        tmp_path,
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        try:
            wait_for(lambda: len(os.listdir(tmp_path)) == 2)
            run.send_signal(signal.SIGINT)
            wait_for(lambda: not any(psutil.pid_exists(int(pid)) for pid in os.listdir(tmp_path)))
            assert run.stdout.readline() == "stopped\n"
        finally:
            run.kill()


@contextlib.contextmanager
def on_dask(workers, folder):
    import dask
    from distributed import Client, LocalCluster

    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=folder,
    )
    # The cluster gives up a worker that is down 15 seconds after a death, as on a busy machine.
    patience = dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"})
    with patience, cluster, Client(cluster), joblib.parallel_config(backend="dask"):
        yield


@pytest.mark.slow
def test_on_dask_a_killed_worker_changes_nothing_and_the_table_travels_once(tmp_path, iris):
    def note_arrival(folder):
        (folder / f"arrival-{os.getpid()}-{os.urandom(4).hex()}").touch()
        return Deadly()

    class Deadly(s.Learner):
        """Travels in one package with the table, so its arrivals are the table's."""

        def __reduce__(self):
            return note_arrival, (tmp_path,)

        def __deepcopy__(self, _):
            return self  # the copy for each fit is no arrival

        def _fit(self, data):
            (tmp_path / f"fit-{os.urandom(4).hex()}").touch()
            if len(list(tmp_path.glob("fit-*"))) > 5:
                with contextlib.suppress(FileExistsError):
                    (tmp_path / "killed").mkdir()
                    psutil.Process().kill()
            return s.NaiveLearner(data)

    data = iris[np.arange(30_000) % 150]
    with on_dask(2, tmp_path):
        found = s.cross_validation([Deadly()], data, 40)
    np.testing.assert_array_equal(
        found.probabilities, s.cross_validation([s.NaiveLearner], data, 40).probabilities
    )
    assert (tmp_path / "killed").exists()
    in_workers = [x for x in tmp_path.glob("arrival-*") if f"-{os.getpid()}-" not in x.name]
    assert 2 <= len(in_workers) <= 4


@pytest.mark.slow
def test_on_dask_a_learner_that_always_kills_its_worker_costs_only_its_own_cell(tmp_path, iris):
    import dask

    def fatal(data):
        os._exit(1)

    with dask.config.set({"distributed.scheduler.allowed-failures": 0}), on_dask(1, tmp_path):
        found = s.compare([fatal, s.MajorityLearner], iris, folds=2, on_error="record")
    assert "worker process died while testing 'fatal'" in found.failures["iris", "fatal"]
    np.testing.assert_array_equal(found.scores, [[np.nan, 0.5]])


@pytest.mark.slow
def test_on_dask_numpys_draws_and_errors_are_those_of_one_job(tmp_path, zoo):
    def failing(data):
        raise TooFew(500, len(data))

    def late(data):
        time.sleep(0.6)  # in which a worker sends its heartbeat
        return s.NaiveLearner(data, m=np.random.rand())

    def scores():
        np.random.seed(3)
        return s.compare([late, s.NaiveLearner], [zoo, "lenses"], s.Brier_score, 2).scores

    expected = scores()
    with on_dask(2, tmp_path):
        np.testing.assert_array_equal(scores(), expected)
        with pytest.raises(TooFew, match="needs 500 rows"):
            s.cross_validation(failing, zoo)


def test_threads_give_the_results_of_one_job(heart):
    def scores(n_jobs):
        learners = [s.NaiveLearner, s.SmallLearner]
        return s.AUC(s.cross_validation(learners, heart, repeats=2, n_jobs=n_jobs))

    with joblib.parallel_config(backend="threading"):
        assert scores(2) == scores(1)


def test_the_multiprocessing_backend_is_refused(iris):
    with joblib.parallel_config(backend="multiprocessing"), pytest.raises(ValueError, match="loky"):
        s.cross_validation([s.NaiveLearner], iris, n_jobs=2)
