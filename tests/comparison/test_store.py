import importlib
import json
import os
import shutil
import signal
import subprocess
import sys

import joblib
import numpy as np
import pytest
from sklearn.utils import shuffle

import satsuma as s
from satsuma.comparison.store import read_entry
from satsuma.evaluation import Job, make_splits
from satsuma.protocol import report_unseen
from tests.tables import ROOT

TWO = [s.NaiveLearner(), s.MajorityLearner()]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stored(learners, tables, **options):
    return s.compare(learners, tables, **{"folds": 3, "store": "runs"} | options)


def printed(found):
    return " ".join(repr(found).split())


def by_margins(data):
    class Model(s.Classifier):
        def _predict(self, rows):
            return s.Prediction(margins=rows.X[:, :3], values=rows.X[:, 0] > 6)

    return Model()


@pytest.mark.parametrize(
    ("learner", "table", "folds"),
    [
        (s.NaiveLearner, "voting", 3),
        (s.NaiveLearner, "lenses", 24),
        (s.MajorityLearner, "zoo", 3),
        (by_margins, "iris", 3),
        (s.LinearRegressionLearner, "auto-mpg", 3),
    ],
)
def test_what_is_reused_is_what_was_computed(learner, table, folds):
    score = s.MAE if table == "auto-mpg" else s.CA
    first, again = (stored(learner, table, folds=folds, score=score) for _ in range(2))
    assert (first.reused, again.reused) == (0, 1)
    assert "Reused 1 of 1 result from the store runs." in repr(again)
    np.testing.assert_equal(
        *([x.given() for x in found.results[table]._predictions[0]] for found in (first, again))
    )
    assert repr(first.results[table]) == repr(again.results[table])
    assert first.training_seconds == again.training_seconds
    assert first.prediction_seconds == again.prediction_seconds


class Wary(s.Classifier):
    def _predict(self, rows):
        report_unseen("weight", len(rows), "capped")
        report_unseen(("start", "end"), 1, "ignored")
        return np.zeros(len(rows))


def test_a_reused_result_has_its_note_on_numbers_that_are_far_out(mpg):
    first, again = (stored(lambda data: Wary(), mpg) for _ in range(2))
    assert again.reused == 1
    assert repr(first.results["auto-mpg"]) == repr(again.results["auto-mpg"])
    assert "capped" in repr(again)


def test_only_what_is_new_is_computed(iris):
    stored(TWO, iris)
    more = {"renamed": TWO[1], "new": s.NaiveLearner(m=2), "naive": TWO[0]}
    found = stored(more, ["zoo", iris], score=s.CA)
    assert found.reused == 2
    assert found.scores.tolist() == s.compare(more, ["zoo", iris], s.CA, 3).scores.tolist()


