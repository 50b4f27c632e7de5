"""Weights are ratios, and counts are rows: for everything public, with no list of exceptions.

The bridge is no part of this, because it passes weights on unchanged.
"""

import inspect
from functools import cache

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import satsuma as s
from tests.tables import tables

TASKS = ("classification", "regression")
FACTORS = st.sampled_from([1e-6, 0.01, 1 / 3, 2, 50, 1234.5, 1e6]) | st.floats(1e-6, 1e6)


def public(kind):
    found = [getattr(s, name) for name in s.__all__]
    subclasses = [x for x in found if isinstance(x, type) and issubclass(x, kind)]
    return [x for x in subclasses if x not in (kind, s.Wrapper, s.SklearnLearner)]


def built(cls, base, step=None):
    """With default settings, and whatever it cannot do without."""
    needed = {"learner": base, "grid": {"name": ["a", "b"]}, "steps": [step or s.Impute()]}
    parameters = inspect.signature(cls).parameters.values()
    return cls(**{x.name: needed[x.name] for x in parameters if x.default is x.empty})


def with_texts(data):
    """The table with the dates and the words that steps need. They follow from its features."""
    keys = (np.nansum(abs(data.X), axis=1) % 28).astype(int)
    data = data.with_column(s.String("date"), [f"2024-02-{key + 1:02}" for key in keys])
    return data.with_column(s.String("note"), [f"w{key % 3} v{key % 4}" for key in keys])


STEPS_FOR_A_COLUMN = {s.Calendar: s.Calendar("date"), s.Words: s.Words("note", most=4)}
STEPS = [
    *(STEPS_FOR_A_COLUMN.get(cls) or cls() for cls in public(s.Preprocessor)),
    *map(s.Discretize, ("width", "entropy")),
    s.Normalize("range"),
]


def around(base):
    wrappers = (built(cls, base) for cls in public(s.Wrapper))
    steps = [x for x in STEPS if base.task != "regression" or not x.weighs_evidence]
    return [*wrappers, *(built(s.PreprocessedLearner, base, step) for step in steps)]


BASES = s.NaiveLearner(), s.LogRegLearner(), s.LinearRegressionLearner()
ALL = [
    *(built(cls, BASES[0]) for cls in public(s.Learner)),
    *(learner for base in BASES for learner in around(base)),
    s.BalancedLearner(s.LogRegLearner(), {"a": 3}),
]
LEARNERS = {
    f"{learner!r}, {task}": (learner, task)
    for learner in ALL
    for task in TASKS
    if learner.task in (task, "both")
    and getattr(learner, "learner", learner).task in (task, "both")
}
SCORES = [x for name in s.__all__ if hasattr(x := getattr(s, name), "per_fold")]


@cache
def real(task):
    """Rows with unknowns and both kinds of features, and survey weights that are whole."""
    data = s.Table("heart_disease" if task == "classification" else "auto-mpg")[::4]
    if task == "classification":
        data = data.with_column(data.domain.class_var.name, np.where(data.y, "a", "b"))
    return data.with_weights(np.random.default_rng(0).integers(0, 9, len(data)))


def outcome(compute, data):
    try:
        return compute(data)
    except (s.DataError, s.UndefinedScore) as refusal:
        return type(refusal).__name__


def assert_alike(first, second):
    if isinstance(first, str | s.Domain) or isinstance(second, str):
        assert first == second
    else:
        np.testing.assert_allclose(first, second, rtol=1e-5, atol=1e-6)


def assert_only_ratios_matter(compute, task, examples):
    @settings(max_examples=examples)
    @given(tables(task, least=2), FACTORS)
    @example(real(task), 1e-6)
    @example(real(task), 1e6)
    def law(data, factor):
        scaled = data.with_weights(data.weights * factor)
        assume(not data.is_counted and not scaled.is_counted)
        assert_alike(outcome(compute, data), outcome(compute, scaled))

    assert not isinstance(outcome(compute, real(task)), str)
    law()


def answers(learner, data, rows=None):
    """The numbers and the values for each row."""
    if isinstance(learner, s.ThresholdLearner):
        learner = s.ThresholdLearner(learner.learner, data.domain.classes[-1])
    answer = s.predict(learner(with_texts(data)), with_texts(data if rows is None else rows))
    return np.column_stack([answer.numbers, answer.values])


