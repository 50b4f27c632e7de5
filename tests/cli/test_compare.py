import csv
import shlex

import pytest

import satsuma as s
from satsuma import cli
from tests.cli.printed import scores_in


@pytest.mark.slow
def test_the_main_command_prints_a_line_for_each_learner(run):
    status, out, err = run("promoters")
    rows = [line.split() for line in out.splitlines()[1:]]
    assert (status, err, rows[0]) == (0, "", ["learner", "AUC", "CA"])
    assert [row[:2] for row in rows[1:4]] == [
        ["opt_small", "0.942"],
        ["small", "0.937"],
        ["nbc", "0.933"],
    ]
    assert [row[0] for row in rows[4:]] == ["logreg", "majority"]


def test_default_learners_suit_a_continuous_class(run):
    assert [line.split()[0] for line in run("auto-mpg")[1].splitlines()[2:]] == ["linear", "mean"]


@pytest.mark.slow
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
    assert "CA in 2 × 3-fold" in out
    assert "Mine" in out
    assert "mean rank" in out
    assert run("iris --learners nbc --plot b.SVG")[0] == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert b"<svg" in (tmp_path / "b.SVG").read_bytes()


def test_several_scores_name_their_class_and_an_undefined_one_costs_only_its_cell(run):
    status, out, _ = run("titanic --learners nbc majority --score f1,MCC CA")
    assert status == 0
    assert out.splitlines()[1].split() == ["learner", "F1", "(yes)", "MCC", "CA"]
    assert scores_in(out)["majority"] == ["0.000", "undefined", "0.677"]
    assert run("titanic zoo --learners nbc majority --score CA AUC")[1].count("mean rank") == 2


def test_a_store_is_reused_and_a_column_gives_the_folds(run, heart):
    line = "heart_disease --folds gender --store runs --learners nbc"
    assert "Reused 0 of 1" in run(line)[1]
    out = run(f"{line} majority")[1]
    expected = s.AUC(s.cross_validation(s.NaiveLearner, heart, "gender"))[0]
    assert "Reused 1 of 2" in out
    assert scores_in(out)["nbc"][0] == f"{expected:.3f}"


@pytest.mark.slow
def test_out_writes_every_score(run, tmp_path):
    found = s.compare({"nbc": s.NaiveLearner, "majority": s.MajorityLearner}, ["iris", "zoo"])
    line = "--learners nbc majority --score AUC logloss --out"
    for arguments in (f"iris zoo {line} a.csv", f"iris zoo {line} a.tex", f"iris {line} a.MD"):
        assert run(arguments)[0] == 0
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert [float(row["mean"]) for row in rows[:4]] == found.scores.ravel().tolist()
    assert float(rows[0]["deviation"]) == found.deviations[0, 0]
    assert list(rows[7].values())[:3] == ["zoo", "majority", "logloss"]
    latex = f"{found.to_latex()}\n\n{found.using(s.logloss).to_latex()}\n"
    assert (tmp_path / "a.tex").read_text() == latex
    markdown = (tmp_path / "a.MD").read_text(encoding="utf-8")
    assert "| learner | AUC | logloss |" in markdown
    assert "| majority | 0.500 ± 0.000 |" in markdown


def test_the_scores_never_replace_the_data(run, tmp_path, iris):
    iris.save(tmp_path / "flowers.csv")
    before = (tmp_path / "flowers.csv").read_bytes()
    status, out, err = run(f"flowers.csv --out {shlex.quote(str(tmp_path / 'flowers.csv'))}")
    assert (status, out) == (1, "")
    assert "would replace the data" in err
    assert (tmp_path / "flowers.csv").read_bytes() == before
    (tmp_path / "folder.csv").mkdir()
    assert "is a folder" in run("iris --out folder.csv")[2]


def test_learners_can_be_rerun_and_the_check_skipped(run):
    line = "iris --folds 2 --store runs --learners nbc satsuma:MajorityLearner"
    run(line)
    assert "Reused 2 of 2" in run(f"{line} --no-verify")[1]
    assert "Reused 1 of 2" in run(f"{line} --rerun satsuma:MajorityLearner")[1]
    assert "Reused 0 of 2" in run(f"{line} --rerun nbc,majority")[1]


@pytest.mark.parametrize("flag", ["--out a.md", "--plot a.png"])
def test_a_read_only_output_is_refused_before_any_training(run, tmp_path, flag):
    (path := tmp_path / flag.split()[1]).write_text("precious")
    path.chmod(0o444)
    status, out, err = run(f"iris {flag}")
    assert (status, out, path.read_text()) == (1, "", "precious")
    assert "read-only" in err


def test_the_scores_are_printed_though_the_disk_is_full(run, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    status, out, err = run("iris --learners nbc --out a.md")
    assert status == 1
    assert "nbc" in scores_in(out)
    assert "a.md" in err


def test_the_plot_is_drawn_though_the_table_could_not_be_written(run, monkeypatch, tmp_path):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(cli.compare, "_write_table", full)
    assert run("iris --learners nbc --out a.md --plot a.svg")[0] == 1
    assert (tmp_path / "a.svg").stat().st_size


def test_one_line_names_the_columns_that_were_set_aside(run, iris):
    for name in ("a", "b"):
        iris.to_pandas().to_csv(f"{name}.csv", index_label="id")
    for files in ("a.csv", "a.csv b.csv"):
        lines = run(f"{files} --learners nbc --folds 2")[1].splitlines()
        (line,) = (x for x in lines if "'id'" in x)
        assert "aside" in line
