import numpy as np
import pytest

import satsuma as s


def test_a_learning_curve_ends_in_the_cross_validation(iris):
    curve = s.learning_curve([s.NaiveLearner], iris, [0.2, 1])
    assert curve.sizes == [27, 135]
    assert len(curve) == 2
    assert s.CA(curve[1]) == s.CA(s.cross_validation([s.NaiveLearner], iris))


def test_a_learning_curve_can_score_the_training_rows(heart):
    curve = s.learning_curve([s.NaiveLearner], heart, [0.2, 1], 3, training=True)
    plain = s.learning_curve([s.NaiveLearner], heart, [0.2, 1], 3)
    frame = curve.to_pandas()
    assert frame[["naive"]].equals(plain.to_pandas())
    assert len(curve) == 2
    trains = [heart[curve[1].folds != fold] for fold in range(3)]
    own = [s.AUC(s.test_on_data(s.NaiveLearner(train), train))[0] for train in trains]
    assert frame["naive (training)"].iloc[1] == pytest.approx(np.mean(own))
    assert len(curve.training[0].rows) == 3 * curve.sizes[0]
    ax = s.plot_learning_curve(curve)
    assert [x.get_text() for x in ax.get_legend().get_texts()] == list(frame)
    assert np.array_equal([line.get_ydata() for line in ax.lines], frame.T)
