from itertools import product

import baycomp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import satsuma as s
from satsuma.comparison import significance
from tests.comparison.standings import FOUR, of_scores


def test_tests_on_one_table_agree_with_baycomp(heart):
    found = s.compare([s.NaiveLearner, s.SmallLearner], heart, s.CA)
    a, b = map(np.array, s.CA.per_fold(found.results["heart_disease"]))
    bayesian = found.bayesian_test()
    test = found.t_test("naive", "small")
    assert (bayesian.better, bayesian.equivalent, bayesian.worse) == pytest.approx(
        baycomp.two_on_single(a, b, 0.01)
    )
    assert test.p == pytest.approx(2 * min(baycomp.two_on_single(a, b, 0)))
    posterior = baycomp.CorrelatedTTest(b, a)
    assert test.interval == pytest.approx(
        stats.t.interval(0.95, posterior.df, posterior.mean, posterior.var**0.5)
    )
    assert "equivalent" in repr(found)
    assert "equivalent" in repr(bayesian)


def test_better_respects_the_direction_of_the_score(mpg):
    found = s.compare([s.LinearRegressionLearner, s.MeanLearner, s.MeanLearner], mpg, s.RMSE)
    assert found.ranks.tolist() == [1, 2.5, 2.5]
    assert found.t_test().difference < 0
    assert found.bayesian_test(rope=0.5).better > 0.99
    assert (found.t_test(1, 2).p, found.bayesian_test(1, 2).equivalent) == (1, 1)


def test_friedmans_test_follows_its_formula():
    scores = np.random.default_rng(0).normal(size=(14, 4)) + np.arange(4) / 2
    found = of_scores(scores)
    chi2 = 12 * 14 / 20 * ((found.ranks**2).sum() - 25)
    f = 13 * chi2 / (42 - chi2)
    test = found.friedman()
    assert (test.chi2, test.f, test.p) == pytest.approx((chi2, f, stats.f.sf(f, 3, 39)))


def test_the_critical_difference_is_demsars():
    assert round(of_scores(np.zeros((14, 4))).critical_difference(), 2) == 1.25


def test_the_least_of_wilcoxons_p_values_is_multiplied_by_the_number_of_pairs():
    scores = np.random.default_rng(0).normal(size=(14, 4)) + np.arange(4) / 2
    found = of_scores(scores)
    assert found.wilcoxon()["a", "d"] == pytest.approx(
        6 * stats.wilcoxon(scores[:, 0], scores[:, 3]).pvalue
    )
    assert "Wilcoxon-Holm p" in repr(found)


def test_holms_adjustment_keeps_the_order():
    assert significance.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_learners_that_tie_everywhere_do_not_differ():
    assert of_scores([[1, 1, 1]] * 3).friedman().p == 1


def test_infinite_losses_take_part_in_wilcoxons_test():
    assert of_scores([[np.inf, np.inf], [np.inf, 1]], s.logloss).wilcoxon() == {("a", "b"): 1}


@pytest.mark.parametrize("groups", [None, np.arange(303) % 30])
def test_repeats_add_no_degrees_of_freedom(heart, groups):
    found = s.compare(FOUR[:2], heart.with_groups(groups), s.CA, 5, repeats=4)
    test = found.t_test()
    assert test.p == pytest.approx(2 * stats.t.sf(abs(test.t), 4))
    assert found.bayesian_test(rope=0).worse == pytest.approx(stats.t.sf(test.t, 4))


def test_folds_with_the_same_difference_prove_nothing(mpg):
    domain = s.Domain([s.Discrete("x", ["a", "b"]), s.Discrete("y", ["n", "p"])])
    data = s.Table(domain, [["a", "n"], ["b", "p"]] * 2)
    found = s.compare([s.NaiveLearner, s.MajorityLearner, s.NaiveLearner], data, s.CA, 2)
    assert found.t_test().p > 0.05
    assert found.bayesian_test().better < 0.95
    for test in (found.t_test(), found.t_test(0, 2), s.compare([s.MeanLearner] * 2, mpg).t_test()):
        assert test.interval[0] < test.difference < test.interval[1]


@pytest.mark.slow
@given(st.lists(st.integers(-3, 3), min_size=1, max_size=9))
def test_wilcoxons_p_with_ties_is_the_share_of_all_signs_that_are_as_extreme(differences):
    differences = np.array(differences) / 10
    left = differences[differences != 0]
    ranks = stats.rankdata(abs(left))
    signs = np.array(list(product([-1, 1], repeat=len(left))))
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


@pytest.mark.slow
def test_p_is_not_0_however_many_folds_agree():
    data = s.Table.from_numpy(np.arange(40_000)[:, None] % 2, np.tile(["a", "b"], 20_000))
    found = s.compare([s.NaiveLearner, s.MajorityLearner], data, s.CA, folds=2, repeats=2)
    assert 0 < found.t_test().p < 1e-10


@pytest.mark.parametrize(("folds", "repeats"), [(2, 5), (3, 3), (3, 1)])
def test_two_or_three_folds_are_told_to_be_too_few(heart, folds, repeats):
    found = s.compare(FOUR[:2], heart, folds=folds, repeats=repeats)
    for printed in found, found.t_test(), found.bayesian_test(), found.to_markdown(control=0):
        assert "Use more folds" in " ".join(str(printed).split())


def test_five_folds_are_enough(heart):
    assert s.compare(FOUR[:2], heart, folds=5, repeats=2).t_test().notes == ()
