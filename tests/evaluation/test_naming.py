from functools import partial

import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import satsuma as s
from satsuma.evaluation.naming import named_learners

NAIVE, MAJORITY = s.NaiveLearner(), s.MajorityLearner()


def smoothed(data, m=0):
    return s.NaiveLearner(data, m=m)


class Heir(s.NaiveLearner):
    pass


@pytest.mark.parametrize(
    ("learners", "names"),
    [
        ([NAIVE, s.BaggedLearner(NAIVE)], ["naive", "bagged"]),
        ([NAIVE, s.NaiveLearner(m=2), MAJORITY], ["naive (m=0)", "naive (m=2)", "majority"]),
        ([NAIVE, NAIVE], ["naive #1", "naive #2"]),
        ([NAIVE, Heir()], ["naive (NaiveLearner)", "naive (Heir)"]),
        ([partial(smoothed, m=m) for m in (1, 2)], ["smoothed (m=1)", "smoothed (m=2)"]),
        (
            [
                s.PreprocessedLearner(x, [s.Impute()])
                for x in (NAIVE, MAJORITY, s.NaiveLearner(m=2))
            ],
            ["preprocessed (naive, m=0)", "preprocessed (majority)", "preprocessed (naive, m=2)"],
        ),
        (
            [s.PreprocessedLearner(NAIVE, [step]) for step in (s.Impute(), s.Normalize())],
            ["preprocessed (steps=[Impute()])", "preprocessed (steps=[Normalize()])"],
        ),
        (
            [s.SmallLearner(s.NaiveLearner(m=m)) for m in (1, 2)],
            ["small (base_learner.m=1)", "small (base_learner.m=2)"],
        ),
        (
            [s.SklearnLearner(DecisionTreeClassifier(max_depth=x)) for x in (1, 2, None)],
            [f"DecisionTreeClassifier (max_depth={x})" for x in (1, 2, None)],
        ),
        (
            [s.SklearnLearner(make_pipeline(StandardScaler(), SVC(C=x))) for x in (1, 9)],
            ["SVC (C=1)", "SVC (C=9)"],
        ),
        (
            [s.SklearnLearner(x) for x in (SVC(), make_pipeline(StandardScaler(), SVC()))],
            ["SVC", "SVC (Pipeline)"],
        ),
    ],
)
def test_learners_of_one_name_are_told_apart_by_what_differs(learners, names):
    assert list(named_learners(learners)) == names


def test_a_comparison_and_a_cross_validation_use_the_same_names(iris):
    learners = [s.TreeLearner(depth=depth) for depth in (1, 2, 3)]
    names = [f"tree (depth={depth})" for depth in (1, 2, 3)]
    assert s.compare(learners, iris, folds=2).learners == names
    assert s.cross_validation(learners, iris, 2).names == names


def test_a_table_in_the_place_of_the_learners_is_told_so(iris):
    with pytest.raises(TypeError, match="wrong place"):
        s.compare(iris, [NAIVE])


def test_results_have_the_distinct_names(iris):
    learners = [s.SmallLearner(m=1), s.SmallLearner(m=2), s.NaiveLearner, s.NaiveLearner()]
    assert s.cross_validation(learners, iris, 2).names == [
        "small (m=1)",
        "small (m=2)",
        "naive #1",
        "naive #2",
    ]
