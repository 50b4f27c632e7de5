import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.naive_bayes import GaussianNB

import satsuma as s
from satsuma import GetProbabilities, NaiveLearner
from tests.tables import tables


@pytest.mark.slow
@given(st.integers(0, 999), st.booleans())
def test_gaussian_probabilities_agree_with_scikit_learn(seed, weighted):
    train, test = s.split(s.Table("iris"), 0.5, seed)
    weights = np.random.default_rng(seed).uniform(0.5, 2, 75) if weighted else None
    expected = GaussianNB().fit(train.X, train.y, weights).predict_proba(test.X)
    np.testing.assert_allclose(
        NaiveLearner(train, weights)(test, GetProbabilities), expected, atol=1e-5
    )


# Figures printed by a published notebook on Gaussian naive Bayes, with equal priors.
MEANS = [
    [5.031818181818183, 3.4681818181818187, 1.4499999999999997, 0.25454545454545463],
    [6.0, 2.717241379310345, 4.362068965517241, 1.337931034482759],
    [6.558333333333334, 3.033333333333333, 5.508333333333333, 2.1041666666666665],
]
DEVIATIONS = [
    [0.3257027035230919, 0.321286644952927, 0.16547190813232435, 0.13354960814430655],
    [0.5311712126450916, 0.34441354452920747, 0.4329415938037372, 0.20073755628298123],
    [0.5897063872711621, 0.348495732201011, 0.5648521673982431, 0.2851074041200227],
]
SCORES = {
    (4.4, 3.0, 1.3, 0.2): (4.119695e00, 2.058186e-19, 2.004069e-24),
    (5.7, 2.8, 4.5, 1.3): (3.628499e-89, 3.509757e-01, 2.299131e-04),
    (6.9, 3.1, 5.4, 2.1): (3.615726e-172, 1.209278e-05, 8.799803e-01),
    (5.7, 3.0, 4.2, 1.2): (1.522507e-72, 1.697706e-01, 2.812663e-05),
    (6.7, 3.3, 5.7, 2.5): (1.333055e-209, 2.124410e-10, 5.961066e-01),
    (5.6, 2.8, 4.9, 2.0): (4.748145e-133, 1.237729e-03, 4.524714e-02),
    (4.9, 3.0, 1.4, 0.2): (1.192546e01, 3.730925e-18, 3.810489e-23),
    (4.9, 2.4, 3.3, 1.0): (7.515879e-36, 2.213083e-03, 1.132130e-09),
    (6.5, 3.0, 5.5, 1.8): (6.226553e-164, 1.003889e-03, 2.638955e-01),
    (5.0, 3.2, 1.2, 0.2): (9.556611e00, 1.176437e-19, 4.215638e-24),
}


def test_ddof_1_gives_the_published_scores_normalised():
    X = np.vstack([np.add(MEANS, np.multiply(step, DEVIATIONS)) for step in (-1, 0, 1)])
    model = NaiveLearner(s.Table.from_numpy(X, [0, 1, 2] * 3), ddof=1)
    for row, scores in SCORES.items():
        np.testing.assert_allclose(
            model(row, GetProbabilities), np.divide(scores, sum(scores)), rtol=2e-6
        )
    np.testing.assert_allclose(
        [model.means["x1"], model.deviations[model.domain[1]]],
        [np.array(MEANS)[:, 1], np.array(DEVIATIONS)[:, 1]],
    )
    assert (model.overall_means["x2"], model.overall_deviations["x2"]) == pytest.approx(
        (X[:, 2].mean(), X[:, 2].std(ddof=1))
    )


@given(tables(discrete_only=True))
def test_m_0_is_the_limit_even_when_every_class_is_ruled_out(data):
    rows = s.Table.from_numpy(
        np.random.default_rng(0).integers(0, 2, (9, data.X.shape[1])), domain=data.domain
    )
    exact, near = (NaiveLearner(data, m=m)(rows, GetProbabilities) for m in (0, 1e-30))
    np.testing.assert_allclose(exact, near, atol=1e-9)


