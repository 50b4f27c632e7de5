import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import satsuma as s
from satsuma.evaluation.splitting.twister import random_stream, shuffled
from tests.tables import tables

BASE = [s.MajorityLearner()]


@given(st.lists(st.integers(0, 3), min_size=1, max_size=300), st.integers(0, 2**40))
def test_the_shuffle_equals_its_definition(strata, seed):
    stream, expected = random_stream(seed), []
    for stratum in range(4):
        rows = [at for at, x in enumerate(strata) if x == stratum]
        for i in range(1, len(rows)):
            j = stream.random_raw() % i
            rows[i], rows[j] = rows[j], rows[i]
        expected += rows
    assert shuffled(np.array(strata), seed).tolist() == expected


@given(tables(least=3), st.integers(2, 3), st.integers(0, 9))
def test_folds_partition_the_usable_rows_and_stay_stratified(data, folds, seed):
    results = s.cross_validation(BASE, data, folds, seed)
    rows = np.flatnonzero(~np.isnan(data.y) & (data.weights > 0))
    np.testing.assert_equal(
        [results.rows, results.actual, results.weights], [rows, data.y[rows], data.weights[rows]]
    )
    for chosen in (slice(None), *(results.actual == c for c in range(4))):
        assert np.ptp(np.bincount(results.folds[chosen], minlength=folds)) <= 1


@given(tables(least=2), st.sampled_from([0.1, 0.5, 0.7]))
def test_split_keeps_every_row_and_the_class_shares(data, proportion):
    first, second = s.split(data, proportion)
    assert len(first) == np.clip(round(proportion * len(data)), 1, len(data) - 1)
    assert sorted(map(repr, [*first, *second])) == sorted(map(repr, data))
    for c in range(4):
        counts = [((x.y == c) & x._usable_rows()).sum() for x in (first, data)]
        assert abs(counts[0] - proportion * counts[1]) <= 2


@given(st.lists(st.integers(0, 8), min_size=30, max_size=30).filter(lambda x: len(set(x)) > 3))
def test_a_group_is_never_split_even_in_inner_folds(groups):
    data = s.Table("iris")[::5].with_groups(groups)

    def watchful(train):
        def model(row, mode):
            assert s.Table([row]).groups[0] not in train.groups
            return "Iris-setosa", [1, 0, 0]

        return model

    assert set(s.cross_validation([watchful], data, 4).folds) == {0, 1, 2, 3}
    assert len(set(s.leave_one_out([watchful], data).folds)) == len(set(groups))
    s.proportion_test([watchful], data, 0.9, repeats=2)
    s.learning_curve([watchful], data, [0.5], folds=2)
    s.OptimizedSmallLearner(data, base_learner=watchful, ms=[1])
    assert not set(s.split(data)[0].groups) & set(s.split(data)[1].groups)


