import numpy as np
import pytest
from hypothesis import given
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

import satsuma as s
from tests.tables import tables


def repeated(data):
    return data[np.arange(len(data)).repeat(data.weights.astype(int))].with_weights(None)


def gini(y):
    return 1 - ((np.unique(y, return_counts=True)[1] / len(y)) ** 2).sum()


@given(tables())
@pytest.mark.slow
def test_scores_follow_their_definitions_on_known_rows(data):
    plain = repeated(data.usable())
    for feature, x in zip(data.domain.features[:5], s.Discretize()(plain).X.T):
        x, y = x[~np.isnan(x)].astype(int), plain.y[~np.isnan(x)].astype(int)
        share = len(x) / len(plain)
        gain = share * mutual_info_score(x, y) / np.log(2) if len(x) else 0
        split = entropy(np.bincount(x), base=2) if len(x) else 0
        fall = share * (gini(y) - sum((x == v).mean() * gini(y[x == v]) for v in set(x)))
        found = [scorer(feature, data) for scorer in (s.InfoGain(), s.GainRatio(), s.Gini())]
        assert found == pytest.approx([gain, gain / split if split else 0, fall], abs=1e-9)


def test_information_gain_needs_a_discrete_class(mpg):
    with pytest.raises(ValueError, match="needs a discrete class"):
        s.InfoGain()(0, mpg)


@given(tables("regression"))
def test_variance_reduction_follows_its_definition(data):
    usable = data.usable()
    plain = usable[np.arange(len(usable)).repeat(usable.weights.astype(int))].with_weights(None)
    for feature, x in zip(data.domain.features[:5], s.Discretize()(plain).X.T):
        x, y = x[~np.isnan(x)], plain.y[~np.isnan(x)]
        between = sum((x == v).sum() * (y[x == v].mean() - y.mean()) ** 2 for v in set(x))
        expected = between / len(plain) / plain.y.var() if np.ptp(plain.y) else 0
        assert s.VarianceReduction()(feature, data) == pytest.approx(expected, abs=1e-9)


def test_variance_reduction_needs_a_continuous_class(iris):
    with pytest.raises(s.DataError, match="needs a continuous class"):
        s.VarianceReduction().rank(iris)
