import numpy as np
import pytest
from hypothesis import given
from sklearn import metrics

import satsuma as s
from tests.evaluation.scores.answers import (
    results,
)


@pytest.mark.slow
@given(results())
def test_scores_of_all_rows_together_agree_with_scikit_learn(found):
    pair = (found.actual, found.predicted[0])
    weights = {"sample_weight": found.weights}
    default = "binary" if len(found.class_var.values) == 2 else "macro"
    for score, measure in (
        (s.Precision, metrics.precision_score),
        (s.Recall, metrics.recall_score),
        (s.F1, metrics.f1_score),
    ):
        for average in (None, "macro", "weighted", "micro"):
            assert score(found, average=average)[0] == pytest.approx(
                measure(*pair, average=average or default, **weights)
            )
        assert score(found, target="0")[0] == pytest.approx(
            measure(*pair, average=None, **weights)[0]
        )
    assert s.MCC(found)[0] == pytest.approx(metrics.matthews_corrcoef(*pair, **weights))
    matrix = s.confusion_matrices(found)[0]
    np.testing.assert_allclose(matrix, metrics.confusion_matrix(*pair, **weights))
    assert matrix["0", "1"] == matrix[0, 1] == matrix.counts[0, 1]


def test_a_macro_average_survives_any_one_wrong_answer():
    domain = s.Domain([s.Discrete("bark", list("abcd"))], s.Discrete("tree", list("ABCD")))
    train = s.Table(domain, [[bark, bark.upper()] for bark in "abcd"] * 3)
    for wrong in ["d", "A"], ["a", "D"], ["b", "A"]:
        test = s.Table(domain, [[bark, bark.upper()] for bark in "abc"] * 9 + [wrong])
        found = s.learn_and_test_on_test_data([s.NaiveLearner()], train, test)
        answers = found.actual, found.predicted[0]
        recall = metrics.recall_score(*answers, labels=np.unique(found.actual), average="macro")
        precision = metrics.precision_score(*answers, average="macro", zero_division=0)
        assert s.Recall(found) + s.Precision(found) == pytest.approx([recall, precision])
        assert s.F1(found) == pytest.approx([metrics.f1_score(*answers, average="macro")])


def test_many_matrices_print_the_first_few_and_export_all(zoo):
    found = s.cross_validation({str(m): s.NaiveLearner(m=m) for m in range(20)}, zoo, 2)
    matrices = s.confusion_matrices(found)
    assert "16 more" in repr(matrices)
    np.testing.assert_array_equal(matrices.to_pandas(), np.vstack(matrices))


def test_a_matrix_says_whether_it_is_weighted(zoo):
    plain = s.cross_validation([s.NaiveLearner], zoo, 2)
    thirds = s.cross_validation([s.NaiveLearner], zoo.with_weights([1 / 3] * len(zoo)), 2)
    assert "weighted" not in repr(s.confusion_matrices(plain))
    assert "weighted" in repr(s.confusion_matrices(thirds))


def test_a_weighted_matrix_is_exported_without_rounding(zoo):
    thirds = s.cross_validation([s.NaiveLearner], zoo.with_weights([1 / 3] * len(zoo)), 2)
    matrix = s.confusion_matrices(thirds)[0]
    np.testing.assert_array_equal(matrix.to_pandas(), matrix.counts)
