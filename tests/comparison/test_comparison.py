import time
from itertools import product

import baycomp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import satsuma as s
from satsuma.comparison import significance
from satsuma.evaluation.splitting.forward import ForwardFolds

FOUR = [s.NaiveLearner(), s.SmallLearner(m=1), s.SmallLearner(m=2, name="two"), s.MajorityLearner()]


def of_scores(scores, score=s.CA):
    tables, learners = np.shape(scores)
    names = list("abcdefghijklmno"[:learners]), [f"t{at}" for at in range(tables)]
    return s.Comparison(*names, score, np.array(scores, float), {}, {}, "folds")


def test_scores_ranks_and_wins(iris):
    found = s.compare(FOUR, [iris, "zoo", iris.to_pandas()], s.Brier_score, folds=3, seed=4)
    assert found.tables == ["iris", "zoo", "table"]
    assert found.scores[0].tolist() == s.Brier_score(s.cross_validation(FOUR, iris, 3, 4))
    np.testing.assert_allclose(found.ranks, stats.rankdata(found.scores, axis=1).mean(axis=0))
    assert found.wins("naive", "majority") == (3, 0, 0) and "0/0/9" in repr(found)
    assert found.to_pandas().loc["zoo", "two"] == found.scores[1, 2]
    assert of_scores([[0.1 + 0.2, 0.3]]).ranks.tolist() == [1.5, 1.5]


@pytest.mark.parametrize("repeats", [1, 3])
def test_tests_on_one_table_agree_with_baycomp(heart, repeats):
    found = s.compare([s.NaiveLearner, s.SmallLearner], heart, s.CA, repeats=repeats)
    a, b = map(np.array, s.CA.per_fold(found.results["heart_disease"]))
    bayesian, test = found.bayesian_test(), found.t_test("naive", "small")
    assert (bayesian.better, bayesian.equivalent, bayesian.worse) == pytest.approx(
        baycomp.two_on_single(a, b, 0.01, repeats)
    )
    assert test.p == pytest.approx(2 * min(baycomp.two_on_single(a, b, 0, repeats)))
    posterior = baycomp.CorrelatedTTest(b, a, runs=repeats)
    assert test.interval == pytest.approx(
        stats.t.interval(0.95, posterior.df, posterior.mean, posterior.var**0.5)
    )
    assert "equivalent" in repr(found) and "equivalent" in repr(bayesian)


def test_better_respects_the_direction_of_the_score(mpg):
    found = s.compare([s.LinearRegressionLearner, s.MeanLearner, s.MeanLearner], mpg, s.RMSE)
    assert found.ranks.tolist() == [1, 2.5, 2.5] and found.t_test().difference < 0
    assert found.bayesian_test(rope=0.5).better > 0.99
    assert (found.t_test(1, 2).p, found.bayesian_test(1, 2).equivalent) == (1, 1)


def test_tests_on_many_tables_follow_their_formulas():
    scores = np.random.default_rng(0).normal(size=(14, 4)) + np.arange(4) / 2
    found = of_scores(scores)
    chi2 = 12 * 14 / 20 * ((found.ranks**2).sum() - 25)
    f = 13 * chi2 / (42 - chi2)
    test = found.friedman()
    assert (test.chi2, test.f, test.p) == pytest.approx((chi2, f, stats.f.sf(f, 3, 39)))
    assert round(found.critical_difference(), 2) == 1.25
    assert found.wilcoxon()["a", "d"] == pytest.approx(
        6 * stats.wilcoxon(scores[:, 0], scores[:, 3]).pvalue
    )
    assert significance.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert "Wilcoxon-Holm p" in repr(found)


def test_too_few_tables_are_called_that():
    text = " ".join(repr(of_scores([[4, 3, 2, 1]] * 6)).split())
    assert (
        "Wilcoxon-Holm: too few tables (6)" in text
        and "need at least 8" in text
        and "Holm p" not in text
    )
    assert max(of_scores([[4, 3, 2, 1]] * 8).wilcoxon().values()) < 0.05
    tiny = of_scores([[3, 2, 1]] * 2)
    assert tiny.friedman().p == pytest.approx(1 / 6) and repr(tiny).count("too few") == 3
    assert of_scores([[1, 1, 1]] * 3).friedman().p == 1
    assert of_scores([[np.inf, np.inf], [np.inf, 1]], s.logloss).wilcoxon() == {("a", "b"): 1}


