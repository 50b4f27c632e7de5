import csv
import re
import runpy
import shlex
import sys

import numpy as np
import pandas
import pytest

import satsuma as s
from satsuma import cli
from satsuma.cli import reading
from satsuma.cli.remedies import with_flags


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def command(line):
        try:
            status = cli.main(["compare", *shlex.split(line)])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return command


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


def scores_in(out):
    return {line.split()[0]: line.split()[1:] for line in out.splitlines()[2:]}


def test_a_new_public_learner_is_known_by_its_name(run, monkeypatch):
    class LazyLearner(s.MajorityLearner):
        def __init__(self):
            super().__init__(name="lazy")

    monkeypatch.setitem(s._HOMES, "LazyLearner", __name__)
    monkeypatch.setitem(vars(s), "LazyLearner", LazyLearner)
    assert list(scores_in(run("iris --learners lazy LazyLearner")[1])) == ["lazy", "LazyLearner"]


def test_several_scores_name_their_class_and_an_undefined_one_costs_only_its_cell(run):
    status, out, _ = run("titanic --learners nbc majority --score f1,MCC CA")
    assert status == 0
    assert out.splitlines()[1].split() == ["learner", "F1", "(yes)", "MCC", "CA"]
    assert scores_in(out)["majority"] == ["0.000", "undefined", "0.677"]
    assert run("titanic zoo --learners nbc majority --score CA AUC")[1].count("mean rank") == 2


@pytest.mark.parametrize(("table", "score"), [("wdbc", "AUC"), ("auto-mpg", "R2")])
def test_scikit_learns_models_are_good_whatever_the_units(run, table, score):
    data = s.Table(table)
    for column in (data.domain.continuous_features[1], data.domain.class_var):
        if isinstance(column, s.Continuous):
            data = data.with_column(column.name, data[column] * 1e6)
    data[np.arange(len(data)) % 2 == 0].save("scaled.tab")
    status, out, _ = run(f"scaled.tab --learners tree forest knn svm --score {score} --folds 2")
    found = {name: float(row[0]) for name, row in list(scores_in(out).items())[:4]}
    assert status == 0
    assert found["tree"] > 0.5
    assert min(found[name] for name in ("forest", "knn", "svm")) > (0.97 if score == "AUC" else 0.7)


def test_a_store_is_reused_and_a_column_gives_the_folds(run, heart):
    line = "heart_disease --folds gender --store runs --learners nbc"
    assert "Reused 0 of 1" in run(line)[1]
    out = run(f"{line} majority")[1]
    expected = s.AUC(s.cross_validation(s.NaiveLearner, heart, "gender"))[0]
    assert "Reused 1 of 2" in out
    assert scores_in(out)["nbc"][0] == f"{expected:.3f}"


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


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--types a=discrete 'b=c=string'", {"types": {"a": "discrete", "b=c": "string"}}),
        ("--ignore a,b --ignore '\"c, d\"'", {"ignore": ["a", "b", "c, d"]}),
        ("--metas a --unknown -9 n/a", {"metas": ["a"], "unknown": ["-9", "n/a"]}),
        ("--unknown '\"--\"' --unknown=-x", {"unknown": ["--", "-x"]}),
        ("--header 3 --decimal , --sheet 2024", {"header": 3, "decimal": ",", "sheet": "2024"}),
        (r"--no-header --delimiter '\t'", {"header": False, "delimiter": "\t"}),
        ("--encoding cp1250 --target 'a b'", {"encoding": "cp1250", "target": "a b"}),
        ("--weights w --groups g", {"weights": "w", "groups": "g"}),
    ],
)
def test_flags_and_remedies_both_mean_the_readers_options(run, monkeypatch, iris, flags, options):
    seen = []
    monkeypatch.setattr(reading, "Table", lambda _, **given: seen.append(given) or iris)
    remedy = with_flags(" ".join(f"{name}={value!r}" for name, value in options.items()))
    for typed in (flags, remedy):
        assert run(f"any.csv --learners majority {typed}")[0] == 0
    assert seen == [options, options]


def test_the_remedy_of_a_real_error_can_be_pasted(run, tmp_path):
    ages = ["about 40", *range(20, 60)]
    lines = [f"{age},{'ab'[at % 2]}" for at, age in enumerate(ages)]
    (tmp_path / "trial.csv").write_text("\n".join(["my age,outcome", *lines]))
    status, _, err = run("trial.csv")
    assert status == 1
    assert "types=" not in err
    assert "unknown=" not in err
    remedy = re.search("--unknown '.*?'", err)[0]
    assert run(f"trial.csv --learners nbc {remedy}")[0] == 0


