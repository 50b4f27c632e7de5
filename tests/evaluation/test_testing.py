import numpy as np
import pytest

import satsuma as s

NAIVE = [s.NaiveLearner()]


@pytest.fixture
def counted(titanic):
    frame = titanic.to_pandas().value_counts().reset_index()
    return s.Table(frame, target="survived", weights="count")


def test_a_frequency_table_is_never_dealt_cell_by_cell(counted):
    for deal in (
        lambda: s.cross_validation(NAIVE, counted),
        lambda: s.cross_validation(NAIVE, counted.select("sex"), np.arange(len(counted)) % 2),
        lambda: s.cross_validation(NAIVE, counted, [(range(9), range(9, 20))]),
        lambda: s.leave_one_out(NAIVE, counted),
        lambda: s.proportion_test(NAIVE, counted),
        lambda: s.learning_curve(NAIVE, counted, folds="status"),
        lambda: s.split(counted),
    ):
        with pytest.raises(s.DataError, match=r"data\.repeat\(\)"):
            deal()


def test_a_frequency_table_that_is_not_dealt_gets_the_answer_of_its_rows(counted):
    rows, model = counted.repeat(), s.NaiveLearner(counted)
    for test in (
        lambda data: s.AUC(s.cross_validation(NAIVE, data, "status")),
        lambda data: s.F1(s.test_on_data(model, data)),
        lambda data: s.F1.interval(s.learn_and_test_on_test_data(NAIVE, data, rows))[0],
        lambda data: s.permutation_importance(model, data)["sex"],
    ):
        assert test(counted) == pytest.approx(test(rows))
    with pytest.raises(s.UndefinedScore, match="repeat"):
        s.CA.interval(s.test_on_data(model, counted))


def test_repeated_splits_test_a_rare_class_as_often_as_any_other():
    labels = np.repeat(["elm", "oak", "yew"], [49, 49, 2])
    data = s.Table.from_numpy(np.random.default_rng(0).normal(size=(100, 2)), labels)
    for proportion in 0.8, 0.2:
        results = s.proportion_test([s.MajorityLearner()], data, proportion, repeats=30)
        assert np.mean(results.actual == 2) == pytest.approx(0.02, abs=0.004)


def test_swapped_arguments_are_told_what_to_type(iris):
    for test in s.cross_validation, s.leave_one_out, s.proportion_test, s.learning_curve:
        with pytest.raises(TypeError, match=rf"Type {test.__name__}\(learners, data\)"):
            test(iris, NAIVE)
    with pytest.raises(TypeError, match=r"\(learners, train, test\)"):
        s.learn_and_test_on_test_data(iris, iris, NAIVE)
    with pytest.raises(TypeError, match=r"\(classifiers, data\)"):
        s.test_on_data(iris, s.NaiveLearner(iris))
    with pytest.raises(TypeError, match=r"\(model, data\)"):
        s.permutation_importance(iris, s.NaiveLearner(iris))


def test_a_tested_model_is_told_nothing(iris):
    class Even(s.Classifier):
        def _predict(self, data):
            return np.full((len(data), 3), 1 / 3)

    s.test_on_data(model := Even(), iris)
    assert not vars(model)
