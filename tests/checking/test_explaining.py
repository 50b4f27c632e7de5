import textwrap

import pytest

import satsuma as s
from satsuma.checking.laws import applicable
from tests.checking.learners import Centroid, Deciding, Kernel, Linear
from tests.checking.planted import (
    FAULTS,
)
from tests.checking.real_learners import (
    FewRows,
    Forest,
    GeometricMean,
    Perceptron,
)

pytestmark = pytest.mark.usefixtures("no_shrinking")


def failure(learner):
    with pytest.raises(AssertionError) as caught:
        s.check_learner(learner, tables=3)
    return str(caught.value)


def pasted(message):
    """The facts that the message's lines would set in a class."""
    _, _, rest = message.partition("paste them into its class:\n")
    facts = {}
    exec(textwrap.dedent(rest.partition("It would then")[0]), {}, facts)
    return facts


def stating(learner, facts):
    vars(learner := s.protocol.fresh(learner)).update(facts)
    return learner


def refuses_weights(data):
    if data.explicit_weights is not None:
        raise NotImplementedError("no weights")
    return s.NaiveLearner(data)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "facts"),
    [
        (Forest(), {"draws_samples": True, "uses_order": ("columns",)}),
        (Perceptron(), {"takes_weights": False, "uses_order": ("rows",)}),
        (FewRows(), {"weighs_evidence": True}),
        (Deciding("rare threshold"), {"own_decisions": True}),
        (Kernel("labels as numbers"), {"uses_order": ("labels",)}),
        (GeometricMean(), {"task": "regression", "discrete_only": True, "positive_only": True}),
    ],
    ids=lambda x: repr(x)[:25],
)
def test_one_message_has_all_the_facts_that_a_sound_learner_lacks(learner, facts):
    message = failure(learner)
    assert pasted(message) == facts
    assert "It would then keep all laws." in message
    assert s.check_learner(stating(learner, facts), tables=3).laws


@pytest.mark.slow
def test_a_function_is_told_its_facts_too():
    assert pasted(failure(lambda data: s.MeanLearner(data))) == {"task": "regression"}
    assert pasted(failure(refuses_weights)) == {"takes_weights": False}


@pytest.mark.slow
@pytest.mark.parametrize(
    "learner",
    [
        Linear("squares weights", "regression"),
        Centroid("forgets absent classes"),
        FAULTS["refitting_repeats"],
        FAULTS["weights_count_either_way"],
        FAULTS["valid_answers"],
    ],
)
def test_no_fact_is_offered_for_a_plain_bug(learner):
    assert pasted(failure(learner)) == {}


def test_what_the_facts_leave_unexplained_is_named():
    _, _, left = failure(Deciding("least probable")).partition("break only these laws:\n")
    assert left.startswith(f"- {applicable.not_worse_than_guessing.__doc__}\n\n")


@pytest.mark.slow
def test_trying_facts_leaves_the_learner_as_it_was():
    failure(learner := GeometricMean())
    assert vars(learner) == vars(GeometricMean())
