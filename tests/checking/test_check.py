"""The checker as a whole: sound learners pass, and faults are found and reported."""

import sys

import pytest

import satsuma as s
from satsuma.evaluation.running import progress_bar
from tests.checking.learners import FAULTY, SOUND
from tests.checking.planted import (
    Baseline,
    ByRow,
    OldStyle,
    Prior,
    frequencies,
    prior,
)


@pytest.mark.slow
@pytest.mark.parametrize(
    "learner",
    [
        Prior,
        OldStyle(),
        lambda data: s.NaiveLearner(data),
        prior(model=ByRow, __init__=lambda self: vars(self).update(log=sys.__stdout__)),
        prior(
            takes_weights=False, discrete_only=True, answer=lambda _, data: frequencies(data, None)
        ),
        s.BaggedLearner(lambda data: Prior(data), t=2),
        s.SmallLearner(Baseline()),
        Baseline(),
    ],
)
def test_a_sound_learner_passes(learner):
    assert len(s.check_learner(learner, tables=8).laws) >= 13


@pytest.mark.slow
@pytest.mark.parametrize("name", SOUND)
def test_a_sound_model_is_not_accused(name):
    assert "keeps all" in repr(s.check_learner(SOUND[name], tables=2))


@pytest.mark.slow
@pytest.mark.parametrize("name", FAULTY)
def test_a_slip_in_a_real_model_is_caught(name, no_shrinking):
    learner, words = FAULTY[name]
    with pytest.raises(AssertionError, match=rf"\n\* .*{words}"):
        for tables in (2, 8, 40):  # most slips show at once
            s.check_learner(learner, tables)


@pytest.mark.slow
def test_a_slow_check_shows_one_bar(monkeypatch, capsys):
    monkeypatch.setattr(progress_bar, "DELAY", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    s.check_learner(s.OptimizedSmallLearner(), 1)
    shown = capsys.readouterr().err
    assert "check/s" in shown
    assert "fold" not in shown
