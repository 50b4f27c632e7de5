import numpy as np
import pytest

import satsuma as s
from tests.checking.planted import (
    Prior,
    frequencies,
    prior,
)
from tests.checking.real_learners import (
    Costs,
    GeometricMean,
)


def test_the_laws_also_run_on_the_authors_table(heart):
    learner = prior(answer=lambda _, data: frequencies(data[:100], data.weights[:100]))
    with pytest.raises(AssertionError, match="(?s)order of the rows.*given as data="):
        s.check_learner(learner, tables=2, data=heart)


def test_the_authors_table_may_have_derived_features_groups_and_weights(heart):
    rows = np.arange(len(heart))
    rich = s.Discretize()(heart).with_column("ward", rows % 9).with_groups("ward")
    assert "on 1 table:" in repr(
        s.check_learner(s.NaiveLearner(), 0, data=rich.with_weights(rows / 99))
    )


def test_a_function_gets_the_task_of_the_authors_table(mpg):
    assert s.check_learner(lambda data: s.MeanLearner(data), tables=2, data=mpg).laws


def test_an_authors_table_of_another_task_is_refused(mpg):
    with pytest.raises(s.DataError, match="does classification"):
        s.check_learner(Prior(), data=mpg)


@pytest.mark.slow
def test_a_column_of_inner_folds_is_not_checked_as_a_feature():
    learner = s.TunedLearner(s.NaiveLearner(), {"m": [0, 2]}, folds="gender")
    assert "keeps all" in repr(s.check_learner(learner, tables=0, data=s.Table("heart_disease")))


@pytest.mark.slow
@pytest.mark.parametrize("only_labels", [False, True])
def test_on_the_authors_table_alone_a_matrix_of_costs_passes(heart, only_labels):
    assert s.check_learner(Costs(s.NaiveLearner(), only_labels=only_labels), 0, data=heart).laws


@pytest.mark.slow
def test_a_learner_that_takes_only_the_authors_table_is_told_of_tables_0(heart, no_shrinking):
    with pytest.raises(AssertionError, match=r"pass\s+tables=0"):
        s.check_learner(Costs(s.NaiveLearner()), 3, data=heart)


@pytest.mark.slow
def test_a_learner_for_a_positive_class_gets_only_such_tables():
    facts = {"task": "regression", "discrete_only": True, "positive_only": True}
    assert s.check_learner(type("Stated", (GeometricMean,), facts), tables=10).laws
