import runpy

import numpy as np
import pytest

import satsuma as s
from satsuma.checking import shrinking
from tests.checking.planted import (
    ByRow,
    Prior,
    prior,
)
from tests.checking.real_learners import (
    FewRows,
    Forest,
)
from tests.tables import ROOT


def test_a_learner_that_takes_no_weights_cannot_be_given_any(titanic):
    learner = prior(
        takes_weights=False, __call__=staticmethod(lambda data, weight=None: Prior(data))
    )
    with pytest.raises(s.DataError, match="cannot use weights"):
        s.fit(learner, titanic.with_weights(1 + titanic.y))


@pytest.mark.slow
def test_the_laws_reach_the_end_of_the_authors_table(heart):
    class Hasty(s.Learner):
        def __init__(self, **facts):
            vars(self).update(facts)

        def _fit(self, data):
            return s.NaiveLearner(data.with_weights(None) if len(data) > 250 else data)

    for learner in (Hasty(), Hasty(draws_samples=True), Hasty(weighs_evidence=True)):
        with pytest.raises(AssertionError, match=r"\* Weights"):
            s.check_learner(learner, 0, data=heart)


@pytest.mark.slow
def test_a_learner_that_weighs_evidence_owes_ratios_in_place_of_repeated_rows():
    class Smoothed(s.Learner):
        def __init__(self, weights, weighs_evidence=True):
            self.weights = weights
            self.weighs_evidence = weighs_evidence

        def _fit(self, data):
            return s.NaiveLearner(data, self.weights(data), m=2)

    assert "Only the ratios" in repr(s.check_learner(Smoothed(s.evidence), 10))
    for learner, words in [
        (Smoothed(s.evidence, False), r"repeated rows.*state\s+weighs_evidence"),
        (Smoothed(lambda data: data.weights), "Only the ratios"),
        (Smoothed(lambda data: np.ones(len(data))), "follows the heavy"),
    ]:
        with pytest.raises(AssertionError, match=f"(?s)breaks 1 of.*{words}"):
            s.check_learner(learner, 3)


@pytest.mark.slow
def test_a_wrapper_is_not_blamed_for_a_setting_in_units_of_weight():
    assert "Only the ratios" in repr(s.check_learner(s.CalibratedLearner(s.NaiveLearner()), 1))
    learner = s.BaggedLearner(s.CalibratedLearner(s.NaiveLearner(m=2), 2), t=1)
    assert "Only the ratios" not in repr(s.check_learner(learner, 1))


@pytest.mark.slow
@pytest.mark.parametrize("m", [5, 25])
def test_a_selector_that_ranks_without_the_weight_argument_is_found(m, monkeypatch):
    monkeypatch.setattr(shrinking, "_MOST_TRIES", 10)
    learner = runpy.run_path(str(ROOT / "docs/examples/own_learners.py"))["SmallLearner"](m)
    with pytest.raises(AssertionError, match="breaks 1 of .*\n\n.*`weight` argument"):
        s.check_learner(learner, tables=10)


def test_a_small_ensemble_is_not_blamed_for_the_chance_in_its_samples():
    assert s.check_learner(Forest(draws_samples=True, uses_order=("columns",)), tables=2).laws


@pytest.mark.slow
def test_weights_that_reach_only_a_small_part_of_a_model_are_found(no_shrinking):
    class Mostly(s.Learner):
        draws_samples = True

        def _fit(self, data):
            weighted = s.NaiveLearner(data)
            unweighted = s.NaiveLearner(data.with_weights(None))

            def blended(row, mode=s.GetValue):
                p = np.array([list(x(row, s.GetProbabilities)) for x in (weighted, unweighted)])
                return ByRow(data.domain, [0.1, 0.9] @ p)(row, mode)

            return blended

    with pytest.raises(AssertionError, match=r"only\s+1\d%\s+of\s+the\s+way"):
        s.check_learner(Mostly(), tables=1)


def test_a_learner_that_takes_counts_must_read_them_as_rows(no_shrinking):
    facts = {"weighs_evidence": True, "takes_counts": True}
    with pytest.raises(AssertionError, match=r"breaks 1 of .*\n\n\* A frequency table"):
        s.check_learner(FewRows(**facts), tables=1)
