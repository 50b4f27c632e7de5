import numpy as np
import pytest
from hypothesis import given

import satsuma as s
from tests.tables import tables

STEPS = [
    s.Impute(),
    s.Continuize(),
    s.Normalize(),
    s.Normalize("range"),
    *map(s.Discretize, ["frequency", "width", "entropy"]),
]


def repeated(data):
    return data[np.arange(len(data)).repeat(data.weights.astype(int))].with_weights(None)


def narrow(data):
    return s.Table(s.Domain(data.domain.features[:4], data.domain.class_var), data)


@pytest.mark.slow
@given(tables().map(narrow))
def test_steps_treat_weights_as_repeated_rows(data):
    for step in STEPS:
        if data.is_counted or not step.weighs_evidence:
            again = s.Table(step(repeated(data)).domain, data)
            np.testing.assert_allclose(again.X, step(data).X, atol=1e-9)


@given(tables().map(narrow))
def test_steps_repeat_on_raw_rows(data):
    for step in STEPS:
        prepared = step(data)
        np.testing.assert_array_equal(s.Table(prepared.domain, data[:1]).X, prepared.X[:1])


@given(tables().map(narrow))
def test_impute_leaves_no_unknown(data):
    assert not np.isnan(s.Impute()(data).X).any()


@given(tables().map(narrow))
def test_continuize_leaves_no_discrete_feature(data):
    assert not s.Continuize()(data).domain.discrete_features


def test_impute_fills_with_the_mean(heart):
    mean = np.nanmean(heart["major vessels colored"])
    assert s.Impute()(heart)["major vessels colored"][166] == pytest.approx(mean)


def test_impute_fills_with_the_most_frequent_label(heart):
    assert s.Impute()(heart)["thal"][87] == "normal"


def test_continuize_gives_indicators(heart):
    assert s.Continuize()(heart)["gender=male"].tolist() == (heart["gender"] == "male").tolist()


def test_normalize_gives_standard_scores(iris):
    expected = (iris.X - iris.X.mean(0)) / iris.X.std(0)
    np.testing.assert_allclose(s.Normalize()(iris).X, expected, atol=1e-12)


def test_normalize_by_range_gives_a_width_of_one(iris):
    assert np.ptp(s.Normalize("range")(iris).X, axis=0).tolist() == [1] * 4


def test_continuize_refuses_too_many_values():
    domain = s.Domain([s.Discrete("id", range(5001))], None)
    with pytest.raises(ValueError, match="Make it a meta"):
        s.Continuize()(s.Table.from_numpy(np.c_[:5001], domain=domain))


@pytest.mark.parametrize(("rows", "features", "labels"), [(6000, 1, 6000), (50_000, 4, 4000)])
def test_indicators_that_would_fill_the_memory_are_refused(rows, features, labels):
    domain = s.Domain([s.Discrete(f"x{at}", range(labels)) for at in range(features)], None)
    X = np.tile(np.arange(rows)[:, None] % labels, features)
    with pytest.raises(s.DataError, match=f"'x0' has {labels:,} values.* GB.*Make it a meta"):
        s.Continuize()(s.Table.from_numpy(X, domain=domain))
