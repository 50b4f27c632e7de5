import numpy as np
import pytest

import satsuma as s
from tests.comparison.standings import fragile, of_scores


def test_names_are_escaped_in_exports(iris):
    found = s.compare({"a_b|$&\\<i>": s.NaiveLearner}, {"[50%]\n#": iris}, folds=2)
    assert r"a\_b\|\$&amp;\\&lt;i&gt;" in found.to_markdown()
    assert found.to_markdown().count("\n") == 4
    assert r"a\_b\textbar{}\$\&\textbackslash{}\textless{}i" in found.to_latex()
    assert r"{[}50\%{]} \#" in found.to_latex()
    assert "mean rank" in repr(found)


def test_the_papers_table_has_means_deviations_the_best_in_bold_and_ranks(iris):
    found = s.compare([s.MajorityLearner, s.NaiveLearner], iris, s.Brier_score)
    folds = s.Brier_score.per_fold(found.results["iris"])[1]
    best = f"{np.mean(folds):.2f} $\\pm$ {np.std(folds, ddof=1):.2f}"
    assert found.to_latex(digits=2).splitlines()[2:7] == [
        r"Brier\_score & majority & naive \\",
        r"\midrule",
        rf"iris & 0.67 $\pm$ 0.00 & \textbf{{{best}}} \\",
        r"\midrule",
        r"mean rank & 2.00 & \textbf{1.00} \\",
    ]


def test_tiny_scores_are_not_shown_as_zero():
    assert "| t0 | **1e-06** | 2e-06 |" in of_scores([[1e-6, 2e-6]], s.MSE).to_markdown()


def test_equal_best_scores_are_both_bold():
    assert "| t0 | **0.500** | **0.500** |" in of_scores([[0.5, 0.5]]).to_markdown()


def test_a_score_without_one_in_each_of_several_folds_has_no_deviation(iris):
    assert "±" not in s.compare(s.NaiveLearner, iris[::10], s.CA, 15).to_markdown()
    assert "±" not in s.compare(s.NaiveLearner, iris[:53], folds=5).to_markdown()


def test_an_infinite_loss_is_never_the_best(iris):
    def stubborn(data):
        return s.MajorityLearner(data[:1])

    found = s.compare([stubborn, s.MajorityLearner], iris, s.logloss, folds=2)
    assert "| ∞ | **1.099 ± 0.000** |" in found.to_markdown()
    assert r"iris & $\infty$ \\" in s.compare([stubborn], iris, s.logloss, folds=2).to_latex()


@pytest.mark.parametrize("score", [s.CA, s.Brier_score])
def test_a_control_marks_the_cells_that_differ_from_it_and_counts_them(score):
    learners = {"twin": s.SmallLearner(m=1), "one": s.SmallLearner(m=1), "most": s.MajorityLearner}
    found = s.compare(learners, ["iris", "voting"], score, folds=5)
    table, note = found.to_markdown(control="one").split("\n\n")
    rows = [[cell.strip(" *") for cell in line.split("|")[1:-1]] for line in table.splitlines()]
    assert [[cell[-1] == "▼" for cell in row[1:]] for row in rows[2:4]] == [[0, 0, 1]] * 2
    assert rows[-1] == ["better/same/worse than one", "0/2/0", "", "0/0/2"]
    assert found.t_test(table="iris").method in note
    assert "0.05" in note
    latex = found.to_latex(control=2)
    assert latex.count("triangleup") == 5
    assert "2/0/0 & 2/0/0" in latex
    assert "▲" not in found.to_markdown()
    with pytest.raises(ValueError, match="Did you mean 'one'"):
        found.to_latex(control="onee")


def test_a_cell_that_cannot_be_tested_is_not_counted_as_the_same():
    found = s.compare([s.MajorityLearner, fragile], ["iris", "zoo"], folds=5, on_error="record")
    markdown = found.to_markdown(control="majority")
    assert "failed ?" in markdown
    assert "| 1/0/0 |" in markdown
    assert "? not tested" in markdown
