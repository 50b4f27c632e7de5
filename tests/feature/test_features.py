import attrs
import numpy as np
import pytest
from hypothesis import given
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

import satsuma as s
from satsuma.feature.derivations import Binned
from tests.tables import tables

STEPS = [
    s.Impute(),
    s.Continuize(),
    s.Normalize(),
    s.Normalize("range"),
    *map(s.Discretize, ["frequency", "width", "entropy"]),
]


def repeated(data):
    return data[np.arange(len(data)).repeat(data.weights.astype(int))].with_weights(None)


def gini(y):
    return 1 - ((np.unique(y, return_counts=True)[1] / len(y)) ** 2).sum()


@given(tables())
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


def test_bins_have_equal_weight_and_a_rare_value_keeps_its_own():
    def cuts(x, weights=None, method="frequency"):
        data = s.Table.from_numpy(np.array(x)[:, None]).with_weights(weights)
        return s.Discretize(method)(data).domain[0].derivation.cuts

    assert cuts(range(8)) == (1.5, 3.5, 5.5) and cuts(range(5), [2, 2, 2, 1, 1]) == (0.5, 1.5, 2.5)
    assert cuts([0] + [1] * 9) == (0.5,) and cuts([0, 8, 99], [1, 1, 0], "width") == (2, 4, 6)
    assert len(cuts(1e9 + np.arange(8) / 1000)) == 3


def test_entropy_cuts_on_iris_are_the_known_ones(iris):
    found = [v.derivation.cuts for v in s.Discretize("entropy")(iris).domain.features]
    np.testing.assert_allclose(found, [(5.55, 6.15), (2.95, 3.35), (2.45, 4.75), (0.8, 1.75)])


@given(tables())
def test_steps_treat_weights_as_repeated_rows_and_repeat_on_raw_rows(data):
    data = s.Table(s.Domain(data.domain.features[:4], data.domain.class_var), data)
    for step in STEPS:
        prepared = step(data)
        if data.is_counted or not step.weighs_evidence:
            again = s.Table(step(repeated(data)).domain, data)
            np.testing.assert_allclose(again.X, prepared.X, atol=1e-9)
        np.testing.assert_array_equal(s.Table(prepared.domain, data[:1]).X, prepared.X[:1])
    assert (
        not np.isnan(s.Impute()(data).X).any() and not s.Continuize()(data).domain.discrete_features
    )


def test_steps_compute_what_they_say(heart, iris):
    filled = s.Impute()(heart)
    assert filled.column("major vessels colored")[166] == pytest.approx(
        np.nanmean(heart.column("major vessels colored"))
    )
    assert filled.column("thal")[87] == "normal"
    assert (
        s.Continuize()(heart).column("gender=male").tolist()
        == (heart.column("gender") == "male").tolist()
    )
    np.testing.assert_allclose(
        s.Normalize()(iris).X, (iris.X - iris.X.mean(0)) / iris.X.std(0), atol=1e-12
    )
    assert np.ptp(s.Normalize("range")(iris).X, axis=0).tolist() == [1] * 4


def test_derived_names_never_clash():
    data = s.Table(s.Domain([s.Discrete("a", ["b"]), s.Continuous("a=b")], None), [["b", 5]])
    assert [v.name for v in s.Continuize()(data).domain] == ["a=b'", "a=b"]


def test_a_scorer_takes_weights_derived_features_and_overrides(iris):
    class Reversed(s.InfoGain):
        def __call__(self, feature, data):
            return -super().__call__(feature, data)

    gain, weights = s.InfoGain(), np.arange(150) % 4
    assert gain(0, iris, weights) == gain.rank(iris, weights)["sepal length"] != gain(0, iris)
    assert gain(s.Discretize(bins=2)(iris).domain[2], iris) < gain(2, iris)
    assert list(Reversed().rank(iris)) == list(gain.rank(iris))[::-1]


@attrs.frozen
class Shifted(s.Derivation):
    source: s.Variable

    def compute(self, x):
        return x[1:]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda data: s.Discretize("entrpy"), "Did you mean 'entropy'"),
        (lambda data: s.InfoGain()(0, s.Table("auto-mpg")), "needs a discrete class"),
        (lambda data: s.SmallLearner(data, scorer=lambda *_: np.nan), "returned NaN"),
        (
            lambda data: data[0][s.Continuous("x", derivation=Shifted(data.domain[0]))],
            "one value for each row",
        ),
        (
            lambda _: s.Continuize()(
                s.Table.from_numpy(
                    np.c_[:5001], domain=s.Domain([s.Discrete("id", range(5001))], None)
                )
            ),
            "Make it a meta",
        ),
    ],
)
def test_a_mistake_is_named(mistake, message, iris):
    with pytest.raises(ValueError, match=message):
        mistake(iris)


def test_scorers_with_settings_do_not_share_scores(titanic):
    @attrs.define
    class Penalised(s.InfoGain):
        penalty: float

        def _score(self, feature, data):
            return super()._score(feature, data) - self.penalty

    assert Penalised(0)("sex", titanic) - Penalised(1)("sex", titanic) == pytest.approx(1)


def test_derivations_that_hold_arrays_compare_by_content(iris):
    def derived(*cuts):
        return s.Continuous("x", derivation=Binned(iris.domain[0], np.array(cuts)))

    assert derived(5, 6) == derived(5, 6) != derived(5, 7)


def test_a_list_is_raw_or_refused_for_a_model_of_derived_features(iris):
    model = s.NaiveLearner(s.Impute()(s.Discretize()(iris)))
    assert model(iris.X[60], s.GetProbabilities) == model(iris[60], s.GetProbabilities)
    with pytest.raises(s.DataError, match="raw or derived"):
        s.NaiveLearner(s.Normalize()(iris))(iris.X[0])
