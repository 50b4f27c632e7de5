import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import satsuma as s
from satsuma.evaluation.scores.resampling import Draws
from tests.evaluation.scores.answers import (
    Margins,
    normal_classes,
    width,
)
from tests.tables import tables

RANK_SCORES = [s.AUC, s.AUC.using(method="pairs"), s.AUC.using(method="one vs rest"), s.AP]


class EachRowOnce:
    """In place of the bootstrap's draws."""

    def __init__(self, rows):
        self.rows = rows

    def copies(self):
        return [np.ones(self.rows)]


@pytest.mark.slow
@given(tables(least=8), st.sampled_from(RANK_SCORES), st.booleans())
def test_a_draw_of_each_row_once_has_the_reported_score(data, score, pooled):
    found = s.cross_validation([s.NaiveLearner(m=1)], data, 2, repeats=2)
    score = score.using(pooled=pooled)
    try:
        reported = score(found)
    except s.UndefinedScore:
        return
    drawn = score._rescorer(found, 0).in_draws(EachRowOnce(len(found.rows)))
    assert drawn.tolist() == pytest.approx(reported)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"repeats": 3}, {"stratified": False}])
def test_a_model_that_answers_all_rows_alike_has_no_doubt_about_its_auc(heart, zoo, options):
    for data in heart, zoo, heart.with_weights(1 + np.arange(303) % 4):
        found = s.cross_validation([s.MajorityLearner], data, **options)
        assert s.AUC.interval(found) == [pytest.approx((0.5, 0.5))]


@pytest.mark.parametrize("score", [s.AUC, s.AP])
def test_an_offset_between_the_folds_answers_does_not_move_the_interval(score):
    data = normal_classes([60, 60])
    folds = np.arange(120) % 4
    pairs = [(folds != fold, folds == fold) for fold in range(4)]

    def interval(offset):
        odds = data.X[:, 0] + offset * folds
        echoed = s.Table.from_numpy(np.c_[-odds, odds], data.y.astype(int))
        return score.interval(s.cross_validation([Margins], echoed, pairs))[0]

    assert interval(10) == pytest.approx(interval(0))


def test_a_given_models_auc_has_about_delongs_interval():
    data = normal_classes([300, 200])
    found = s.test_on_data(s.NaiveLearner(data), data)
    p = found.probabilities[0][:, 1]
    wins = p[data.y == 1, None] > p[data.y == 0]
    variance = wins.mean(axis=1).var(ddof=1) / 200 + wins.mean(axis=0).var(ddof=1) / 300
    assert width(s.AUC, found) == pytest.approx(2 * 1.96 * np.sqrt(variance), rel=0.15)


def test_draws_vary_as_the_auc_does_when_each_fold_has_one_positive_row():
    data = normal_classes([190, 10])
    model = s.NaiveLearner(data)
    found = s.cross_validation([lambda _: model], data)
    drawn = s.AUC._rescorer(found, 0).in_draws(Draws(np.arange(200), 400))
    error_of_mean = stats.sem(s.AUC.per_fold(found)[0])
    assert drawn.std() == pytest.approx(error_of_mean, rel=0.2)