def test_other_data_or_splits_are_never_taken_for_the_same(iris):
    rows = np.arange(150)
    dated = iris.with_column("day", rows % 5)
    for data, options in [
        (iris, {}),
        (iris, {"seed": 1}),
        (iris, {"folds": 4}),
        (iris, {"repeats": 2}),
        (iris, {"folds": [(rows[::2], rows[1::2])]}),
        (iris, {"folds": [(rows[::4], rows[1::2])]}),
        (iris.with_weights(1 + rows % 2), {}),
        (iris.with_groups(rows // 2), {}),
        (iris.with_column("petal width", iris["petal width"] * 2), {}),
        (dated, {"folds": rows % 5}),
        (dated, {"folds": "day"}),
    ]:
        assert stored(TWO[0], data, **options).reused == 0


@pytest.mark.slow
def test_a_damaged_entry_is_computed_again(tmp_path, iris):
    expected = stored(TWO, iris).scores.tolist()
    path, other = (tmp_path / "runs").iterdir()
    whole = path.read_bytes()
    places = range(0, len(whole), len(whole) // 12)
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in places]
    newer = whole.replace(b"store 2", b"store 3")
    for damaged in (b"", whole[:-8], other.read_bytes(), newer, *flipped):
        path.write_bytes(damaged)
        found = stored(TWO, iris)
        assert found.reused == 1
        assert found.scores.tolist() == expected
    assert stored(TWO, iris).reused == 2


def test_a_failure_is_not_kept(tmp_path, iris):
    assert stored(s.MeanLearner, iris, on_error="record").failures
    assert not list((tmp_path / "runs").iterdir())


def test_a_learner_that_cannot_be_seen_through_runs_every_time(iris):
    learners = {"hidden": lambda data: eval("s.NaiveLearner")(data), "plain": TWO[0]}
    for reused in (0, 1):
        with pytest.warns(UserWarning, match="'hidden' is not stored.*it uses eval"):
            found = stored(learners, iris)
        assert found.reused == reused
        assert "'hidden': not stored" in printed(found)


def test_a_learner_that_draws_through_a_library_is_reused_only_after_the_same_seed(iris):
    def shuffled(data):
        return s.NaiveLearner(data[shuffle(np.arange(len(data)))[:50]])

    for seed, reused in ((1, 0), (2, 1), (2, 2)):
        np.random.seed(seed)  # noqa: NPY002
        found = stored([shuffled, TWO[0]], iris)
        assert found.reused == reused


def test_a_file_is_no_store(tmp_path, iris):
    (tmp_path / "runs").touch()
    with pytest.raises(NotADirectoryError, match="is a file"):
        stored(TWO, iris)


def test_an_entry_of_format_2_gives_the_predictions_that_were_stored():
    folder = ROOT / "tests" / "stored" / "store-2"
    expected = json.loads((folder / "expected.json").read_text())
    (path,) = folder.glob("*.run")
    read_entry(path, job := Job("naive", TWO[0], make_splits(s.Table("lenses"), 3)))
    results = job.results()
    np.testing.assert_allclose(results.probabilities[0], expected["probabilities"], rtol=1e-12)
    assert results.training_seconds == pytest.approx(expected["training_seconds"], rel=1e-12)


def test_an_entry_of_format_1_is_neither_used_nor_touched(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "stored" / "store-1", tmp_path / "runs")
    (path,) = folder.glob("*.run")
    before = path.read_bytes()
    for options in ({}, {"rerun": True}):
        assert stored(s.NaiveLearner, "lenses", **options).reused == 0
    assert path.read_bytes() == before
    assert len(list(folder.glob("*.run"))) == 2


def outside(data):
    """Its m on lenses, or on other tables, comes from where no key looks."""
    m = os.environ["LENSES" if data.name == "lenses" else "OTHERS"]
    return s.NaiveLearner(data, m=float(m))


@pytest.fixture
def settings(monkeypatch):
    for name in ("LENSES", "OTHERS"):
        monkeypatch.setenv(name, "1")
    return monkeypatch


@pytest.mark.slow
@pytest.mark.parametrize(("backend", "n_jobs"), [("loky", 1), ("threading", 2), ("loky", 2)])
def test_one_fold_that_differs_costs_that_learner_all_tables(settings, backend, n_jobs):
    given = [outside, TWO[0]], ["zoo", "lenses"]
    with joblib.parallel_config(backend):
        stored(*given, score=s.Brier_score, n_jobs=n_jobs)
        settings.setenv("LENSES", "1.0001")
        found = stored(*given, score=s.Brier_score, n_jobs=n_jobs)
    assert found.scores.tolist() == s.compare(*given, s.Brier_score, 3).scores.tolist()
    line = "2 of 4 results from the store runs. Computed 2 of 'outside': a stored fold of 'lenses'"
    assert line in printed(found)
    assert stored(*given).reused == 4


def test_a_run_that_is_cut_short_leaves_no_refuted_entry(settings):
    stored(outside, ["lenses", "zoo"])
    settings.setenv("LENSES", "2")
    settings.delenv("OTHERS")
    with pytest.raises(KeyError):
        stored(outside, ["lenses", "zoo"])
    settings.setenv("OTHERS", "1")
    assert stored(outside, ["lenses", "zoo"], verify=False).reused == 1


def test_a_check_that_fails_reuses_nothing_and_keeps_the_entry(settings):
    stored(outside, "zoo")
    settings.delenv("OTHERS")
    found = stored(outside, "zoo", on_error="record")
    assert found.reused == 0
    assert "KeyError" in found.failures["zoo", "outside"]
    settings.setenv("OTHERS", "1")
    assert stored(outside, "zoo").reused == 1


def test_the_check_takes_one_fit_unless_it_is_skipped_and_rerun_takes_all(capsys):
    def loud(data):
        print("fit")
        return s.NaiveLearner(data)

    for options, fits, reused in [
        ({}, 6, 0),
        ({}, 2, 4),
        ({"verify": False}, 0, 4),
        ({"rerun": ["loud"]}, 6, 2),
        ({"rerun": "naive", "verify": False}, 0, 2),
        ({"rerun": True}, 6, 0),
    ]:
        found = stored([loud, TWO[0]], ["iris", "zoo"], **options)
        assert (capsys.readouterr().out.count("fit"), found.reused) == (fits, reused)
        assert ("asked for by rerun" in printed(found)) == ("rerun" in options)


def test_a_mistyped_name_to_rerun_is_refused():
    with pytest.raises(ValueError, match="Did you mean 'loud'"):
        stored({"loud": TWO[0]}, "iris", rerun=["lout"])


def test_learners_that_differ_only_in_name_have_an_entry_each(zoo):
    class ByName(s.Learner):
        def __init__(self, name):
            self.name = name

        def _fit(self, data):
            return s.NaiveLearner(data, m=len(self.name))

    learners = [ByName("a"), ByName("abcdef")]
    first, again = (stored(learners, zoo, score=s.Brier_score, verify=False) for _ in range(2))
    assert again.reused == 2
    assert again.scores.tolist() == first.scores.tolist()


def test_a_pair_counts_by_both_of_its_tables(iris):
    train, test = iris[::2], iris[1::2]
    pairs = [(train, test), (train[1:], test), (train, test[1:]), (train, test)]
    assert [stored(TWO[0], [pair], verify=False).reused for pair in pairs] == [0, 0, 0, 1]


def test_a_store_that_cannot_be_written_is_refused_before_any_training(monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(PermissionError, match="runs.*read-only"):
        stored(lambda data: 1 / 0, "iris")


def test_a_store_that_fills_up_warns_and_the_results_come_back(iris, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.warns(UserWarning, match="not being kept in the store runs: No space"):
        found = stored(TWO, iris)
    assert found.scores.tolist() == s.compare(TWO, iris, folds=3).scores.tolist()
    assert not os.listdir("runs")


SCRIPT = """
import os, sys, time, satsuma as s
def waits(data):
    if data.name == "zoo" and "WAIT" in os.environ:
        print("waiting", flush=True)
        time.sleep(60)
    return s.NaiveLearner(data[{start}:])
found = s.compare([s.MajorityLearner, waits], ["iris", "zoo"], folds=3, store="runs")
print(found.reused, found.scores.tolist())
"""


def start(first_row=0, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", SCRIPT.format(start=first_row)],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="it sends signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_script_that_was_stopped_goes_on_from_there_unless_it_was_edited(how):
    with start(WAIT="1", PYTHONHASHSEED="1") as stopped:
        assert stopped.stdout.readline() == "waiting\n"
        stopped.send_signal(getattr(signal, how))
    expected = s.compare(TWO[::-1], ["iris", "zoo"], folds=3).scores.tolist()
    assert start(PYTHONHASHSEED="2").communicate()[0] == f"3 {expected}\n"
    assert start(first_row=1).communicate()[0].startswith("2 ")


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="it sets a signal's handler")
def test_two_runs_share_a_folder(tmp_path):
    printed = [run.communicate()[0] for run in (start(), start())]
    assert printed[0][1:] == printed[1][1:] != ""
    assert [path.suffix for path in (tmp_path / "runs").iterdir()] == [".run"] * 4


@pytest.mark.slow
def test_a_worker_that_dies_costs_only_its_cell(iris):
    learners = {"before": TWO[0], "fatal": lambda data: os._exit(1), "after": TWO[1]}
    found = stored(learners, iris, n_jobs=2, on_error="record")
    assert list(found.failures) == [("iris", "fatal")]
    assert "died" in repr(found)
    assert stored(TWO, iris).reused == 2


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    """Writes and imports a module, which workers could import too."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(text):
        (tmp_path / "own_module.py").write_text(f"import satsuma, functools, threading\n{text}")
        return importlib.import_module("own_module")

    yield write
    del sys.modules["own_module"]


@pytest.mark.slow
def test_workers_run_the_code_that_was_fingerprinted_and_not_the_file(own_module, iris):
    module = own_module("M = 1\ndef small(data): return satsuma.SmallLearner(data, m=M)")
    for module.M in (1, 4):
        expected = s.compare(s.SmallLearner(m=module.M), iris, folds=3).scores
        assert stored(module.small, iris, n_jobs=2).scores == expected
        assert stored(module.small, iris).reused == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "@functools.cache\ndef helper(): ...",
        "def helper(): import own_module",
        "LOCK = threading.Lock()\ndef helper(): LOCK",
    ],
)
def test_code_that_workers_must_import_is_stored_too(own_module, iris, text):
    module = own_module(f"{text}\ndef mine(data):\n helper()\n return satsuma.NaiveLearner(data)")
    assert [stored(module.mine, iris, n_jobs=n_jobs).reused for n_jobs in (2, 1)] == [0, 1]


@pytest.mark.slow
def test_dask_fills_the_same_store(iris):
    from distributed import Client

    client = Client(
        n_workers=2, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    )
    with client, joblib.parallel_config(backend="dask"):
        first = stored(TWO, iris)
    again = stored(TWO, iris)
    assert again.reused == 2
    assert first.scores.tolist() == s.compare(TWO, iris, folds=3).scores.tolist()


def test_the_multiprocessing_backend_is_refused(iris):
    with joblib.parallel_config("multiprocessing"), pytest.raises(ValueError, match="loky"):
        stored(TWO, iris, n_jobs=2)