@pytest.mark.slow
@given(
    tables(),
    st.sampled_from([1e-6, 3, 1e12]),
    st.sampled_from([NaiveLearner(), s.LogRegLearner(), s.SmallLearner(m=2)]),
)
def test_units_do_not_matter(data, scale, learner):
    continuous = np.array([isinstance(v, s.Continuous) for v in data.domain.features])
    scaled = s.Table.from_numpy(
        np.where(continuous, (data.X + 7) * scale, data.X), data.y, data.domain
    )
    answers = [learner(table, data.weights)(table, GetProbabilities) for table in (data, scaled)]
    np.testing.assert_allclose(*answers, atol=1e-5)


def test_constants_empty_classes_and_shared_outliers_tell_nothing():
    X = [[0.1, np.nan, 1], [0.1, np.nan, 2], [0.1, 5, 3], [0.1, 7, 4], [0.1, 6, 5]]
    model = NaiveLearner(s.Table.from_numpy(X, list("aabbb")))
    expected = model.conditional("x2", 2.5)
    for row in ([9, 6, 2.5], [0.1, 1e10, 2.5], [1e300, 1e300, 2.5]):
        np.testing.assert_allclose(model(row, GetProbabilities), expected)


def test_the_model_tells_its_prior_and_one_features_evidence(titanic):
    model = NaiveLearner(titanic)
    assert list(model.prior) == pytest.approx([1490 / 2201, 711 / 2201])
    assert model.conditional("sex", "female")["yes"] == pytest.approx(344 / 470)
    for mistake, message in (
        (lambda: model.conditional("sex", "femal"), "Did you mean"),
        (lambda: model.conditional("survived", "no"), "not a feature"),
        (lambda: model.means["sex"], "no feature"),
        (lambda: model.explain(titanic), "one row"),
    ):
        with pytest.raises(ValueError, match=message):
            mistake()


def test_an_explanation_adds_up_to_the_prediction(heart):
    explanation = NaiveLearner(heart).explain(heart[87])
    total = np.log(explanation.prior) + sum(explanation.log_factors.values())
    np.testing.assert_allclose(softmax(total), explanation.probabilities)
    assert not explanation.log_factors["thal"].any()


@pytest.mark.parametrize("step", [s.Discretize(), s.Normalize(), s.Impute()], ids=repr)
def test_conditional_takes_a_derived_features_own_value(step):
    data = step(s.Table("iris"))
    feature = data.domain.features[2]
    alone = s.Table(s.Domain([feature], data.domain.class_var), data)
    row = alone[70]
    np.testing.assert_allclose(
        list(NaiveLearner(data).conditional(feature, row[feature])),
        list(NaiveLearner(alone)(row, GetProbabilities)),
    )


def test_a_class_in_which_a_feature_is_constant_takes_the_pooled_variance():
    random = np.random.default_rng(0)
    y = np.where(np.arange(2000) < 100, "bad", "good")
    arrears = np.where(np.arange(2000) >= 1985, 250.5, 0.1)
    data = s.Table.from_numpy(np.c_[random.normal(size=2000) + (y == "bad"), arrears], y)
    good = arrears[100:].var()
    np.testing.assert_allclose(NaiveLearner(data).deviations["x1"] ** 2, [0.95 * good, good])
    assert s.CA(s.cross_validation([NaiveLearner()], data))[0] > 0.9


@pytest.mark.parametrize("weight", [1e-6, 1, 1e6])
def test_a_feature_that_is_constant_in_every_class_has_a_hundredth_of_its_variance(weight):
    y = np.arange(4) % 2
    model = NaiveLearner(s.Table.from_numpy(y[:, None], y), np.full(4, weight))
    np.testing.assert_allclose(model.deviations["x0"] ** 2, y.var() / 100)


def test_a_narrow_class_keeps_its_spread_beside_a_wild_value_in_another():
    X, y = np.append(np.random.default_rng(0).normal(size=599), 999999)[:, None], np.arange(600) % 2
    found = NaiveLearner(s.Table.from_numpy(X, y)).deviations["x0"] ** 2
    np.testing.assert_allclose(found, GaussianNB().fit(X, y).var_[:, 0], rtol=0.6)