def test_names_are_escaped_in_exports(iris):
    found = s.compare({"a_b|$&\\<i>": s.NaiveLearner}, {"[50%]\n#": iris}, folds=2)
    assert (
        r"a\_b\|\$&amp;\\&lt;i&gt;" in found.to_markdown() and found.to_markdown().count("\n") == 4
    )
    assert r"a\_b\textbar{}\$\&\textbackslash{}\textless{}i" in found.to_latex()
    assert r"{[}50\%{]} \#" in found.to_latex() and "mean rank" in repr(found)


def fragile(data):
    if data.name == "zoo":
        raise RuntimeError("too many legs")
    return s.NaiveLearner(data)


def test_a_failure_names_the_learner_the_table_and_the_fold():
    with pytest.raises(RuntimeError, match=r"learner 'fragile', fold 0.*table 'zoo'"):
        s.compare([s.MajorityLearner, fragile], ["iris", "zoo"])


def test_recorded_failures_are_shown_and_kept_out_of_the_statistics():
    learners = [s.MajorityLearner, fragile, s.MeanLearner]
    found = s.compare(learners, ["iris", "zoo", "lenses"], folds=3, on_error="record")
    assert np.isnan(found.scores).sum() == len(found.failures) == 4
    np.testing.assert_equal(found.ranks, [2, 1, np.nan])
    assert "fragile failed on zoo: RuntimeError: too many legs" in repr(
        found
    ) and "only the 2 tables" in repr(found)
    with pytest.raises(s.UndefinedScore, match="failed on 'zoo'"):
        found.t_test(table="zoo")
    nothing = s.compare(s.MajorityLearner, ["iris", "auto-mpg"], s.MCC, on_error="record")
    assert (
        len(nothing.failures) == 2 and "failed" in nothing.to_latex() and "failed" in repr(nothing)
    )


def test_a_test_that_cannot_be_made_says_why(iris):
    sparse = s.compare(FOUR[:2], iris[:53], folds=5)
    assert "Bootstrap t-test" in repr(sparse)
    for mistake, message in (
        (lambda: of_scores([[1, 2]] * 2).t_test(), "for one table"),
        (lambda: of_scores([[1, 2]] * 2).friedman(), "at least 3"),
        (lambda: of_scores([[1]] * 2).critical_difference(), "at least 2"),
        (lambda: of_scores([[1, 2]] * 2).critical_difference(5), "between 0 and 1"),
        (lambda: s.compare(FOUR[:2], iris[::10], s.CA, 15).t_test(), "does not apply"),
        (lambda: s.compare(FOUR, []), "no tables"),
        (lambda: s.compare(FOUR, iris, s.MCC), "undefined for 'majority'.*table 'iris'"),
    ):
        with pytest.raises(ValueError, match=message):
            mistake()


def test_another_score_needs_no_training_and_equals_a_new_run():
    fits = []

    def counted(data):
        fits.append(data.name)
        return s.NaiveLearner(data)

    learners, tables = [counted, s.MajorityLearner], ["iris", "voting"]
    other = s.compare(learners, tables, folds=3).using(s.Brier_score)
    assert len(fits) == 6 and "Brier_score in 3-fold cross-validation; lower" in repr(other)
    assert other.scores.tolist() == s.compare(learners, tables, s.Brier_score, 3).scores.tolist()
    with pytest.raises(s.UndefinedScore, match="MCC is undefined for 'majority'.*table"):
        other.using(s.MCC)


def test_an_undefined_score_is_forgotten_under_another_and_a_failed_run_is_not():
    found = s.compare([s.MajorityLearner, fragile], ["voting", "zoo"], s.MCC, on_error="record")
    assert "| zoo | undefined | failed |" in found.to_markdown() and len(found.failures) == 3
    assert list(found.using(s.CA).failures) == [("zoo", "fragile")]
    assert "mean rank (1 table)" in found.using(s.CA).to_latex()
    with pytest.raises(s.UndefinedScore, match="has no score"):
        found.wilcoxon(control="majority")


def test_the_default_score_follows_the_class(mpg, iris):
    assert s.compare(s.MeanLearner, mpg).score is s.RMSE
    assert s.compare(s.MajorityLearner, iris).score is s.AUC


def test_a_table_that_does_not_fit_is_refused_before_any_training():
    with pytest.raises(s.DataError, match="table 'auto-mpg'"):
        s.compare(fragile, ["zoo", "auto-mpg"])
    nothing = s.compare(fragile, "zoo", folds=500, on_error="record")
    assert "failed" in repr(nothing) and not nothing.results


def test_training_and_prediction_are_timed_apart(iris):
    def slow(data):
        time.sleep(0.05)
        return s.MajorityLearner(data)

    found = s.compare([slow, s.MeanLearner], iris, folds=2, on_error="record")
    assert found.training_seconds[0, 0] >= 0.1 and found.prediction_seconds[0, 0] > 0
    assert found.prediction_seconds[0, 0] == found.results["iris"].prediction_seconds[0]
    assert np.isnan(found.training_seconds[0, 1])


