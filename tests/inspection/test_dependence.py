import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import ensemble, inspection

import satsuma as s
from satsuma.inspection import dependence


def two_numbers(rows=60, seed=0, is_discrete=False):
    random = np.random.default_rng(seed)
    X = random.uniform(1, 5, (rows, 3))
    y = X[:, 0] * X[:, 1] + X[:, 2]
    if is_discrete:
        y = np.digitize(y, [8, 14])
    data = s.Table.from_numpy(X, y)
    return data.with_weights(random.uniform(0.2, 3, rows))


def names(data, *positions):
    return [data.domain[at].name for at in positions]


@pytest.mark.parametrize("positions", [(1,), (2, 0)])
@pytest.mark.parametrize("is_discrete", [False, True])
def test_it_agrees_with_scikit_learn_under_weights(positions, is_discrete):
    data = two_numbers(is_discrete=is_discrete)
    kind = ensemble.ExtraTreesClassifier if is_discrete else ensemble.ExtraTreesRegressor
    forest = kind(5, random_state=0).fit(data.X, data.y)

    class Forest(s.Classifier):
        domain = data.domain

        def _predict(self, rows):
            return forest.predict_proba(rows.X) if is_discrete else forest.predict(rows.X)

    found = s.partial_dependence(Forest(), data, *names(data, *positions), points=4)
    expected = inspection.partial_dependence(
        forest,
        np.array(data.X),
        list(positions),
        sample_weight=data.weights,
        custom_values=dict(zip(positions, found.values)),
        method="brute",
    )["average"]
    expected = np.moveaxis(expected, 0, -1) if is_discrete else expected[0]
    assert found.answers == pytest.approx(expected)


def test_a_label_gets_the_mean_answer_of_the_rows_that_are_given_it(heart):
    model = s.LogRegLearner(heart)
    found = s.partial_dependence(model, heart, "chest pain")
    for label, answer in zip(found.values[0], found.answers):
        changed = heart.with_column(heart.domain["chest pain"], [label] * len(heart))
        assert answer == pytest.approx(model(changed, s.GetProbabilities).mean(axis=0))


@pytest.mark.slow
@given(st.lists(st.integers(0, 3), min_size=12, max_size=12).filter(any))
def test_a_weight_counts_as_repeated_rows(counts):
    data = two_numbers(12).with_weights(None)
    model = s.KNNLearner(data, k=3)
    weighted = data.with_weights(counts)
    (name,) = names(data, 0)
    first = s.partial_dependence(model, weighted, name, points=5)
    second = s.partial_dependence(model, weighted.repeat(), name, points=5)
    assert first.answers == pytest.approx(second.answers)


@pytest.mark.parametrize("is_dropped", [False, True])
def test_a_formula_follows_its_raw_column(mpg, is_dropped):
    raw = mpg.select("weight", "horsepower")
    data = raw.derive("load", "weight / horsepower")
    data = data.drop("weight") if is_dropped else data
    model = s.LinearRegressionLearner(data)
    found = s.partial_dependence(model, data, "weight", values={"weight": [2000, 3000]})
    for value, answer in zip([2000, 3000], found.answers):
        frame = raw.to_pandas().assign(weight=value)
        assert answer == pytest.approx(model(frame).mean())


def test_steps_are_passed_through(mpg):
    model = s.PreprocessedLearner(s.LinearRegressionLearner(ridge=0), [s.Normalize()])(
        mpg.select("weight")
    )
    found = s.partial_dependence(model, mpg, "weight")
    slope, intercept = np.polyfit(mpg["weight"], mpg.y, 1)
    assert found.answers == pytest.approx(intercept + slope * found.values[0])


def test_decisions_are_the_models_own(titanic):
    model = s.ThresholdLearner(s.NaiveLearner(), target="yes", threshold=0.05)(titanic)
    assert s.partial_dependence(model, titanic, "sex").decisions.tolist() == [1, 1]


def test_a_wild_value_does_not_stretch_the_grid(mpg):
    weights = np.where(np.arange(len(mpg)) == 0, 999999, mpg["weight"])
    data = mpg.with_column("weight", weights)
    found = s.partial_dependence(s.MeanLearner(data), data, "weight")
    assert found.values[0].max() < 6000


def test_a_large_table_is_sampled_and_the_result_says_so(monkeypatch, mpg):
    model = s.LinearRegressionLearner(mpg)
    whole = s.partial_dependence(model, mpg, "weight")
    monkeypatch.setattr(dependence, "_MOST_ANSWERS", 4000)
    sampled = s.partial_dependence(model, mpg, "weight")
    assert "sample of 200 of the 398 rows" in str(sampled)
    assert sampled.answers == pytest.approx(whole.answers, abs=0.5)


def test_two_columns_export_a_row_for_each_pair(titanic):
    found = s.partial_dependence(s.NaiveLearner(titanic), titanic, "status", "sex")
    frame = found.to_pandas()
    assert list(frame.columns) == ["sex", "P(no)", "P(yes)"]
    assert frame["P(yes)"].tolist() == found.answers[..., 1].ravel().tolist()


@pytest.mark.parametrize(
    ("features", "options", "message"),
    [
        ((), {}, "one column or two"),
        (("weight", "origin", "cylinders"), {}, "one column or two"),
        (("weight", "weight"), {}, "twice"),
        (("wieght",), {}, "Did you mean 'weight'"),
        (("mpg",), {}, "is the class"),
        (("text",), {}, "free text"),
        (("blank",), {}, "no known value"),
        (("weight",), {"points": 1}, "points"),
        (("weight",), {"values": {"origin": [1]}}, "not asked for"),
        (("weight",), {"values": {"weight": 3}}, "list of known values"),
        (("weight",), {"values": {"weight": [None]}}, "list of known values"),
    ],
)
def test_a_mistake_is_named(mpg, features, options, message):
    data = mpg.with_column(s.String("text"), ["a"] * len(mpg))
    data = data.with_column("blank", np.full(len(mpg), np.nan))
    with pytest.raises((TypeError, ValueError, KeyError), match=message):
        s.partial_dependence(s.MeanLearner(mpg), data, *features, **options)


def test_a_learner_in_the_place_of_a_model_is_refused(mpg):
    with pytest.raises(TypeError, match="[Tt]rain"):
        s.partial_dependence(s.MeanLearner(), mpg, "weight")


def test_dropped_labels_that_a_formula_read_as_numbers_are_not_taken_for_their_positions(mpg):
    data = mpg.select("weight", "cylinders")
    data = data.with_column(s.Discrete("cylinders", [3, 4, 5, 6, 8]), data["cylinders"])
    data = data.derive("load", "weight / cylinders").drop("cylinders")
    with pytest.raises(s.DataError, match="Missing columns: 'cylinders'"):
        s.partial_dependence(s.LinearRegressionLearner(data), data, "weight")


def test_given_values_are_put_in_order(mpg):
    found = s.partial_dependence(s.MeanLearner(mpg), mpg, "weight", values={"weight": [3, 1, 2]})
    assert found.values[0].tolist() == [1, 2, 3]
