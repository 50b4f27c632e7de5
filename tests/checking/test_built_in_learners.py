"""Every public learner is discovered and checked; there is no list of exceptions."""

import inspect

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import satsuma as s

pytestmark = pytest.mark.slow

#: What a learner gets for a parameter that it cannot do without.
REQUIRED = {
    "learner": s.NaiveLearner(m=2),
    "grid": {"m": [1, 3]},
    "steps": [s.Impute(), s.Normalize()],
    "estimator": BernoulliNB(),
}
#: Other settings for those that need a continuous class, or would take minutes.
SETTINGS = {
    "TransformedLearner": {"learner": s.TreeLearner()},
    "GradientBoostingLearner": {"folds": 2, "rate": 0.3, "most_rounds": 20},
    "StackedLearner": {"learners": [s.TreeLearner(), s.KNNLearner()], "folds": 2},
}


def discovered():
    for name in s.__all__:
        cls = getattr(s, name)
        if isinstance(cls, type) and issubclass(cls, s.Learner) and cls._fit is not s.Learner._fit:
            parameters = inspect.signature(cls).parameters.values()
            required = {p.name: REQUIRED[p.name] for p in parameters if p.default is p.empty}
            yield cls(**required | SETTINGS.get(name, {}))


ESTIMATORS = [
    Ridge(),
    LogisticRegression(),
    DecisionTreeClassifier(),
    RandomForestClassifier(2),
    GradientBoostingClassifier(n_estimators=2),
    KNeighborsClassifier(),
    SVC(),
]
VARIANTS = [
    s.NaiveLearner(m=2, ddof=1),
    s.SmallLearner(scorer=s.GainRatio),
    *(
        s.PreprocessedLearner(s.NaiveLearner(), [step])
        for step in (
            *map(s.Discretize, ("frequency", "width", "entropy")),
            PCA(2),
            SelectKBest(k=2),
        )
    ),
    s.ThresholdLearner(s.NaiveLearner(), "yes", 0.2),
    s.SklearnLearner(LogisticRegression(class_weight={"bad": 2})),
    s.BaggedLearner(s.MeanLearner(), t=3),
    s.TunedLearner(s.BaggedLearner(s.MeanLearner(), t=2), {"t": [1, 2]}, s.RMSE, 2),
]


@pytest.mark.parametrize("learner", [*discovered(), *VARIANTS], ids=lambda x: repr(x)[:50])
def test_a_built_in_learner_keeps_every_law(learner):
    assert "keeps all" in repr(s.check_learner(learner, tables=5))


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_a_scikit_learn_model_is_not_accused(estimator):
    assert "keeps all" in repr(s.check_learner(s.SklearnLearner(estimator), tables=2))


def test_a_model_for_particular_columns_is_checked_on_the_authors_table(iris):
    columns = make_column_transformer((StandardScaler(), ["petal width"]))
    learner = s.SklearnLearner(make_pipeline(columns, LogisticRegression()))
    assert s.check_learner(learner, tables=0, data=iris).laws
    with pytest.raises(AssertionError, match="cannot work here"):
        s.check_learner(learner, tables=0, data=iris.drop("petal width"))


def test_a_learner_that_refuses_every_generated_table_is_told_to_pass_one():
    with pytest.raises(AssertionError, match="refuses every table. Pass one as data="):
        s.check_learner(s.PreprocessedLearner(s.NaiveLearner(), PCA(50)), tables=2)


@pytest.mark.parametrize("step", [s.Calendar("day"), s.Words("review")], ids=repr)
@pytest.mark.parametrize("learner", [s.NaiveLearner(m=1), s.LogRegLearner()], ids=repr)
def test_a_step_for_dates_or_text_keeps_every_law_on_a_table_that_has_them(step, learner):
    random = np.random.default_rng(0)
    days = np.datetime64("2023-01-01") + random.integers(0, 700, 80)
    words = random.choice(["good", "bad", "fine", "dull", "long", "fun"], (80, 3))
    is_liked = (words == "good").any(axis=1) ^ (random.random(80) < 0.2)
    domain = s.Domain(
        [s.Continuous("price"), s.Discrete("shop", ["a", "b", "c"])],
        s.Discrete("liked", ["no", "yes"]),
    )
    X = np.column_stack([random.normal(size=80), np.arange(80) % 3])
    data = s.Table.from_numpy(X, 1.0 * is_liked, domain)
    data = data.with_column(s.String("day"), days.astype(str))
    data = data.with_column(s.String("review"), [" ".join(row) for row in words])
    assert s.check_learner(s.PreprocessedLearner(learner, [step]), tables=0, data=data).laws


def test_discovery_finds_plain_learners_wrappers_and_the_bridge():
    assert {s.NaiveLearner, s.TunedLearner, s.SklearnLearner} <= set(map(type, discovered()))


def test_the_default_stack_keeps_every_law():
    assert "keeps all" in repr(s.check_learner(s.StackedLearner(folds=2), tables=1))