def few():
    return settings().max_examples // 8


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", LEARNERS)
def test_a_model_depends_only_on_the_ratios_of_weights(name):
    learner, task = LEARNERS[name]
    assert_only_ratios_matter(lambda data: answers(learner, data), task, few())


@pytest.mark.slow
@pytest.mark.parametrize("step", STEPS, ids=repr)
def test_a_step_depends_only_on_the_ratios_of_weights(step):
    assert_only_ratios_matter(lambda data: step(with_texts(data)).X, "classification", 4 * few())


@pytest.mark.slow
@pytest.mark.parametrize("scorer", public(s.Scorer))
def test_a_score_of_features_depends_only_on_the_ratios_of_weights(scorer):
    def scores(data):
        return [scorer()(feature, data) for feature in data.domain.features]

    assert_only_ratios_matter(scores, scorer.task, 4 * few())


def plain(task):
    return s.NaiveLearner() if task == "classification" else s.LinearRegressionLearner()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("score", SCORES, ids=lambda x: x.name)
def test_a_score_and_its_interval_depend_only_on_the_ratios_of_weights(score):
    learner = plain(score.task) if score.task == "regression" else s.LogRegLearner()
    for compute in (score, score.interval):
        assert_only_ratios_matter(
            lambda data, compute=compute: compute(s.cross_validation([learner], data, 2)),
            score.task,
            few(),
        )


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("task", TASKS)
def test_importance_and_tests_depend_only_on_the_ratios_of_weights(task):
    def figures(data):
        baseline = s.MajorityLearner() if task == "classification" else s.MeanLearner()
        found = s.compare([plain(task), baseline], data, folds=3)
        ranking = s.permutation_importance(plain(task)(data), data)
        return [found.t_test().p, *(ranking[x] for x in data.domain.features)]

    data = real(task)
    for factor in (1e-6, 1e6):
        assert_alike(figures(data), figures(data.with_weights(data.weights * factor)))


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("learner", [s.LogRegLearner, s.LinearRegressionLearner])
def test_the_errors_of_coefficients_depend_only_on_the_ratios_of_weights(learner, grouped):
    data = real(learner.task)
    data = data.select(data.domain.continuous_features[:3])
    data = data.with_groups(np.arange(len(data)) % 12) if grouped else data

    def figures(factor):
        model = learner(data.with_weights(data.weights * factor), ridge=0)
        errors = dict(model.standard_errors)
        return [[x, *model.interval(name)] for name, x in errors.items()]

    for factor in (1e-6, 0.37, 1e6):
        assert_alike(figures(1), figures(factor))


@cache
def counted():
    frame = s.Table("titanic")[::7].to_pandas().value_counts().reset_index()
    frame["survived"] = np.where(frame["survived"] == "yes", "a", "b")
    frame["crew"] = (frame["status"] == "crew") + 0.5 * (frame["sex"] == "male")
    return s.Table(frame, target="survived", weights="count", types={"crew": "continuous"})


def unstated(data):
    return s.LogRegLearner(data)


unstated.task = "classification"
FOR_COUNTS = {name: x for name, (x, task) in LEARNERS.items() if task == "classification"} | {
    repr(x): x
    for x in around(unstated)
    if x.task != "regression" and not isinstance(x, s.TunedLearner)
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", FOR_COUNTS)
def test_a_frequency_table_gets_the_answer_of_its_rows(name):
    learner = FOR_COUNTS[name]
    data = counted()
    assert with_texts(data).is_counted
    assert_alike(answers(learner, data), answers(learner, data.repeat(), data))


def test_class_weights_never_make_a_frequency_table():
    rows = counted().with_weights(None)
    small, large = (s.BalancedLearner(s.LogRegLearner(), {"a": x, "b": 2 * x}) for x in (1, 50))
    assert_alike(answers(small, rows), answers(large, rows))


def test_discovery_finds_every_kind():
    assert {s.TreeLearner, s.MeanLearner, s.BoostedLearner} <= set(map(type, ALL))
    assert s.AUC in SCORES
    assert s.Gini in public(s.Scorer)
    assert s.Continuize() in STEPS
