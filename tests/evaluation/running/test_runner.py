# ruff: noqa: NPY002
import contextlib
import importlib
import io
import itertools
import os
import pickle
import random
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
from satsuma.evaluation.running import progress_bar
from satsuma.evaluation.running.pickling import Raised
from satsuma.evaluation.running.workers import Workers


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
def test_results_are_timed_and_survive_pickling(iris, folds):
    found = s.cross_validation([s.NaiveLearner, s.MajorityLearner], iris, folds)
    assert len(found.training_seconds) == 2 and min(found.training_seconds) > 0
    assert repr(found) == repr(pickle.loads(pickle.dumps(found)))


def drawing(data):
    return s.NaiveLearner(data, m=np.random.rand() + random.random())


def seed(number):
    np.random.seed(number)
    random.seed(number)


def test_a_learner_that_draws_gets_a_seed_for_each_fold_on_any_processes(zoo):
    def two_calls(number, n_jobs):
        seed(number)
        calls = [s.cross_validation([drawing] * 2, zoo, 3, n_jobs=n_jobs) for _ in range(2)]
        return [s.Brier_score(x) for x in calls], np.random.rand(), random.random()

    (first, second), *_ = serial = two_calls(0, 1)
    assert two_calls(0, 2) == serial != two_calls(1, 1)
    assert first[0] == first[1] != second[0]
    seed(0)
    assert s.compare(drawing, ["lenses", zoo], s.Brier_score, 3).scores[1, 0] == first[0]
    seed(0)
    assert s.Brier_score(s.learning_curve(drawing, zoo, [0.5, 1], 3)[1]) == first[:1]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_no_two_fits_draw_alike_even_on_threads_or_inside_a_learner(iris, n_jobs):
    draws = []

    def noting(data):
        draws.extend([np.random.rand(), random.random()])
        return s.MajorityLearner(data)

    def outer(data):
        s.cross_validation(noting, data, 2)
        return noting(data)

    with joblib.parallel_config("threading"):
        for _ in range(2):
            s.cross_validation(outer, iris, 3, n_jobs=n_jobs)
    assert len(set(draws)) == len(draws) == 36


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_learners_that_draw_nothing_leave_the_generators_as_they_were(iris, n_jobs):
    seed(5)
    expected = np.random.rand(), random.random()
    seed(5)
    with joblib.parallel_config("threading"):
        s.cross_validation(s.NaiveLearner, iris, n_jobs=n_jobs)
    assert (np.random.rand(), random.random()) == expected


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_workers_have_the_callers_configuration_of_scikit_learn(iris, backend):
    import sklearn

    def learner(data):
        assert sklearn.get_config()["transform_output"] == "pandas"
        return s.MajorityLearner(data)

    with sklearn.config_context(transform_output="pandas"), joblib.parallel_config(backend):
        assert s.CA(s.cross_validation(learner, iris, 2, n_jobs=2)) == [1 / 3]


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


class TooFew(ValueError):
    def __init__(self, needed, found):
        super().__init__(f"needs {needed} rows, found {found}")
        self.needed, self.lock = needed, threading.Lock()


class Made(OSError):
    def __new__(cls, first, second):
        return super().__new__(cls)

    def __init__(self, first, second):
        super().__init__(first + second)


def test_the_members_of_a_group_of_errors_travel_as_themselves():
    arrived = pickle.loads(pickle.dumps(Raised(ExceptionGroup("all", [TooFew(5, 2)]))))
    assert arrived.message == "all" and arrived.exceptions[0].needed == 5


def test_an_error_whose_class_only_the_worker_has_arrives_as_its_text(monkeypatch):
    packed = pickle.dumps(Raised(TooFew(5, 2)))
    monkeypatch.setitem(sys.modules, __name__, None)
    assert "TooFew: needs 5 rows" in str(pickle.loads(packed))


@pytest.mark.parametrize(
    "error",
    [
        TooFew(5, 2),
        Made("a", "b"),
        FileNotFoundError(2, "No", "m.txt"),
        KeyError("a"),
        np.exceptions.AxisError(2, 1),
    ],
)
def test_an_error_travels_as_itself(error):
    arrived = pickle.loads(pickle.dumps(Raised(error)))
    assert (type(arrived), str(arrived), arrived.args) == (type(error), str(error), error.args)


def test_a_failing_shortcut_of_leave_one_out_costs_only_its_cell(iris):
    class Broken(s.MajorityLearner):
        def _leave_one_out(self, data):
            raise TooFew(500, len(data))

    found = s.compare([Broken(name="broken"), s.NaiveLearner], iris, s.CA, 150, on_error="record")
    assert "needs 500" in found.failures["iris", "broken"] and found.scores[0, 1] > 0.9


def test_a_learners_own_exception_is_no_dead_worker(iris):
    def learner(data):
        raise TooFew(500, len(data))

    with pytest.raises(TooFew, match=r"^needs 500 rows, found 75 \(learner") as caught:
        s.cross_validation(learner, iris, 2, n_jobs=2)
    assert caught.value.needed == 500 and "in learner" in str(caught.value.__cause__)


def test_a_learner_that_cannot_travel_costs_only_its_own_cells(iris):
    lock = threading.Lock()
    learners = {"locked": lambda data: lock and s.NaiveLearner(data), "free": s.MajorityLearner}
    found = s.compare(learners, [iris, "zoo"], folds=2, n_jobs=2, on_error="record")
    assert list(found.failures) == [("iris", "locked"), ("zoo", "locked")]
    assert "pickle" in found.failures["zoo", "locked"] and found.scores[0, 1] == 0.5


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


def test_on_dask_draws_and_errors_are_those_of_one_job(tmp_path, zoo):
    def failing(data):
        raise TooFew(500, len(data))

    def late(data):
        time.sleep(0.6)  # in which a worker sends its heartbeat
        return drawing(data)

    def scores():
        seed(3)
        return s.compare([late, s.NaiveLearner], [zoo, "lenses"], s.Brier_score, 2).scores

    expected = scores()
    with on_dask(2, tmp_path):
        np.testing.assert_array_equal(scores(), expected)
        with pytest.raises(TooFew, match="needs 500 rows"):
            s.cross_validation(failing, zoo)
