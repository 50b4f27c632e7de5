import pytest

import satsuma as s


@pytest.fixture(params=[s.LogRegLearner, s.LinearRegressionLearner], scope="module")
def kind(request):
    """Each of the two learners, for what they share."""
    return request.param
