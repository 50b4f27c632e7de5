import numpy as np
import pytest

import satsuma as s


def test_small_counts_a_weight_as_repeated_rows(promoters):
    weights = np.arange(106) % 4
    weighted = s.SmallLearner(promoters, weights)
    repeated = s.SmallLearner(promoters[np.arange(106).repeat(weights)])
    assert weighted.features == repeated.features != s.SmallLearner(promoters).features


def test_small_breaks_ties_of_any_scorer_by_name(mpg):
    tied = s.SmallLearner(mpg, base_learner=s.LinearRegressionLearner, scorer=lambda *_: 0, m=2)
    assert [feature.name for feature in tied.features] == ["weight", "origin"]


def test_optimized_tells_its_choice(promoters):
    model = s.OptimizedSmallLearner(promoters)
    plain = s.AUC(s.cross_validation([s.SmallLearner(m=m) for m in range(1, 30, 3)], promoters, 5))
    assert model.scores == pytest.approx(dict(zip(range(1, 30, 3), plain)))
    assert model.scores[model.m] == max(model.scores.values())
    assert len(model.features) == model.m


def test_optimized_takes_the_larger_m_on_a_tie(titanic):
    assert s.OptimizedSmallLearner(titanic, ms=[3, 9, 5]).m == 9


@pytest.mark.parametrize("rows", [[0], [0, 1, 2], [0, 105]])
def test_without_a_defined_score_all_candidates_tie_and_the_model_says_so(promoters, rows):
    model = s.OptimizedSmallLearner(promoters[rows])
    assert model.m == 28
    assert set(model.scores.values()) == {None}
    assert "All candidates tie" in repr(model)


@pytest.mark.parametrize(("ms", "message"), [([], "ms must list"), ([0], "at least 1")])
def test_bad_numbers_of_features_are_named(ms, message):
    with pytest.raises(ValueError, match=message):
        s.OptimizedSmallLearner(ms=ms)


def test_small_takes_the_scorer_that_suits_the_class(mpg):
    kept = s.SmallLearner(s.LinearRegressionLearner, m=2)(mpg).features
    assert kept == list(s.VarianceReduction().rank(mpg).features[:2])
