import numpy as np
import pytest

import satsuma as s
from tests.linear.tables import noise, table


def test_uneven_weights_are_not_taken_for_likeness_within_groups():
    data = s.Table("heart_disease")
    data = data.with_weights(np.random.default_rng(0).exponential(size=len(data)))
    ridge = s.LogRegLearner(data).ridge
    assert s.LogRegLearner(data.with_groups(np.arange(len(data)))).ridge == ridge
    members = s.BaggedLearner(s.LogRegLearner(), 4)(data).members
    assert max(member.ridge for member in members) <= 4 * ridge


def test_the_rows_of_a_group_are_not_independent_evidence(kind):
    columns = noise(60, 25)
    once = table(kind, columns["n0"], **columns)
    groups = np.arange(60).repeat(10)
    ridge = kind(once).ridge
    assert kind(once[groups]).ridge < ridge / 5
    assert ridge / 3 <= kind(once[groups].with_groups(groups)).ridge <= ridge * 3


def test_groups_of_unrelated_rows_change_little(kind):
    columns = noise(2000, 5)
    data = table(kind, columns["n0"], **columns)
    assert kind(data.with_groups(np.arange(2000) % 5)).ridge == 0


def test_a_table_of_one_group_has_no_errors(kind):
    columns = noise(200, 2)
    alone = kind(table(kind, columns["n0"], **columns).with_groups(np.zeros(200)))
    assert "all rows are in one group" in repr(alone)
    assert "group" in repr(alone.standard_errors)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["promoters", "heart_disease", "iris"])
@pytest.mark.parametrize("mean_copies", [1, 30])
def test_groups_of_copies_get_the_ridge_of_weighted_rows(name, mean_copies):
    data = s.Table(name)
    copies = np.random.default_rng(0).poisson(mean_copies, len(data))
    rows = np.arange(len(data)).repeat(copies)
    weighted = s.LogRegLearner(data.reweighted(1.0 * copies))
    assert s.LogRegLearner(data[rows].with_groups(rows)).ridge == weighted.ridge
