import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satsuma as s
from tests.tables import tables

pytestmark = pytest.mark.filterwarnings("ignore:.*training never saw")

LINE = s.LinearRegressionLearner()
PAIRS = {"log": (np.log, np.exp), "log1p": (np.log1p, np.expm1), "sqrt": (np.sqrt, np.square)}


def skewed(rows, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 2))
    return s.Table.from_numpy(X, np.exp(3 + X[:, 0] / 2 + random.normal(size=rows)))


@pytest.mark.parametrize("by", PAIRS)
def test_the_answer_is_duans_weighted_mean_over_held_out_residuals(by, mpg):
    transform, undo = PAIRS[by]
    data = mpg.with_weights(np.random.default_rng(0).uniform(1, 9, len(mpg)))
    by_hand = data.with_column("mpg", transform(data.y))
    learner = s.KNNLearner()
    residuals = by_hand.y - s.cross_validation([learner], by_hand, 5).predicted[0]
    each = undo(learner(by_hand)(data)[:, None] + residuals)
    expected = np.average(each, axis=1, weights=data.weights)
    np.testing.assert_allclose(s.TransformedLearner(learner, by)(data)(data), expected)


def test_a_flexible_model_still_estimates_the_mean():
    test = skewed(3000, seed=1)
    model = s.TransformedLearner(s.KNNLearner(k=5))(skewed(3000))
    assert model(test).mean() == pytest.approx(test.y.mean(), rel=0.25)


@given(tables("regression"), st.sampled_from(list(PAIRS)))
@pytest.mark.slow
def test_answers_are_not_negative_if_no_training_row_is(data, by):
    data = data.with_column("y", abs(data.y) + (by == "log"))
    assert s.predict(s.TransformedLearner(LINE, by)(data), data).values.min() >= 0


@pytest.mark.parametrize("by", PAIRS)
def test_answers_keep_the_order_of_predictions_and_stay_finite_far_out(by):
    model = s.TransformedLearner(s.LinearRegressionLearner(ridge=0), by)(skewed(200))
    far = np.array([-1e9, -100, -10, 0, 10, 1e9])
    answers = model(s.Table.from_numpy(np.column_stack([far, 0 * far]), domain=model.domain))
    assert (np.diff(answers) >= 0).all()


def test_one_wild_held_out_prediction_does_not_scale_all_answers():
    data = skewed(500)
    x = np.array(data["x0"])
    x[7] = -60
    model = s.TransformedLearner(s.LinearRegressionLearner(ridge=0))(data.with_column("x0", x))
    assert model(data).mean() == pytest.approx(data.y.mean(), rel=0.3)


@pytest.mark.parametrize(
    ("by", "amount", "remedy"),
    [("log", 0, "log1p"), ("log1p", -1, "Correct"), ("sqrt", -2, "Corr")],
)
def test_an_amount_that_the_transform_cannot_take_is_refused_with_its_row(by, amount, remedy, mpg):
    y = np.array(mpg.y)
    y[:5] = np.nan
    y[17] = amount
    with pytest.raises(s.DataError, match=f"'mpg' is {amount} in row 17 .*{remedy}"):
        s.TransformedLearner(LINE, by)(mpg.with_column("mpg", y))


def test_a_row_without_weight_is_not_refused(mpg):
    data = mpg.with_column("mpg", mpg.y - mpg.y.min())
    assert s.TransformedLearner(LINE)(data, 1.0 * (data.y > 0))(mpg).min() > 0


def test_a_mistyped_transform_gets_a_hint():
    with pytest.raises(ValueError, match="Did you mean 'sqrt'"):
        s.TransformedLearner(LINE, by="sqr")


def test_a_discrete_class_is_refused(iris):
    with pytest.raises(s.DataError, match="does regression"):
        s.TransformedLearner(s.TreeLearner())(iris)


def test_a_model_prints_its_formula_and_its_inner_model(mpg):
    model = s.TransformedLearner(LINE)(mpg)
    factor = model(mpg)[0] / np.exp(model.classifier(mpg)[0])
    assert f"mpg = {factor:.4g} * exp(x)" in repr(model)
    assert repr(model.classifier) in repr(model)


def test_the_inner_learner_cannot_see_the_class_as_it_was(mpg):
    data = mpg.with_column("log(mpg)", mpg["weight"])
    inner = s.TransformedLearner(s.TreeLearner(depth=1))(data).classifier.domain
    assert "mpg" not in inner
    assert inner.features == data.domain.features


def test_residuals_come_from_the_given_folds(mpg):
    folds = s.ForwardFolds("model_year", 3)
    logs = mpg.with_column("mpg", np.log(mpg.y))
    results = s.cross_validation([s.MeanLearner], logs, folds)
    expected = np.exp(logs.y.mean() + results.actual - results.predicted[0]).mean()
    model = s.TransformedLearner(s.MeanLearner, folds=folds)(mpg)
    assert model(mpg[0]).native() == pytest.approx(expected)


def test_without_inner_folds_a_model_uses_its_own_residuals_and_says_so(mpg):
    model = s.TransformedLearner(s.MeanLearner)(mpg.with_groups(np.zeros(len(mpg))))
    assert model(mpg[0]).native() == pytest.approx(mpg.y.mean())
    assert "too few" in repr(model)


@pytest.mark.parametrize("by", PAIRS)
def test_a_saved_model_gives_the_same_answers(by, mpg, tmp_path):
    model = s.TransformedLearner(LINE, by)(mpg)
    s.save(model, tmp_path / "model")
    np.testing.assert_equal(s.load(tmp_path / "model")(mpg), model(mpg))