@pytest.mark.filterwarnings("default")
def test_a_warning_is_one_line_that_names_the_flag(run, tmp_path):
    (tmp_path / "old.csv").write_bytes(("town,y\n" + "Málaga,a\nCórdoba,b\n" * 9).encode("cp1252"))
    status, _, err = run("old.csv --learners nbc --folds 2")
    assert status == 0
    assert "--encoding" in err
    assert err.count("\n") == 1


@pytest.mark.parametrize(("sheet", "rows"), [("0", 20), ("1", 10), ("2", 30)])
def test_a_sheet_is_found_by_its_name_and_else_by_its_position(run, iris, sheet, rows):
    with pandas.ExcelWriter("book.xlsx") as book:
        for name, size in (("1", 10), ("0", 20), ("last", 30)):
            iris[:size].to_pandas().to_excel(book, sheet_name=name, index=False)
    assert f"{rows} rows" in run(f"book.xlsx --learners majority --sheet {sheet}")[1]


def test_the_scores_never_replace_the_data(run, tmp_path, iris):
    iris.save(tmp_path / "flowers.csv")
    before = (tmp_path / "flowers.csv").read_bytes()
    status, out, err = run(f"flowers.csv --out {shlex.quote(str(tmp_path / 'flowers.csv'))}")
    assert (status, out) == (1, "")
    assert "would replace the data" in err
    assert (tmp_path / "flowers.csv").read_bytes() == before
    (tmp_path / "folder.csv").mkdir()
    assert "is a folder" in run("iris --out folder.csv")[2]


class Unweighted(s.MajorityLearner):
    takes_weights = False


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("iris auto-mpg", "Compare on them separately"),
        ("iris --folds 151", "Use fewer folds. "),
        ("auto-mpg --folds origin --repeats 2", "Leave out --repeats"),
        ("auto-mpg --groups origin --folds 3 --repeats 2", "Use --repeats 1"),
        ("auto-mpg --folds origin --groups cylinders", "leave out --groups"),
        (f"iris --weights 'sepal width' --learners {__name__}:Unweighted", "leave out --weights"),
        ("iris --counts 'sepal width'", "--counts needs whole"),
        ("iris --counts 'sepal width' --weights 'petal width'", "not both"),
    ],
)
def test_a_remedy_is_one_that_a_shell_can_follow(run, line, remedy):
    status, _, err = run(line)
    assert status == 1
    assert remedy in err


def test_counts_give_the_scores_of_their_rows(run, titanic):
    counts = titanic.to_pandas().value_counts().reset_index(name="n")
    counts.to_csv("counts.csv", index=False)
    out = run("counts.csv --counts n --target survived --learners nbc")[1]
    rows = s.Table("counts.csv", weights="n", target="survived").repeat()
    expected = s.AUC(s.cross_validation(s.NaiveLearner, rows))[0]
    assert "2,201 rows" in out
    assert scores_in(out)["nbc"][0] == f"{expected:.3f}"
    assert expected > 0.7
    assert "Use --counts in place" in run("counts.csv --weights n --target survived")[2]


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


def test_svm_takes_weights_in_regression_whatever_the_classes_unit(run):
    x, found = np.linspace(-1, 1, 60), []
    for unit in (1, 1e6):
        pandas.DataFrame({"x": x, "w": x + 1.5, "y": unit * x**2}).to_csv("a.csv", index=False)
        found.append(scores_in(run("a.csv --weights w --learners svm --score R2 --folds 3")[1]))
    assert found[0] == found[1]
    assert float(found[0]["svm"][0]) > 0.9


@pytest.mark.parametrize("name", ["n_jobs", "n_jobs=2", "ignore=['a']", "repeat needs"])
def test_a_columns_name_is_never_rewritten(run, tmp_path, name):
    rows = "".join(f"{at},{'ab'[at % 2]}\n" for at in range(5, 30))
    (tmp_path / "runs.csv").write_text(f"{name},y\n{rows}many,a\n")
    status, _, err = run("runs.csv")
    assert status == 1
    assert f"column {name!r}" in err
    assert "--unknown many" in err


def test_one_line_names_the_columns_that_were_set_aside(run, iris):
    for name in ("a", "b"):
        iris.to_pandas().to_csv(f"{name}.csv", index_label="id")
    for files in ("a.csv", "a.csv b.csv"):
        lines = run(f"{files} --learners nbc --folds 2")[1].splitlines()
        (line,) = (x for x in lines if "'id'" in x)
        assert "aside" in line


def test_a_tree_and_neighbours_need_no_scikit_learn(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert list(scores_in(run("iris --learners tree knn --folds 2")[1])) == ["tree", "knn"]