@pytest.mark.parametrize(
    ("folds", "applies"),
    [
        ("day", True),
        (np.arange(303) % 4, True),
        (ForwardFolds("day", 3), False),
        ([(range(100), range(100, 200)), (range(50, 150), range(200, 300))], False),
    ],
)
def test_any_folds_give_the_scores_of_cross_validation_and_a_test_only_if_it_applies(
    heart, folds, applies
):
    data = heart.with_column("day", np.arange(303) % 6)
    found = s.compare(FOUR[:2], data, s.CA, folds)
    assert found.scores[0].tolist() == s.CA(s.cross_validation(FOUR[:2], data, folds))
    assert ("does not apply" not in repr(found)) == applies


def test_folds_from_a_generator_serve_every_table(iris):
    pairs = ((np.arange(150) % 2 == x, np.arange(150) % 2 != x) for x in (0, 1))
    first, second = s.compare(s.NaiveLearner, [iris, iris], folds=pairs).scores
    assert first == second


def test_repeats_on_groups_add_no_degrees_of_freedom(heart):
    found = s.compare(FOUR[:2], heart.with_groups(np.arange(303) % 30), s.CA, 5, repeats=4)
    test = found.t_test()
    assert test.p == pytest.approx(2 * stats.t.sf(abs(test.t), 4))
    assert found.bayesian_test(rope=0).worse == pytest.approx(stats.t.sf(test.t, 4))


def test_folds_with_the_same_difference_prove_nothing(mpg):
    domain = s.Domain([s.Discrete("x", ["a", "b"]), s.Discrete("y", ["n", "p"])])
    data = s.Table(domain, [["a", "n"], ["b", "p"]] * 2)
    found = s.compare([s.NaiveLearner, s.MajorityLearner, s.NaiveLearner], data, s.CA, 2)
    assert found.t_test().p > 0.05 and found.bayesian_test().better < 0.95
    for test in (found.t_test(), found.t_test(0, 2), s.compare([s.MeanLearner] * 2, mpg).t_test()):
        assert test.interval[0] < test.difference < test.interval[1]


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=9))
def test_wilcoxons_p_with_ties_is_the_share_of_all_signs_that_are_as_extreme(differences):
    differences = np.array(differences) / 10
    left = differences[differences != 0]
    ranks, signs = stats.rankdata(abs(left)), np.array(list(product([-1, 1], repeat=len(left))))
    share = np.mean(abs(signs @ ranks) >= abs(np.sign(left) @ ranks))
    base = np.arange(len(differences)) / 7
    assert significance.wilcoxon(base + differences, base) == pytest.approx(share)


@pytest.mark.parametrize(("tables", "tolerance"), [(190, 0.02), (400, 1e-9)])
def test_wilcoxons_p_on_many_tables_is_near_the_normal_one(tables, tolerance):
    differences = np.random.default_rng(0).choice([-3, -2, -1, 1, 2, 3, 3.0], tables)
    normal = stats.wilcoxon(differences, method="approx").pvalue
    assert significance.wilcoxon(differences, 0 * differences) == pytest.approx(
        normal, abs=tolerance / 10
    )


def test_a_control_is_adjusted_for_its_own_pairs_alone():
    scores = np.random.default_rng(0).normal(size=(12, 4)) + np.arange(4)
    raw = [stats.wilcoxon(scores[:, 1], scores[:, at]).pvalue for at in (0, 2, 3)]
    found = of_scores(scores).wilcoxon(control="b")
    assert list(found) == [("b", "a"), ("b", "c"), ("b", "d")]
    assert list(found.values()) == pytest.approx(significance.holm(raw))
    with pytest.raises(ValueError, match="no learner 'x'"):
        of_scores(scores).wilcoxon(control="x")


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
    assert "| t0 | **1e-06** | 2e-06 |" in of_scores([[1e-6, 2e-6]], s.MSE).to_markdown()
    assert "| t0 | **0.500** | **0.500** |" in of_scores([[0.5, 0.5]]).to_markdown()
    assert "±" not in s.compare(s.NaiveLearner, iris[::10], s.CA, 15).to_markdown()
    assert "±" not in s.compare(s.NaiveLearner, iris[:53], folds=5).to_markdown()


def test_exports_have_every_table_and_the_screen_the_first_few():
    found = of_scores([[1, 2]] * 40)
    assert "t39" in found.to_markdown() and "t39" not in repr(found) and "mean rank" in repr(found)


