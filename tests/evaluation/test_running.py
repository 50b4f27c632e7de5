import contextlib
import io
import os
import pickle
import signal
import subprocess
import sys
import time

import joblib
import numpy as np
import psutil
import pytest

import satsuma as s
from satsuma.evaluation import progress_bar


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


def test_a_dead_worker_is_a_clear_error_and_the_next_call_works(iris):
    def fatal(data):
        os._exit(1)

    with pytest.raises(RuntimeError, match="worker process died while testing 'fatal'"):
        s.cross_validation([fatal], iris, 2, n_jobs=2)
    assert s.CA(s.cross_validation([s.MajorityLearner], iris, 2, n_jobs=2)) == [1 / 3]


def test_threads_work_and_the_multiprocessing_backend_is_refused(heart):
    def test(n_jobs):
        return s.AUC(
            s.cross_validation([s.NaiveLearner, s.SmallLearner], heart, repeats=2, n_jobs=n_jobs)
        )

    with joblib.parallel_config(backend="threading"):
        assert test(2) == test(1)
    with joblib.parallel_config(backend="multiprocessing"), pytest.raises(ValueError, match="loky"):
        test(2)
    with pytest.raises(ValueError, match="n_jobs must be"):
        test(0)


def test_every_fit_starts_from_the_learner_as_it_was_given(iris):
    class Counting(s.Learner):
        fits = 0

        def _fit(self, data):
            self.fits += 1
            assert self.fits == 1
            return s.MajorityLearner(data)

    s.cross_validation([learner := Counting()], iris)
    assert learner.fits == 0


@pytest.mark.parametrize("folds", [3, 150, s.ForwardFolds("sepal width", 2)])
def test_results_are_rebuilt_from_their_predictions_and_joined(iris, folds):
    found = s.cross_validation([s.NaiveLearner, s.MajorityLearner], iris, folds)
    assert len(found.training_seconds) == 2 and min(found.training_seconds) > 0
    again = s.Results._joined(
        [
            s.Results._of(found._splits, name, [x.given() for x in predictions], 1.0, 2.0)
            for name, predictions in zip(found.names, found._predictions)
        ]
    )
    assert repr(again) == repr(found) == repr(pickle.loads(pickle.dumps(found)))
    np.testing.assert_array_equal(again.probabilities, found.probabilities)
    assert (again.training_seconds, again.prediction_seconds) == ([1, 1], [2, 2])


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "delay", "totals"),
    [(Terminal, 0.01, True), (Terminal, 60, False), (io.StringIO, 0.01, False)],
)
def test_one_bar_appears_only_on_a_terminal_and_after_a_while(
    iris, monkeypatch, stream, delay, totals
):
    def slow(data):
        time.sleep(0.06)
        return s.OptimizedSmallLearner(data, ms=[1])

    monkeypatch.setattr(progress_bar, "DELAY", delay)
    with contextlib.redirect_stderr(stream()) as shown:
        s.compare([slow], [iris, iris], folds=3)
    assert ("/6 " in shown.getvalue()) == totals
    assert "/5 " not in shown.getvalue() and "/3 " not in shown.getvalue()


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
    from distributed import Client, LocalCluster

    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=folder,
    )
    with cluster, Client(cluster), joblib.parallel_config(backend="dask"):
        yield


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


def test_on_dask_a_learner_that_always_kills_its_worker_costs_only_its_own_cell(tmp_path, iris):
    import dask

    def fatal(data):
        os._exit(1)

    with dask.config.set({"distributed.scheduler.allowed-failures": 0}), on_dask(1, tmp_path):
        found = s.compare([fatal, s.MajorityLearner], iris, folds=2, on_error="record")
    assert "worker process died while testing 'fatal'" in found.failures["iris", "fatal"]
    np.testing.assert_array_equal(found.scores, [[np.nan, 0.5]])


def test_learners_of_one_name_are_told_apart_by_their_calls_or_if_those_are_long_by_number(iris):
    short = [s.NaiveLearner(), s.NaiveLearner(m=2)]
    long = [s.BaggedLearner(s.BoostedLearner(s.SmallLearner(x), t=1), t=1) for x in short]
    names = s.cross_validation(short + long, iris, 2).names
    assert names == ["NaiveLearner()", "NaiveLearner(m=2)", "bagged #1", "bagged #2"]
