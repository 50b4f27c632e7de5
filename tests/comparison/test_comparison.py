import numpy as np
import pytest

import satsuma as s
from tests.comparison.standings import FOUR, fragile


def test_a_failure_names_the_learner_the_table_and_the_fold():
    with pytest.raises(RuntimeError, match=r"learner 'fragile', fold 0.*table 'zoo'"):
        s.compare([s.MajorityLearner, fragile], ["iris", "zoo"])


def test_recorded_failures_are_shown_and_kept_out_of_the_statistics():
    learners = [s.MajorityLearner, fragile, s.MeanLearner]
    found = s.compare(learners, ["iris", "zoo", "lenses"], folds=3, on_error="record")
    assert np.isnan(found.scores).sum() == len(found.failures) == 4
    np.testing.assert_equal(found.ranks, [2, 1, np.nan])
    assert "fragile failed on zoo: RuntimeError: too many legs" in repr(found)
    assert "only the 2 tables" in repr(found)
    with pytest.raises(s.UndefinedScore, match="failed on 'zoo'"):
        found.t_test(table="zoo")


def test_another_score_needs_no_training_and_equals_a_new_run():
    fits = []

    def counted(data):
        fits.append(data.name)
        return s.NaiveLearner(data)

    learners = [counted, s.MajorityLearner]
    tables = ["iris", "voting"]
    other = s.compare(learners, tables, folds=3).using(s.Brier_score)
    assert len(fits) == 6
    assert "Brier_score in 3-fold cross-validation; lower" in repr(other)
    assert other.scores.tolist() == s.compare(learners, tables, s.Brier_score, 3).scores.tolist()
    with pytest.raises(s.UndefinedScore, match="MCC is undefined for 'majority'.*table"):
        other.using(s.MCC)


def test_an_undefined_score_is_forgotten_under_another_and_a_failed_run_is_not():
    found = s.compare([s.MajorityLearner, fragile], ["voting", "zoo"], s.MCC, on_error="record")
    assert "| zoo | undefined | failed |" in found.to_markdown()
    assert len(found.failures) == 3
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
    assert "failed" in repr(nothing)
    assert not nothing.results


@pytest.mark.parametrize(
    ("folds", "applies"),
    [
        ("day", True),
        (np.arange(303) % 4, True),
        (s.ForwardFolds("day", 3), False),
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


def test_a_pair_is_trained_on_one_table_and_tested_on_the_other(heart, iris):
    train = heart[::2]
    test = heart[1::2]
    found = s.compare(FOUR, {"given": (train, test), "drawn": iris}, s.CA, folds=3)
    assert found.scores[0].tolist() == s.CA(s.learn_and_test_on_test_data(FOUR, train, test))
    assert found.scores[1].tolist() == s.CA(s.cross_validation(FOUR, iris, 3))
    assert s.compare(FOUR[0], [["iris", iris.to_pandas()]]).tables == ["iris"]
    with pytest.raises(ValueError, match="has 3 parts"):
        s.compare(FOUR, [(iris, iris, iris)])
