import numpy as np
import pytest

import satsuma as s
from satsuma.linear.cross_products import squared_sums_of_groups
from satsuma.linear.design_matrix import Design
from tests.linear.tables import messy

plain = s.LinearRegressionLearner(ridge=0)


@pytest.mark.filterwarnings("ignore:Numbers of a size")
def test_merged_folds_give_the_model_of_the_rows_and_no_trace_of_a_tested_outlier():
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=(15_000, 2)), random.integers(0, 3, 15_000)])
    y = X.sum(axis=1) + random.normal(size=len(X))
    X[:, 0] += 1e9
    X[0, 1] = 1e14
    X[random.random(len(X)) < 0.1, 2] = np.nan
    folds = np.arange(len(X)) % 4
    X[folds == 2, 0] = np.nan
    domain = s.Domain([*map(s.Continuous, "ab"), s.Discrete("c", range(3))], s.Continuous("y"))
    data = s.Table.from_numpy(X, y, domain).with_weights(random.uniform(1, 2, len(X)))
    merged = s.cross_validation([plain], data, folds=folds).predicted[0]
    for test in (folds == fold for fold in range(4)):
        direct = plain(data[~test])(data[test])
        np.testing.assert_allclose(merged[test], direct, rtol=1e-6, atol=1e-6)


def test_the_sums_of_groups_merge_to_those_of_the_rows():
    data = messy(s.LinearRegressionLearner, 2, 120).select("x", "label", "n0")[2:]
    data = data.with_column("gaps", np.where(np.arange(118) % 4, 1e6 + data["n0"] ** 2, np.nan))
    data = data.with_groups(np.arange(118) % 13).with_weights(np.linspace(1, 3, 118))
    checked = []

    def checking(train):
        design = Design.of(train)
        of_groups = design.sums(design.by_group(design.shares))[:, 1:]
        merged = squared_sums_of_groups(design.columns, design.axes.directions)
        np.testing.assert_allclose(merged, (of_groups**2).sum(axis=0), rtol=1e-6)
        checked.append(train)
        return s.MeanLearner(train)

    s.cross_validation([checking], data, folds=4)
    assert len(checked) == 4
