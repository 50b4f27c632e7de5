import numpy as np
import pytest
from sklearn.svm import SVC

import satsuma as s
from satsuma import GetProbabilities
from tests.wrappers.cases import copies

NAIVE = s.NaiveLearner()


def test_calibration_recovers_the_true_chances_and_keeps_the_order_of_rows():
    (train, _), (test, chances) = copies(4000, 0), copies(500, 1)
    raw, mended = (
        x(train)(test, GetProbabilities)[:, 1] for x in (NAIVE, s.CalibratedLearner(NAIVE))
    )
    assert abs(mended - chances).mean() < 0.02 < 0.15 < abs(raw - chances).mean()
    assert (np.diff(mended[raw.argsort()]) > -1e-12).all()


def test_calibration_reads_weights():
    train, _ = copies(2000, 0)
    weights = 1 + 3 * train.y
    mended = s.CalibratedLearner(NAIVE)(train, weights)(train, GetProbabilities)[:, 1]
    assert np.average(mended, weights=weights) == pytest.approx(
        np.average(train.y, weights=weights), abs=0.01
    )


def test_calibration_copes_with_zeros_and_many_classes(zoo):
    learners = [s.CalibratedLearner(NAIVE), s.MajorityLearner(), NAIVE]
    mended, baseline, raw = s.logloss(s.cross_validation(learners, zoo, 3))
    assert mended < baseline / 2
    assert raw == np.inf


@pytest.mark.slow
def test_calibration_gives_probabilities_to_a_model_with_only_margins(promoters):
    margins = s.CalibratedLearner(s.SklearnLearner(SVC()))
    assert s.logloss(s.cross_validation([margins], promoters, 3))[0] < 0.4


def test_calibrating_keeps_the_decisions_of_a_threshold(titanic):
    deciding = s.ThresholdLearner(NAIVE, "yes", 0.2)
    model = s.CalibratedLearner(deciding)(titanic)
    assert list(model(titanic)) == list(deciding(titanic)(titanic))
    plain = s.CalibratedLearner(NAIVE)(titanic)
    np.testing.assert_allclose(model(titanic, GetProbabilities), plain(titanic, GetProbabilities))