def test_a_scores_class_or_average_is_named_for_each_table():
    found = s.compare(s.NaiveLearner, ["titanic", "iris"], s.F1)
    for text in (repr(found), found.to_markdown(), found.to_latex()):
        assert "titanic (yes)" in text and "iris (macro average)" in text
    assert s.compare(s.NaiveLearner, "titanic", s.F1).to_markdown().startswith("| F1 (yes) |")


def test_an_infinite_loss_is_never_the_best(iris):
    def stubborn(data):
        return s.MajorityLearner(data[:1])

    found = s.compare([stubborn, s.MajorityLearner], iris, s.logloss, folds=2)
    assert "| ∞ | **1.099 ± 0.000** |" in found.to_markdown()
    assert r"iris & $\infty$ \\" in s.compare([stubborn], iris, s.logloss, folds=2).to_latex()


def test_an_undefined_score_is_not_called_a_failure_and_names_the_way_out():
    given = [s.NaiveLearner, s.MajorityLearner], ["titanic", "voting"], s.Precision, 2
    with pytest.raises(s.UndefinedScore, match='on_error="record"'):
        s.compare(*given)
    printed = repr(s.compare(*given, on_error="record"))
    assert "titanic: Precision is undefined for 'majority'" in printed
    assert "failed" not in printed and "use only" not in printed


def test_p_is_not_0_however_many_folds_agree():
    data = s.Table.from_numpy(np.arange(40_000)[:, None] % 2, np.tile(["a", "b"], 20_000))
    found = s.compare([s.NaiveLearner, s.MajorityLearner], data, s.CA, folds=2, repeats=2)
    assert 0 < found.t_test().p < 1e-10


def test_a_pair_is_trained_on_one_table_and_tested_on_the_other(heart, iris):
    train, test = heart[::2], heart[1::2]
    found = s.compare(FOUR, {"given": (train, test), "drawn": iris}, s.CA, folds=3)
    assert found.scores[0].tolist() == s.CA(s.learn_and_test_on_test_data(FOUR, train, test))
    assert found.scores[1].tolist() == s.CA(s.cross_validation(FOUR, iris, 3))
    assert s.compare(FOUR[0], [["iris", iris.to_pandas()]]).tables == ["iris"]
    with pytest.raises(ValueError, match="has 3 parts"):
        s.compare(FOUR, [(iris, iris, iris)])


@pytest.mark.parametrize("score", [s.CA, s.Brier_score])
def test_a_control_marks_the_cells_that_differ_from_it_and_counts_them(score):
    learners = {"twin": s.SmallLearner(m=1), "one": s.SmallLearner(m=1), "most": s.MajorityLearner}
    found = s.compare(learners, ["iris", "voting"], score, folds=5)
    table, note = found.to_markdown(control="one").split("\n\n")
    rows = [[cell.strip(" *") for cell in line.split("|")[1:-1]] for line in table.splitlines()]
    assert [[cell[-1] == "▼" for cell in row[1:]] for row in rows[2:4]] == [[0, 0, 1]] * 2
    assert rows[-1] == ["better/same/worse than one", "0/2/0", "", "0/0/2"]
    assert found.t_test(table="iris").method in note and "0.05" in note
    latex = found.to_latex(control=2)
    assert latex.count("triangleup") == 5 and "2/0/0 & 2/0/0" in latex
    assert "▲" not in found.to_markdown()
    with pytest.raises(ValueError, match="Did you mean 'one'"):
        found.to_latex(control="onee")


def test_a_cell_that_cannot_be_tested_is_not_counted_as_the_same():
    found = s.compare([s.MajorityLearner, fragile], ["iris", "zoo"], folds=5, on_error="record")
    markdown = found.to_markdown(control="majority")
    assert "failed ?" in markdown and "| 1/0/0 |" in markdown and "? not tested" in markdown


@pytest.mark.parametrize("tables", [["lenses"], ["lenses", "zoo"]])
def test_every_pairs_p_is_exported_where_the_note_says(tables):
    found = s.compare({f"nb{m}": s.NaiveLearner(m=m) for m in range(6)}, tables, s.CA, folds=3)
    assert "pairs().to_markdown() gives all" in repr(found)
    frame = found.pairs().to_pandas()
    assert len(frame) == 15 and "nb4 - nb5" in found.pairs().to_latex()
    if tables[1:]:
        assert frame.loc["nb4 - nb5", "Wilcoxon-Holm p"] == found.wilcoxon()["nb4", "nb5"]
    else:
        assert frame.loc["nb4 - nb5", "p"] == found.t_test(4, 5).p
