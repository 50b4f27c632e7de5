import pytest

import satsuma as s


def test_a_list_is_raw_if_the_steps_kept_every_name(iris):
    model = s.NaiveLearner(s.Impute()(s.Discretize()(iris)))
    assert model(iris.X[60], s.GetProbabilities) == model(iris[60], s.GetProbabilities)


def test_a_list_is_refused_if_it_could_be_raw_or_derived(iris):
    with pytest.raises(s.DataError, match="raw or derived"):
        s.NaiveLearner(s.Normalize()(iris))(iris.X[0])


def test_a_list_that_holds_a_meta_is_told_of_dicts(zoo):
    with pytest.raises(s.DataError, match="wrong length.*To give metas too, pass a dict"):
        s.NaiveLearner(zoo)([*zoo.X[0], "aardvark"])
