"""Every fast path equals plain refitting on a rebuilt table."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satsuma as s
from satsuma.data.scope import current_cache, inner
from satsuma.statistics import Counts, Moments, counts
from tests.benchmarks.measuring import arrays
from tests.tables import hard_tables, rebuilt, tables


def refitted(learner):
    return lambda data: learner(rebuilt(data))


def assert_equals_refitting(learner, data, test=s.cross_validation, **options):
    fast, plain = test([learner, refitted(learner)], data, **options).probabilities
    np.testing.assert_allclose(fast, plain, atol=1e-6)


@pytest.mark.slow
@given(
    hard_tables((12, 40, 900)),
    st.sampled_from([s.NaiveLearner(), s.NaiveLearner(m=2, ddof=1), s.SmallLearner(m=3)]),
)
def test_folds_equal_refitting(data, learner):
    assert_equals_refitting(learner, data, folds=3)
    assert_equals_refitting(learner, data, s.proportion_test, repeats=2)


@pytest.mark.slow
@given(
    hard_tables() | tables(least=2),
    st.sampled_from([s.NaiveLearner(), s.NaiveLearner(m=2, ddof=1)]),
)
def test_leave_one_out_equals_refitting(data, learner):
    assert_equals_refitting(learner, data, s.leave_one_out)


@pytest.mark.slow
@settings(max_examples=10)
@given(hard_tables((12,)))
def test_leave_one_out_of_a_wrapper_equals_refitting(data):
    assert_equals_refitting(s.SmallLearner(m=2), data, s.leave_one_out)


@pytest.mark.slow
@settings(max_examples=20)
@given(hard_tables((40,)))
def test_every_m_is_scored_as_by_refitting(data):
    ms = [1, 3, 6, 9]
    fast = s.OptimizedSmallLearner(data, ms=ms, score=s.Brier_score).scores
    plain = s.cross_validation([refitted(s.SmallLearner(m=m)) for m in ms], data, 5)
    assert list(fast.values()) == pytest.approx(s.Brier_score(plain), abs=1e-6)


@pytest.mark.slow
@given(hard_tables((40, 900)))
def test_statistics_equal_a_plain_count(data):
    counts, moments = s.class_counts(data), s.class_moments(data)
    for c in np.unique(data.y).astype(int):
        rows = data[data.y == c]
        for at in range(4):
            slots = np.nan_to_num(rows.X[:, at], nan=-1).astype(int) + 1
            expected = np.bincount(slots, rows.weights, counts.slots.sizes[at])[1:]
            np.testing.assert_allclose(counts.table[c, counts.slots.values(at)], expected)
        known = rows[~np.isnan(rows.X[:, 5])]
        variance = np.cov(known.X[:, 5], aweights=known.weights, ddof=0)
        assert moments.variance()[c, 1] == pytest.approx(variance, rel=1e-6)


def test_large_tables_take_paths_that_give_the_same_answers():
    X, y, domain = arrays(140_000, 6, 5, classes=3)
    X[::9, ::2] = np.nan
    data = s.Table.from_numpy(X, y, domain)
    results = s.cross_validation([s.NaiveLearner()], data, 2)
    model = s.NaiveLearner(rebuilt(data[results.folds == 0]).with_weights(np.full(70_000, 2)))
    rows = np.flatnonzero(results.folds == 1)[::97]
    np.testing.assert_allclose(
        results.probabilities[0][rows], model(data[rows], s.GetProbabilities)
    )


def test_a_row_of_a_wide_table_gets_the_answer_that_it_gets_alone():
    X, y, domain = arrays(600, 200)
    wide = s.Table.from_numpy(X, y, domain)
    np.testing.assert_allclose(s.NaiveLearner(wide)(wide, 1)[7], s.NaiveLearner(wide)(wide[7], 1))


def test_each_row_is_counted_once_for_all_learners_of_a_call(promoters, monkeypatch):
    counted = []
    monkeypatch.setattr(
        counts._counts, "function", lambda data: counted.append(len(data)) or Counts.of(data)
    )
    for _ in range(2):
        s.cross_validation([s.NaiveLearner(), s.SmallLearner(m=2), s.SmallLearner(m=9)], promoters)
    assert sum(counted) == 2 * len(promoters)


@pytest.mark.slow
@given(
    hard_tables((40,)),
    st.sampled_from([s.SmallLearner(m=2), s.OptimizedSmallLearner(ms=[1, 7]), s.NaiveLearner()]),
)
def test_held_out_rows_and_earlier_calls_never_reach_a_folds_model(data, learner):
    folds = np.arange(len(data)) % 3
    X, y = data.X.copy(), data.y.copy()
    X[folds == 0], y[folds == 0] = [0, 0, 0, 0, 1e10, 5, -1e10], 1
    changed = s.Table.from_numpy(X, y, data.domain).with_weights(data.weights)
    learner(changed), s.cross_validation([learner], changed, 3), s.InfoGain().rank(changed)
    models = [
        s.cross_validation([learner], x, folds, store_classifiers=True).classifiers[0][0]
        for x in (data, changed)
    ]
    np.testing.assert_array_equal(*(model(data, s.GetProbabilities) for model in models))


def test_other_weights_classes_or_columns_get_their_own_statistics(heart):
    def checking(train):
        s.NaiveLearner(train)
        features = train.domain.features
        other_class = s.Table(s.Domain([*features[2:], train.domain.class_var], features[1]), train)
        with_meta = s.Table(s.Domain(features + train.domain.metas, train.domain.class_var), train)
        for variant in (
            train.with_weights(train.column("age")),
            other_class,
            with_meta,
            train[::2],
        ):
            assert dict(s.Gini().rank(variant)) == pytest.approx(
                dict(s.Gini().rank(rebuilt(variant)))
            )
        return s.NaiveLearner(train)

    *features, meta = heart.domain.features
    s.cross_validation(
        [checking], s.Table(s.Domain(features, heart.domain.class_var, [meta]), heart), 3
    )


class OwnCall(s.NaiveLearner):
    def __call__(self, data, weight=None):
        return s.MajorityLearner(data, weight)


class OwnFit(s.NaiveLearner):
    def _fit(self, data):
        return s.MajorityLearner(data)


@pytest.mark.parametrize("learner", [OwnCall(), OwnFit()])
def test_no_shortcut_bypasses_an_override(learner, iris):
    np.testing.assert_array_equal(
        *s.leave_one_out([learner, s.MajorityLearner()], iris[::5]).probabilities
    )
    assert set(s.OptimizedSmallLearner(iris, base_learner=learner).scores.values()) == {0.5}


@pytest.mark.slow
def test_threads_that_share_a_table_get_right_answers(heart):
    def work(data, seed):
        results = s.cross_validation([s.OptimizedSmallLearner(ms=[1, 5])], data, 3, seed % 3)
        return results.probabilities[0]

    with ThreadPoolExecutor(6) as threads:
        found = list(threads.map(work, [heart] * 12, range(12)))
    np.testing.assert_array_equal(found, [work(rebuilt(heart), seed) for seed in range(3)] * 4)


def test_what_is_kept_is_bounded_and_gone_when_the_call_ends():
    data = s.Table("promoters")
    gc.disable()
    try:
        with inner():
            cache = current_cache()
            cache.put("too large", None, 2**30, 0)
            for key in range(100):
                cache.put(key, key, 2**20, 0)
            assert cache.get(0) is None
            assert cache.get(99)[0] == 99
            found = s.cross_validation([s.OptimizedSmallLearner()], data, store_classifiers=True)
            assert 0 < cache.used < 17 * 2**20
        cache = weakref.ref(cache)
        assert cache() is None
        assert s.AUC(found) == pytest.approx([0.942], abs=5e-4)
    finally:
        gc.enable()


def test_values_too_large_to_square_are_refused():
    data = s.Table.from_numpy([[1e200], [-1e200]], [0, 0])
    with pytest.raises(s.DataError, match="'x0' has values beyond"):
        Moments.of(data)


@pytest.mark.parametrize("statistic", [s.class_counts, s.class_moments])
def test_a_learner_cannot_change_the_statistics_that_others_share(statistic):
    def meddler(data):
        shared = statistic(data)
        for array in (x for x in attrs.astuple(shared, recurse=False) if isinstance(x, np.ndarray)):
            with pytest.raises(ValueError, match="read-only"):
                array += 1
        for field in attrs.fields(type(shared)):
            with pytest.raises(AttributeError):
                setattr(shared, field.name, None)
        return s.MajorityLearner(data)

    data = s.Table("heart_disease")
    meddler(data)
    results = s.cross_validation([meddler], data, 3)
    assert not results._parts[0][0].rows.flags.writeable