@pytest.mark.parametrize("size", [1, 7])
def test_grouped_folds_balance_the_classes(titanic, size):
    results = s.cross_validation(BASE, titanic.with_groups(np.arange(2201) // size), 5)
    for c in (0, 1):
        assert np.ptp(np.bincount(results.folds[results.actual == c])) <= 2 * size


@pytest.mark.parametrize(("rare", "groups", "seeds"), [(1, 20, 100), (3, 20, 100), (2, 2500, 2)])
def test_grouped_folds_each_get_the_rare_classes_that_enough_groups_hold(rare, groups, seeds):
    for seed in range(seeds):
        random = np.random.default_rng(seed)
        group = np.arange(groups).repeat(random.integers(1, 60, groups))
        y = np.zeros(len(group), int)
        for c in range(1, rare + 1):
            holders = random.choice(groups, random.integers(4, 8), replace=False)
            y[np.isin(group, holders) & (random.random(len(y)) < 0.3)] = c
        data = s.Table.from_numpy(np.zeros((len(y), 0)), y).with_groups(group)
        folds = s.cross_validation(BASE, data, 5).folds
        for c in range(rare + 1):
            assert len(set(folds[y == c])) == min(5, len(set(group[y == c])))


def test_groups_that_cannot_give_every_fold_every_class_are_still_dealt():
    groups, y = [0, 0, 1, 1, 2, 2], list("abbcca")
    data = s.Table.from_numpy(np.zeros((6, 0)), y).with_groups(groups)
    assert sorted(np.bincount(s.cross_validation(BASE, data, 2).folds)) == [2, 4]


def test_repeats_and_given_folds(iris):
    twice = s.cross_validation(BASE, iris, 3, repeats=2)
    assert twice.rows.tolist() == list(range(150)) * 2 and len(s.CA.per_fold(twice)[0]) == 6
    assert (twice.folds[150:] - 3).tolist() == s.cross_validation(
        BASE, iris, 3, seed=1
    ).folds.tolist()
    given_folds = np.arange(150) % 2 * 5
    assert s.cross_validation(BASE, iris, given_folds).folds.tolist() == given_folds.tolist()
    assert (
        s.cross_validation(BASE, iris, 3, stratified=False).folds.tolist()
        != twice.folds[:150].tolist()
    )


def test_rows_that_are_left_out_are_counted(iris):
    data = s.Table.from_numpy(iris.X, np.where(np.arange(150) < 3, np.nan, iris.y), iris.domain)
    text = repr(s.leave_one_out([s.NaiveLearner], data.with_weights(np.arange(150) < 149)))
    assert "3 rows with an unknown class" in text and "1 row with zero weight" in text


def test_proportions_and_learning_curves(iris):
    results = s.proportion_test([s.NaiveLearner], iris, 0.8, repeats=3, store_classifiers=True)
    assert np.bincount(results.folds).tolist() == [30] * 3 and len(results.classifiers[0]) == 3
    curve = s.learning_curve([s.NaiveLearner], iris, [0.2, 1])
    assert curve.sizes == [27, 135] and len(curve) == 2
    assert s.CA(curve[1]) == s.CA(s.cross_validation([s.NaiveLearner], iris))


def test_a_test_table_is_matched_by_label_and_new_classes_count_as_missed(read, mpg):
    train, test = read("x,y\n2,b\n3,b\n8,c\n9,c\n"), read("Y,x\nc,8\na,2\nb,3\n?,4\n")
    for results in (
        s.learn_and_test_on_test_data([s.NaiveLearner], train, test),
        s.test_on_data([s.NaiveLearner(train)], test),
    ):
        assert results.class_var.values == ("b", "c", "a") and s.CA(results) == [2 / 3]
    with pytest.raises(s.DataError, match="no column 'y'"):
        s.test_on_data({"m": s.NaiveLearner(train)}, read("x,z\n1,b\n"))
    with pytest.raises(s.DataError, match="No class in the test data can be matched"):
        s.test_on_data(s.NaiveLearner(train), read("x,y\n1,yes\n"))
    assert s.R2(s.test_on_data(s.MeanLearner(mpg), mpg)) == pytest.approx([0])


def test_a_functions_own_second_parameter_is_not_given_the_weights(iris):
    seen = []
    learners = [
        lambda x, m=None: seen.append(m) or BASE[0](x),
        lambda x, w: seen.append(w.sum()) or BASE[0](x),
    ]
    s.cross_validation(learners, iris.with_weights([2] * 150), 2)
    assert seen == [None, 150] * 2


def test_learners_with_one_name_are_told_apart(iris):
    learners = [s.SmallLearner(m=1), s.SmallLearner(m=2), s.NaiveLearner, s.NaiveLearner()]
    assert s.cross_validation(learners, iris, 2).names == [
        "small (m=1)",
        "small (m=2)",
        "naive #1",
        "naive #2",
    ]


@pytest.mark.parametrize("error", [ZeroDivisionError("no"), KeyError(3)])
def test_an_exception_propagates_with_the_learner_and_the_fold(iris, error):
    def fragile(data):
        raise error

    with pytest.raises(type(error), match="learner 'fragile', fold 0"):
        s.cross_validation([fragile], iris)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x: s.cross_validation(BASE, x, 1), "at least 2"),
        (lambda x: s.cross_validation(BASE, x, 2.5), "whole number"),
        (lambda x: s.cross_validation(BASE, x, 151), r"more folds \(151\) than rows"),
        (lambda x: s.cross_validation(BASE, x.with_groups(x.y)), "than groups"),
        (lambda x: s.cross_validation(BASE, x, [0, 1]), "each of the 150 rows"),
        (lambda x: s.cross_validation(BASE, x, [0] * 150), "one fold"),
        (lambda x: s.cross_validation(BASE, x, [0, 1] * 75, repeats=2), "repeats at 1"),
        (lambda x: s.cross_validation(BASE, x.with_groups(x.y), [0, 1] * 75), "split the group"),
        (lambda x: s.cross_validation([], x), "no learners"),
        (lambda x: s.cross_validation(BASE, x).classifiers, "store_classifiers"),
        (lambda x: s.leave_one_out(BASE, x[:1]), "at least 2"),
        (lambda x: s.leave_one_out([s.NaiveLearner], s.Table("auto-mpg")), "continuous.*fold 0"),
        (lambda x: s.split(x, 70), "between 0 and 1"),
        (lambda x: s.split(x[:1]), "at least 2"),
        (lambda x: s.learning_curve(BASE, x, [0]), "above 0"),
        (lambda x: s.test_on_data(BASE, x), "Train it first"),
    ],
)
def test_a_mistake_is_named(mistake, message, iris):
    with pytest.raises((ValueError, TypeError), match=message):
        mistake(iris)


def test_repeats_differ_for_groups_of_distinct_sizes_or_are_refused(heart):
    data = heart[:300].with_groups(np.repeat(np.arange(24), np.arange(1, 25)))
    folds = s.cross_validation(BASE, data, 5, repeats=5).folds.reshape(5, -1)
    assert len({(x[:, None] == x).tobytes() for x in folds}) == 5
    assert len({frozenset(s.split(data, seed=seed)[0].groups) for seed in range(5)}) == 5
    ten = heart.with_groups(np.arange(303) % 10)
    assert len(s.CA.per_fold(s.cross_validation(BASE, ten))[0]) == 10
    with pytest.raises(s.DataError, match="same folds"):
        s.cross_validation(BASE, ten, repeats=2)
