import time

import numpy as np
import pytest
from scipy import stats

import satsuma as s
from satsuma.comparison import significance
from tests.comparison.standings import FOUR, of_scores


def test_scores_ranks_and_wins(iris):
    found = s.compare(FOUR, [iris, "zoo", iris.to_pandas()], s.Brier_score, folds=3, seed=4)
    assert found.tables == ["iris", "zoo", "table"]
    assert found.scores[0].tolist() == s.Brier_score(s.cross_validation(FOUR, iris, 3, 4))
    np.testing.assert_allclose(found.ranks, stats.rankdata(found.scores, axis=1).mean(axis=0))
    assert found.wins("naive", "majority") == (3, 0, 0)
    assert "0/0/9" in repr(found)
    assert found.to_pandas().loc["zoo", "two"] == found.scores[1, 2]


def test_scores_that_differ_by_rounding_tie():
    assert of_scores([[0.1 + 0.2, 0.3]]).ranks.tolist() == [1.5, 1.5]


def test_a_control_is_adjusted_for_its_own_pairs_alone():
    scores = np.random.default_rng(0).normal(size=(12, 4)) + np.arange(4)
    raw = [stats.wilcoxon(scores[:, 1], scores[:, at]).pvalue for at in (0, 2, 3)]
    found = of_scores(scores).wilcoxon(control="b")
    assert list(found) == [("b", "a"), ("b", "c"), ("b", "d")]
    assert list(found.values()) == pytest.approx(significance.holm(raw))
    with pytest.raises(ValueError, match="no learner 'x'"):
        of_scores(scores).wilcoxon(control="x")


def test_a_test_that_cannot_be_made_says_why(iris):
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


def test_training_and_prediction_are_timed_apart(iris):
    def slow(data):
        time.sleep(0.05)
        return s.MajorityLearner(data)

    found = s.compare([slow, s.MeanLearner], iris, folds=2, on_error="record")
    assert found.training_seconds[0, 0] >= 0.1
    assert found.prediction_seconds[0, 0] > 0
    assert found.prediction_seconds[0, 0] == found.results["iris"].prediction_seconds[0]
    assert np.isnan(found.training_seconds[0, 1])
