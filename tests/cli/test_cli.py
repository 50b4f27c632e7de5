import runpy
import sys

import pytest

from satsuma import cli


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
        ("iris --folds many", "no column 'many'"),
        ("iris --jobs 0", "--jobs must be"),
        ("iris --out a.doc", "table format"),
        ("iris --out nowhere/a.csv", "folder does not exist"),
        ("iris --types iris", "COLUMN=TYPE"),
        ("iris --unknown 9,99", "one number or two"),
        ("iris --plot a.doc", "plot format"),
        ("iris --plot nowhere/a.png", "folder does not exist"),
        ("", "required"),
    ],
)
def test_a_mistake_gives_one_line_and_a_failing_status(run, line, message):
    status, _, err = run(line)
    assert status != 0
    assert message in err
    assert err.count("\n") == 1


def test_an_interrupt_ends_quietly(run, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(cli.compare, "compare", interrupted)
    assert run("iris") == (130, "", "")


def test_the_package_runs_as_a_module(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["satsuma", "compare", "lenses", "--learners", "nbc"])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_module("satsuma", run_name="__main__")
    assert "nbc" in capsys.readouterr().out


@pytest.mark.filterwarnings("default")
def test_a_warning_is_one_line_that_names_the_flag(run, tmp_path):
    (tmp_path / "old.csv").write_bytes(("town,y\n" + "Málaga,a\nCórdoba,b\n" * 9).encode("cp1252"))
    status, _, err = run("old.csv --learners nbc --folds 2")
    assert status == 0
    assert "--encoding" in err
    assert err.count("\n") == 1
