import numpy as np
import pandas as pd
import pytest

import satsuma as s
from tests.comparison.standings import FOUR, of_scores


def test_too_few_tables_are_called_that():
    text = " ".join(repr(of_scores([[4, 3, 2, 1]] * 6)).split())
    assert "Wilcoxon-Holm: too few tables (6)" in text
    assert "need at least 8" in text
    assert "Holm p" not in text
    assert max(of_scores([[4, 3, 2, 1]] * 8).wilcoxon().values()) < 0.05
    tiny = of_scores([[3, 2, 1]] * 2)
    assert tiny.friedman().p == pytest.approx(1 / 6)
    assert repr(tiny).count("too few") == 3


def test_exports_have_every_table_and_the_screen_the_first_few():
    found = of_scores([[1, 2]] * 40)
    assert "t39" in found.to_markdown()
    assert "t39" not in repr(found)
    assert "mean rank" in repr(found)


def test_a_scores_class_or_average_is_named_for_each_table():
    found = s.compare(s.NaiveLearner, ["titanic", "iris"], s.F1)
    for text in (repr(found), found.to_markdown(), found.to_latex()):
        assert "titanic (yes)" in text
        assert "iris (macro average)" in text
    assert s.compare(s.NaiveLearner, "titanic", s.F1).to_markdown().startswith("| F1 (yes) |")


def test_an_undefined_score_is_not_called_a_failure_and_names_the_way_out():
    given = [s.NaiveLearner, s.MajorityLearner], ["titanic", "voting"], s.Precision, 2
    with pytest.raises(s.UndefinedScore, match='on_error="record"'):
        s.compare(*given)
    printed = repr(s.compare(*given, on_error="record"))
    assert "titanic: Precision is undefined for 'majority'" in printed
    assert "failed" not in printed
    assert "use only" not in printed


@pytest.mark.slow
@pytest.mark.parametrize("tables", [["lenses"], ["lenses", "zoo"]])
def test_every_pairs_p_is_exported_where_the_note_says(tables):
    found = s.compare({f"nb{m}": s.NaiveLearner(m=m) for m in range(6)}, tables, s.CA, folds=3)
    assert "pairs().to_markdown() gives all" in repr(found)
    frame = found.pairs().to_pandas()
    assert len(frame) == 15
    assert "nb4 - nb5" in found.pairs().to_latex()
    if tables[1:]:
        assert frame.loc["nb4 - nb5", "Wilcoxon-Holm p"] == found.wilcoxon()["nb4", "nb5"]
    else:
        assert frame.loc["nb4 - nb5", "p"] == found.t_test(4, 5).p


def test_a_comparison_in_which_everything_failed_still_prints():
    nothing = s.compare(s.MajorityLearner, ["iris", "auto-mpg"], s.MCC, on_error="record")
    assert len(nothing.failures) == 2
    assert "failed" in nothing.to_latex()
    assert "failed" in repr(nothing)


def test_the_bootstrap_stands_in_where_a_fold_has_no_score(iris):
    assert "Bootstrap t-test" in repr(s.compare(FOUR[:2], iris[:53], folds=5))


def stays(class_name):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(60, 3)), columns=["price", "nights", class_name])
    frame.insert(0, "guest_id", np.arange(60) % 20 + 100)
    return frame


def test_the_report_names_each_tables_guessed_class():
    found = s.compare(s.MeanLearner, {"inns": stays("rate"), "flats": stays("rent")}, folds=2)
    assert "inns: The class is 'rate'" in repr(found)
    assert "flats: The class is 'rent'" in repr(found)


def test_the_report_says_that_guessed_groups_were_kept_together():
    assert "groups=False" in repr(s.compare(s.MeanLearner, stays("rate"), folds=2))


def test_a_class_that_was_given_needs_no_note():
    data = s.Table(stays("rate"), target="rate")
    assert "The class is" not in repr(s.compare(s.MeanLearner, data, folds=2))
