import numpy as np
import pytest

import satsuma as s

WAYS = [
    lambda train, test: s.learn_and_test_on_test_data([s.NaiveLearner], train, test),
    lambda train, test: s.test_on_data([s.NaiveLearner(train)], test),
]


@pytest.fixture
def train(read):
    return read("x,y\n2,b\n3,b\n8,c\n9,c\n")


@pytest.mark.parametrize("way", WAYS)
def test_a_test_table_is_matched_by_label_and_new_classes_count_as_missed(read, train, way):
    results = way(train, read("Y,x\nc,8\na,2\nb,3\n?,4\n"))
    assert results.class_var.values == ("b", "c", "a")
    assert s.CA(results) == [2 / 3]


def test_a_test_table_without_the_class_is_refused(read, train):
    with pytest.raises(s.DataError, match="no column 'y'"):
        s.test_on_data({"m": s.NaiveLearner(train)}, read("x,z\n1,b\n"))


def test_a_test_table_with_other_labels_is_refused(read, train):
    with pytest.raises(s.DataError, match="No class in the test data can be matched"):
        s.test_on_data(s.NaiveLearner(train), read("x,y\n1,yes\n"))


def test_a_given_mean_explains_nothing_of_its_own_rows(mpg):
    assert s.R2(s.test_on_data(s.MeanLearner(mpg), mpg)) == pytest.approx([0])


def test_a_tested_model_is_told_nothing(iris):
    class Even(s.Classifier):
        def _predict(self, data):
            return np.full((len(data), 3), 1 / 3)

    s.test_on_data(model := Even(), iris)
    assert not vars(model)
