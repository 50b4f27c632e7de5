import numpy as np
import pytest

import satsuma as s

BASE = [s.MajorityLearner()]


@pytest.mark.parametrize("size", [1, 7])
def test_grouped_folds_balance_the_classes(titanic, size):
    results = s.cross_validation(BASE, titanic.with_groups(np.arange(2201) // size), 5)
    for c in (0, 1):
        assert np.ptp(np.bincount(results.folds[results.actual == c])) <= 2 * size


@pytest.mark.parametrize(("rare", "groups", "seeds"), [(1, 20, 100), (3, 20, 100), (2, 2500, 2)])
@pytest.mark.slow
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


def test_the_seed_varies_the_places_of_groups_of_distinct_sizes(heart):
    data = heart[:300].with_groups(np.repeat(np.arange(24), np.arange(1, 25)))
    folds = s.cross_validation(BASE, data, 5, repeats=5).folds.reshape(5, -1)
    assert len({(x[:, None] == x).tobytes() for x in folds}) == 5
    assert len({frozenset(s.split(data, seed=seed)[0].groups) for seed in range(5)}) == 5
