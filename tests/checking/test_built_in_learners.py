"""Every public learner is discovered and checked; there is no list of exceptions."""

import inspect

import pytest
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import BernoulliNB

import satsuma as s

REQUIRED = {
    "learner": s.SmallLearner(m=2),
    "grid": {"m": [1, 3]},
    "steps": [s.Impute(), s.Normalize()],
    "estimator": BernoulliNB(),
}


def discovered():
    for name in s.__all__:
        cls = getattr(s, name)
        if isinstance(cls, type) and issubclass(cls, s.Learner) and cls._fit is not s.Learner._fit:
            parameters = inspect.signature(cls).parameters.values()
            yield cls(**{p.name: REQUIRED[p.name] for p in parameters if p.default is p.empty})


VARIANTS = [
    s.NaiveLearner(m=2, ddof=1),
    s.SmallLearner(scorer=s.GainRatio),
    *(
        s.PreprocessedLearner(s.NaiveLearner(), [s.Discretize(x)])
        for x in ("frequency", "width", "entropy")
    ),
    s.BaggedLearner(s.MeanLearner(), t=3),
    s.TunedLearner(s.BaggedLearner(s.MeanLearner()), {"t": [1, 2]}, s.RMSE, 2),
    s.SklearnLearner(Ridge()),
]


@pytest.mark.parametrize("learner", [*discovered(), *VARIANTS], ids=lambda x: repr(x)[:50])
def test_a_built_in_learner_keeps_every_law(learner):
    assert "keeps all" in repr(s.check_learner(learner))


def test_discovery_finds_them_all():
    assert len(list(discovered())) == 12
