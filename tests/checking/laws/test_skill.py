import re

import pytest

import satsuma as s
from tests.checking.learners import Deciding
from tests.checking.real_learners import (
    Backwards,
    Boosting,
    Costs,
)


@pytest.mark.slow
@pytest.mark.parametrize(
    "learner",
    [
        Boosting("flips the gradient"),
        Boosting("flips the gradient", "regression"),
        Boosting("steps too far", "regression"),
        Backwards(),
        Backwards(task="regression"),
        Deciding("least probable", own_decisions=True),
    ],
    ids=repr,
)
def test_a_model_that_is_worse_than_guessing_breaks_that_law_alone(learner):
    with pytest.raises(AssertionError, match=r"breaks 1 of .*\n\n\* .*worse than guessing"):
        s.check_learner(learner, tables=1)


def test_the_authors_table_shows_it_too(heart):
    with pytest.raises(AssertionError, match=r"(?s)worse than guessing.*your table"):
        s.check_learner(Costs(s.NaiveLearner(), slip=True), 0, data=heart)


@pytest.mark.slow
@pytest.mark.parametrize(("task", "score"), [("classification", "AUC"), ("regression", "R2")])
def test_the_report_says_how_much_better_than_guessing_a_model_is(task, score):
    report = repr(s.check_learner(Boosting(task=task), tables=1))
    value = re.search(rf"is better than guessing.\nIts {score} is ([\d.]+),", report)[1]
    assert float(value) > 0.6


class Highest(s.Learner):
    task = "regression"

    def _fit(self, data):
        return s.MeanLearner(data[data.y == data.y.max()])


@pytest.mark.parametrize("learner", [s.MajorityLearner(), s.MeanLearner(), Highest()], ids=repr)
def test_a_baseline_is_no_better_than_guessing_and_passes(learner):
    assert "no better than guessing" in repr(s.check_learner(learner, tables=1))


def test_a_table_with_one_class_value_says_nothing_of_skill(iris, mpg):
    assert s.check_learner(s.MajorityLearner(), 0, data=iris[:50]).skill == []
    assert s.check_learner(s.MeanLearner(), 0, data=mpg[mpg.y == 18]).skill == []
