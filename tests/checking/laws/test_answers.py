import numpy as np
import pytest

import satsuma as s
from tests.checking.planted import (
    ByRow,
    Constant,
    blend,
    gentle,
    model,
)


def test_a_plain_object_that_disagrees_with_itself_is_asked_in_one_mode_only(titanic):
    def two_faced(self, row, mode=s.GetValue):
        return ByRow.__call__(self, row, mode) if mode else "yes"

    trained = model(ByRow, __call__=two_faced)(titanic)
    assert trained(titanic[0]) == trained(titanic[0], s.GetBoth)[0] == "no"


def test_a_model_cannot_see_the_true_class(titanic):
    def peeking(self, row):
        return self.p if row.get_class().is_special() else blend(self.p, row.get_class())

    trained = model(ByRow, probabilities=peeking)(titanic)
    assert list(trained(titanic[0], s.GetProbabilities)) == pytest.approx(trained.p)
    np.testing.assert_allclose(trained(titanic[:9], s.GetProbabilities), [trained.p] * 9)


def test_rows_from_all_over_the_authors_table_are_predicted_alone(heart):
    def odd_alone(model, data):
        is_odd = len(data) == 1 and np.isnan(data.X).sum() == 1
        return np.tile(gentle(model.p, is_odd), (len(data), 1))

    with pytest.raises(AssertionError, match="Row 87 gets .* alone"):
        s.check_learner(model(Constant, _predict=odd_alone), 0, data=heart)
