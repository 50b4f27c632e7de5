import attrs
import numpy as np
import pytest

import satsuma as s

ASKED = []


class Spread(s.Scorer):
    factor = 1

    def __init__(self, powers=(1,)):
        self.powers = list(powers)

    def _score(self, feature, data):
        ASKED.append((feature.name, data.X.tobytes()))
        return self.factor * np.std(data[feature]) ** self.powers[0]


@pytest.mark.parametrize("scorer", [Spread(), lambda *given: Spread()._score(*given)])
def test_a_scorer_is_asked_once_for_each_feature_and_training_table(iris, scorer):
    ASKED.clear()
    s.cross_validation([s.OptimizedSmallLearner(scorer=scorer, ms=[1, 2, 3])], iris, 2)
    assert len(ASKED) == len(set(ASKED)) == 4 * 2 * (5 + 1)


def test_changed_settings_never_get_an_old_score(iris, monkeypatch):
    scorer, deviation = Spread(), np.std(iris["sepal width"])
    assert scorer("sepal width", iris) == scorer.rank(iris)["sepal width"] == deviation
    scorer.powers[0] = 2
    assert scorer.rank(iris)["sepal width"] == deviation**2
    monkeypatch.setattr(Spread, "factor", 3)
    assert scorer("sepal width", iris) == 3 * deviation**2


def test_a_scorer_that_is_a_function_is_asked_anew_in_each_training(iris):
    scorer = Spread()
    sign = [1]
    learner = s.SmallLearner(m=1, scorer=lambda *given: sign[0] * scorer(*given))
    first, sign[0] = learner(iris).features, -1
    assert learner(iris).features != first


def test_a_scorer_is_no_word(iris):
    with pytest.raises(TypeError, match="Expected a scorer"):
        s.SmallLearner(scorer="gini")(iris)


def test_a_scorer_without_a_score_says_what_to_write(iris):
    with pytest.raises(NotImplementedError, match="needs a _score"):
        s.Scorer().rank(iris)


def test_a_scorer_takes_weights(iris):
    gain, weights = s.InfoGain(), np.arange(150) % 4
    assert gain(0, iris, weights) == gain.rank(iris, weights)["sepal length"] != gain(0, iris)


def test_a_scorer_refuses_the_class_in_the_place_of_weights(iris):
    with pytest.raises(s.DataError, match="this is the class"):
        s.InfoGain().rank(iris, iris.y)


def test_a_scorer_takes_a_derived_feature_with_raw_rows(iris):
    assert s.InfoGain()(s.Discretize(bins=2)(iris).domain[2], iris) < s.InfoGain()(2, iris)


def test_a_scorer_ranks_by_its_own_call(iris):
    class Reversed(s.InfoGain):
        def __call__(self, feature, data):
            return -super().__call__(feature, data)

    assert list(Reversed().rank(iris)) == list(s.InfoGain().rank(iris))[::-1]


def test_a_scorer_that_returns_nan_is_named(iris):
    with pytest.raises(ValueError, match="returned NaN"):
        s.SmallLearner(iris, scorer=lambda *_: np.nan)


def test_scorers_with_settings_do_not_share_scores(titanic):
    @attrs.define
    class Penalised(s.InfoGain):
        penalty: float

        def _score(self, feature, data):
            return super()._score(feature, data) - self.penalty

    assert Penalised(0)("sex", titanic) - Penalised(1)("sex", titanic) == pytest.approx(1)
