import runpy
import sys

import pytest

from satsuma import cli


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def command(line):
        try:
            status = cli.main(["compare", *line.split()])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return command


def test_the_main_command_prints_a_line_for_each_learner(run):
    status, out, err = run("promoters")
    rows = [line.split() for line in out.splitlines()[1:]]
    assert (status, err, rows[0]) == (0, "", ["learner", "AUC", "CA"])
    assert [row[:2] for row in rows[1:]] == [
        ["opt_small", "0.942"],
        ["small", "0.937"],
        ["nbc", "0.933"],
    ]


def test_default_learners_suit_a_continuous_class(run):
    assert [line.split()[0] for line in run("auto-mpg")[1].splitlines()[2:]] == ["linear", "mean"]


def test_own_learners_files_and_options(run, tmp_path, iris):
    iris.save(tmp_path / "flowers.csv")
    (tmp_path / "my_own.py").write_text(
        "import satsuma\nclass Mine(satsuma.Learner):\n def _fit(self, d): return "
        "satsuma.MajorityLearner(d)"
    )
    status, out, _ = run(
        "flowers.csv zoo --learners nbc,my_own:Mine NaiveLearner --score ca --folds "
        "3 --repeats 2 --seed 1 --plot a.png"
    )
    assert status == 0
    assert "CA in 2 × 3-fold" in out and "Mine" in out and "mean rank" in out
    assert run("iris --learners nbc --plot b.SVG")[0] == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert b"<svg" in (tmp_path / "b.SVG").read_bytes()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("promotors", "Did you mean 'promoters'"),
        ("iris --target irs", "Did you mean 'iris'"),
        ("iris --learners logred", "Did you mean 'logreg'"),
        ("iris --learners nowhere:Mine", "No module named"),
        ("iris --learners satsuma:NaiveLerner", "no learner in satsuma"),
        ("iris --learners math:pi", "Expected a learner"),
        ("iris --learners linear", "table 'iris'"),
        ("iris --score AUK", "Did you mean 'AUC'"),
        ("iris --score RMSE", "score for regression"),
        ("iris --folds 1", "at least 2"),
        ("iris --folds many", "invalid int"),
        ("iris --jobs 0", "n_jobs"),
        ("iris --plot a.doc", "plot format"),
        ("iris --plot nowhere/a.png", "folder does not exist"),
        ("", "required"),
    ],
)
def test_a_mistake_gives_one_line_and_a_failing_status(run, line, message):
    status, _, err = run(line)
    assert status != 0 and message in err and err.count("\n") == 1


def test_an_interrupt_ends_quietly(run, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(cli, "compare", interrupted)
    assert run("iris") == (130, "", "")


def test_the_package_runs_as_a_module(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["satsuma", "compare", "lenses", "--learners", "nbc"])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_module("satsuma", run_name="__main__")
    assert "nbc" in capsys.readouterr().out
