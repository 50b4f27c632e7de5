import copy
import gc
import pickle
import tracemalloc
import weakref
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satsuma as s
from tests.linear.tables import counted, messy, noise, score, table
from tests.tables import ROOT

pytestmark = pytest.mark.filterwarnings("ignore:.* that training never saw")


@pytest.mark.slow
@settings(max_examples=12)
@given(st.integers(0, 99), st.sampled_from([20, 150]))
def test_the_chosen_ridge_given_as_a_number_gives_the_same_model(kind, seed, rows):
    data = messy(kind, seed, rows)
    model = kind(data)
    np.testing.assert_allclose(score(kind(data, ridge=model.ridge), data), score(model, data), 1e-4)


@pytest.mark.slow
@settings(max_examples=12)
@given(st.integers(0, 99), st.sampled_from([20, 150]))
def test_units_and_the_order_of_rows_make_no_difference(kind, seed, rows):
    data = messy(kind, seed, rows).with_weights(np.random.default_rng(seed).uniform(0.1, 3, rows))
    stretch = [-1e3 if isinstance(v, s.Continuous) else 1 for v in data.domain.features]
    other = s.Table.from_numpy(data.X * stretch, data.y, data.domain).with_weights(data.weights)
    np.testing.assert_allclose(score(kind(other[::-1]), other), score(kind(data), data), atol=1e-6)


@settings(max_examples=20)
@given(
    st.integers(0, 99),
    st.sampled_from([20, 150]),
    st.sampled_from([1e-9, 1 / 149, 50, 1e12]),
    st.sampled_from([1, 4]),
    st.sampled_from(["auto", 0.01]),
    st.booleans(),
)
@pytest.mark.slow
def test_only_the_ratios_of_weights_matter(kind, seed, rows, unit, most, ridge, has_groups):
    data = messy(kind, seed, rows).with_groups(np.arange(rows) % 7 if has_groups else None)
    weights = np.random.default_rng(seed).integers(1, most + 1, rows)
    model, other = (kind(data, weights * x, ridge=ridge) for x in (1, unit))
    assert other.ridge == model.ridge
    assert other.coefficients.notes == model.coefficients.notes
    np.testing.assert_allclose(other.to_pandas(), model.to_pandas(), rtol=1e-5, atol=1e-9)
    np.testing.assert_allclose(list(other.limits.values()), list(model.limits.values()))


@pytest.mark.slow
@settings(max_examples=20)
@given(st.integers(0, 99), st.sampled_from([20, 150]))
def test_with_a_given_ridge_a_weight_of_two_is_a_repeated_row(kind, seed, rows):
    data = messy(kind, seed, rows).with_weights(np.random.default_rng(seed).integers(0, 4, rows))
    learner = kind(ridge=0.01)
    assert kind().weighs_evidence
    assert not learner.weighs_evidence
    ours = learner(data).coefficients
    theirs = learner(data.repeat()).coefficients
    assert ours.notes == theirs.notes
    np.testing.assert_allclose(ours.values, theirs.values, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("ridge", ["Auto", -1, None, np.nan, True])
def test_a_ridge_is_auto_or_a_number(kind, ridge):
    with pytest.raises(ValueError, match='unless it is "auto", must be a number'):
        kind(ridge=ridge)


def test_a_model_of_format_1_prints_and_is_saved_again(mpg, tmp_path):
    old = s.load(ROOT / "tests" / "stored" / "linear-1.zip")
    s.save(old, tmp_path / "model")
    np.testing.assert_array_equal(s.load(tmp_path / "model")(mpg), old(mpg))
    assert "std. error" in repr(old.members[0])
    with pytest.raises(s.DataError, match="no intervals. Train it again"):
        old.members[0].interval("intercept")


def test_a_penalised_model_of_format_3_has_no_posterior_deviations(mpg):
    old = s.load(ROOT / "tests" / "stored" / "linear-3.zip")
    (penalised,) = (member for member in old.members if member.ridge)
    assert "posterior" not in repr(penalised)
    with pytest.raises(s.DataError, match="before Satsuma 0.4.0.*Train it again"):
        penalised.interval("intercept")


@pytest.mark.slow
@pytest.mark.parametrize("groups", [None, 5])
@pytest.mark.parametrize("scale", [1, 40])
@pytest.mark.parametrize("ridge", ["auto", 0, 0.1])
def test_a_frequency_table_has_the_model_of_its_rows(kind, ridge, scale, groups):
    data = counted(kind, scale).with_groups(groups and np.arange(24) % groups)
    assert data.is_counted
    ours, rows = (kind(x, ridge=ridge) for x in (data, data.repeat()))
    assert ours.ridge == rows.ridge
    np.testing.assert_allclose(ours.to_pandas(), rows.to_pandas(), rtol=1e-5, atol=1e-8)


def test_the_memory_for_a_frequency_table_does_not_grow_with_its_counts(kind):
    repr(kind(counted(kind)))  # which loads the modules
    data = counted(kind, scale=10**7)
    tracemalloc.start()
    repr(kind(data))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1e6


@pytest.mark.slow
@pytest.mark.parametrize(
    "use", [repr, pickle.dumps, copy.deepcopy, lambda model: model.interval("x")]
)
def test_a_model_lets_go_of_its_rows_once_it_has_its_errors(kind, use):
    data = table(kind, np.zeros(50), x=noise(50, 1)["n0"])
    rows = weakref.ref(data)
    model = kind(data)
    del data
    use(model)
    gc.collect()
    assert rows() is None


def test_no_pickle_or_file_holds_the_training_rows(kind, tmp_path):
    columns = noise(5000, 2)
    data = table(kind, columns["n0"], **columns)
    assert len(pickle.dumps(kind(data))) < 10_000
    s.save(kind(data), tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as archive:
        assert sum(member.file_size for member in archive.infolist()) < 10_000


def test_a_saved_model_prints_and_predicts_what_it_did(kind, tmp_path):
    data = messy(kind, 1, 150)
    s.save(kind(data, ridge=0.1), tmp_path / "model")
    loaded = s.load(tmp_path / "model")
    model = kind(data, ridge=0.1)
    assert repr(loaded) == repr(model)
    np.testing.assert_array_equal(score(loaded, data), score(model, data))


def test_cross_validation_computes_no_errors(kind, monkeypatch):
    monkeypatch.setattr("satsuma.linear.model.infer", lambda *_, **__: pytest.fail("computed"))
    s.cross_validation([kind], messy(kind, 1, 60).with_groups(np.arange(60) % 9), folds=3)
