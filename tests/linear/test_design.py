"""What linear and logistic regression share, tried on both."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satsuma as s
from satsuma.linear import axes
from satsuma.linear import columns as encoding
from tests.tables import ROOT

pytestmark = pytest.mark.filterwarnings("ignore:.* that training never saw")


@pytest.fixture(params=[s.LogRegLearner, s.LinearRegressionLearner], scope="module")
def kind(request):
    return request.param


def table(kind, scores, seed=1, **columns):
    """A table whose class is the scores with noise, or the sign of that."""
    y = scores + np.random.default_rng(seed).logistic(size=len(scores))
    y = np.where(y > 0, "p", "n") if kind is s.LogRegLearner else y
    return s.Table(pd.DataFrame({**columns, "y": y}), target="y")


def score(model, rows):
    """The predicted number, or the log-odds."""
    if isinstance(model.domain.class_var, s.Continuous):
        return np.asarray(model(rows), dtype=float)
    logs = np.log(np.asarray(model(rows, s.GetProbabilities)))
    return logs[..., 1] - logs[..., 0]


def noise(rows, width, seed=2):
    lines = np.random.default_rng(seed).normal(size=(width, rows))
    return {f"n{at}": line for at, line in enumerate(lines)}


def messy(kind, seed, rows):
    random = np.random.default_rng(seed)
    x, label = random.normal(size=rows), random.choice(["a", "b", "c", None], rows)
    scores = 2 * x + (label == "a")
    x[:2] = np.nan, random.choice([0, 999999])
    return table(
        kind, scores, seed, x=x, label=label, **noise(rows, random.choice([1, 30]), seed + 1)
    )


def test_plenty_of_rows_keep_the_plain_fit_and_few_get_a_ridge(kind):
    columns = noise(30_000, 40)
    data = table(kind, 2 * columns["n0"], **columns)
    assert kind(data).ridge == 0 and "plain fit" in repr(kind(data[:3000]))
    model = kind(data[:80])
    assert f"ridge={model.ridge:g}" in repr(model) and "posterior sd" in repr(model)
    assert "std. error" not in repr(model) + repr(model.standard_errors)
    assert np.std(score(model, data) - 2 * columns["n0"]) < 1.8


@settings(max_examples=12)
@given(st.integers(0, 99), st.sampled_from([20, 150]))
def test_the_chosen_ridge_given_as_a_number_gives_the_same_model(kind, seed, rows):
    data = messy(kind, seed, rows)
    model = kind(data)
    np.testing.assert_allclose(score(kind(data, ridge=model.ridge), data), score(model, data), 1e-4)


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
def test_only_the_ratios_of_weights_matter(kind, seed, rows, unit, most, ridge, has_groups):
    data = messy(kind, seed, rows).with_groups(np.arange(rows) % 7 if has_groups else None)
    weights = np.random.default_rng(seed).integers(1, most + 1, rows)
    model, other = (kind(data, weights * x, ridge=ridge) for x in (1, unit))
    assert other.ridge == model.ridge and other.coefficients.notes == model.coefficients.notes
    np.testing.assert_allclose(other.to_pandas(), model.to_pandas(), rtol=1e-5, atol=1e-9)
    np.testing.assert_allclose(list(other.limits.values()), list(model.limits.values()))


@settings(max_examples=20)
@given(st.integers(0, 99), st.sampled_from([20, 150]))
def test_with_a_given_ridge_a_weight_of_two_is_a_repeated_row(kind, seed, rows):
    data = messy(kind, seed, rows).with_weights(np.random.default_rng(seed).integers(0, 4, rows))
    learner = kind(ridge=0.01)
    assert kind().weighs_evidence and not learner.weighs_evidence
    ours, theirs = learner(data).coefficients, learner(data.repeat()).coefficients
    assert ours.notes == theirs.notes
    np.testing.assert_allclose(ours.values, theirs.values, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("ridge", [0, 0.1])
def test_the_coefficients_add_up_to_the_score(kind, ridge):
    data = messy(kind, 3, 300).select("x", "label")[2:]
    data = data.with_column("z", np.where(np.arange(298) % 5, np.arange(298.0), np.nan))
    model = kind(data, ridge=ridge)
    found = dict(model.coefficients)
    total = found["intercept"] + found["x"] * data["x"] + found["z=?"] * np.isnan(data["z"])
    total += found["z"] * np.nan_to_num(data["z"], nan=np.nanmean(data["z"]))
    total += [found.get(f"label={label or '?'}", 0) for label in data["label"]]
    np.testing.assert_allclose(total, score(model, data))
    assert model.coefficients.to_pandas()["coefficient"].to_dict() == found


def test_coefficients_of_several_classes_export_with_their_spreads(iris):
    model = s.LogRegLearner(iris)
    row = model.to_pandas().loc["petal width"]
    assert row["Iris-virginica"] == model.coefficients["petal width"][1]
    assert row["Iris-virginica ±"] == model.standard_errors["petal width"][1]


def test_terms_never_share_a_name(kind):
    x, y = np.random.default_rng(0).normal(size=(2, 40))
    data = table(kind, x, intercept=x, a=["b", "c", "c", "c"] * 10, **{"a=b": y})
    assert kind(data).coefficients.keys() == ("(intercept)", "intercept", "a=b", "a=b'")


def test_being_unknown_is_evidence_but_a_new_label_is_not(kind):
    label = np.random.default_rng(0).choice(["a", "b", "unused", None], 600, p=[0.4, 0.4, 0, 0.2])
    data = table(kind, 4.0 * pd.isna(label) + (label == "a"), label=label)
    wider = s.Domain([s.Discrete("label", ["a", "b", "unused"])], data.domain.class_var)
    for model in kind(s.Table(wider, data)), s.BaggedLearner(kind, t=2)(s.Table(wider, data)):
        low, high, unknown = (score(model, {"label": x}) for x in ("b", "a", None))
        assert unknown > high + 1
        assert all(low <= score(model, {"label": x}) <= high for x in ("unused", "new"))
        rows = s.Table(pd.DataFrame({"label": ["new", None, "a"], "y": 0.0}), target="y")
        expected = [score(model, {"label": "new"}), unknown, high]
        np.testing.assert_allclose(score(model, rows), expected)


def test_an_unknown_where_training_had_none_takes_the_mean(kind):
    x, label = noise(200, 1)["n0"], np.resize(["a", "b", "b"], 200)
    data = table(kind, x + (label == "a"), x=x, label=label)
    model = kind(data)
    assert score(model, {"x": None, "label": None}) == pytest.approx(score(model, data).mean())


def test_a_new_label_does_not_favour_a_class_that_always_comes_second():
    y = [*"p" * 80, *"r" * 19, "q", *"q" * 80, *"r" * 19, "p"]
    columns = {"label": np.repeat(["a", "b"], 100), "x": np.resize([0.5, 1.5, 4], 200), "y": y}
    model = s.LogRegLearner(s.Table(pd.DataFrame(columns)))
    for x in (-3, 2, 9):
        a, b, *others = (
            np.asarray(model({"label": label, "x": x}, s.GetProbabilities))
            for label in ("a", "b", "new", None)
        )
        assert ((np.minimum(a, b) <= others) & (others <= np.maximum(a, b))).all()


@pytest.mark.parametrize("count, wild", [(1, 999999), (1, -1e30), (30, 999), (30, -9999)])
def test_wild_values_do_not_hide_a_feature(kind, count, wild):
    x = noise(600, 1)["n0"]
    model = kind(table(kind, 2 * x, x=np.where(np.arange(600) < count, wild, x)))
    assert model.coefficients["x"] == pytest.approx(2, abs=0.4)
    assert abs(score(model, {"x": wild})) < 12 and "Wild values of 'x'" in repr(model)


def test_a_long_tail_is_capped_only_where_the_class_does_not_follow_it():
    x = np.exp(2 * noise(600, 1)["n0"])
    kind = s.LinearRegressionLearner
    assert kind(table(kind, x, x=x)).coefficients["x"] == pytest.approx(1, abs=0.01)
    assert "are capped" in repr(kind(table(kind, np.minimum(x, 30), x=x)))


@pytest.mark.parametrize("ridge", ["auto", 0.01, 0])
def test_a_number_is_followed_for_ten_ranges_and_then_ignored_with_a_warning(kind, ridge):
    x = np.append([0, 1], np.linspace(0.3, 0.7, 198))
    model = kind(table(kind, 3 * x - 1.5, x=x), ridge=ridge)
    intercept, slope = dict(model.coefficients).values()
    assert model.limits["x"] == pytest.approx((-10, 11))
    with warnings.catch_warnings(action="error"):
        assert score(model, {"x": 11}) == pytest.approx(intercept + 11 * slope)
    with pytest.warns(UserWarning, match=f"'x' was {'ignored' if ridge else 'followed'} in 1 row"):
        far = score(model, {"x": -12})
    assert far == pytest.approx(intercept + (x.mean() if ridge else -12) * slope)


def test_a_number_that_was_constant_is_ignored_when_it_differs(kind):
    x = noise(50, 1)["n0"]
    model = kind(table(kind, x, x=x, same=np.full(50, 2.5)))
    with pytest.warns(UserWarning, match="'same' was ignored"):
        assert score(model, {"x": 1, "same": 3}) == score(model, {"x": 1, "same": 2.5})


def test_a_number_is_capped_at_its_printed_fences_with_a_warning(kind):
    x = noise(600, 1)["n0"]
    model = kind(table(kind, 2 * x, x=np.append(999999, x[1:])))
    low, high = model.limits["x"]
    assert f"are capped. Its fences: {low:g} and {high:g}." in repr(model) and high < 6
    with pytest.warns(UserWarning, match="'x' was capped in 1 row"):
        capped = score(model, {"x": 7})
    assert capped == pytest.approx(model.coefficients["intercept"] + high * model.coefficients["x"])


def test_a_penalised_fit_follows_a_trend(kind):
    year = np.resize([2020.0, 2021, 2022], 60)
    model = kind(table(kind, year - 2021, year=year), ridge=0.05)
    rise = score(model, {"year": 2040}) - score(model, {"year": 2020})
    assert rise == pytest.approx(20 * model.coefficients["year"])


@pytest.mark.parametrize("seconds", [600, 1])
def test_a_small_difference_between_two_large_features_is_found(kind, seconds):
    random = np.random.default_rng(0)
    start, lasted = 1.7e9 + random.uniform(0, 3e7, 600), random.exponential(1, 600)
    label = np.where(np.arange(600) == 0, "rare", "common")
    data = table(kind, 3 * lasted - 3, start=start, end=start + seconds * lasted, label=label)
    assert kind(data).coefficients["end"] * seconds == pytest.approx(3, abs=0.6)


@settings(max_examples=15)
@given(st.integers(0, 99), st.sampled_from([1, 2, 5]), st.sampled_from([40, 1500]))
def test_rounding_between_a_total_and_its_parts_is_not_learned(kind, seed, digits, rows):
    a, b, other = np.random.default_rng(seed).normal(50, 10, (3, rows))
    parts = {"a": a.round(digits), "b": b.round(digits), "total": (a + b).round(digits)}
    model = kind(table(kind, (a - 50) / 10, seed, **parts, other=other))
    assert abs(model.coefficients["total"]) < 0.3 and "left out as noise" in repr(model)
    assert np.isfinite(model.standard_errors["other"])


def test_a_real_difference_is_kept_beside_rounding_and_counts_only_where_it_is_known(kind):
    random = np.random.default_rng(0)
    start, lasted = 1.7e9 + random.uniform(0, 3e7, 600), random.normal(size=600)
    a, b = random.normal(size=(2, 600))
    columns = {"start": start, "end": start + lasted, "a": a, "b": b, "total": (a + b).round(2)}
    data = table(kind, lasted + a, **columns)
    model = kind(data.with_groups(np.arange(600) % 4))
    assert model.coefficients["end"] == pytest.approx(1, abs=0.3)
    assert "left out as noise" in repr(model) and "between 'start', 'end'" in repr(model)
    row = {name: column[0] for name, column in columns.items()}
    for cell in ({"end": None}, {"start": None}, {"end": 1e15}):
        assert score(model, row | cell) == pytest.approx(a[0], abs=0.6)
    assert abs(score(model, row | {"total": None})) < 3


def test_a_difference_far_beyond_its_range_is_ignored_though_its_numbers_are_in_theirs(kind):
    random = np.random.default_rng(0)
    start, lasted, a = random.uniform(0, 3e7, 600), *random.normal(size=(2, 600))
    data = table(kind, lasted + a, start=start, end=start + lasted, a=a)
    model, row = kind(data), {"start": 1e6, "a": 1}
    assert score(model, row | {"end": 1e6 + 9}) == pytest.approx(10, abs=3)
    imputing = s.PreprocessedLearner(kind(), [s.Impute()])(data)
    for asked, end in (model, 2e6), (imputing, None):
        with pytest.warns(UserWarning, match="'difference of start, end' was ignored in 1 row"):
            assert score(asked, row | {"end": end}) == pytest.approx(1, abs=0.5)


def test_a_rare_label_is_no_nearly_constant_combination(kind):
    x, label = noise(6000, 1)["n0"], np.where(np.arange(6000) < 4, "rare", "common")
    assert "noise" not in repr(kind(table(kind, x, x=x, label=label)))


@pytest.mark.parametrize("count", [4, 10, 30])
def test_a_useless_column_is_seldom_significant_with_few_groups(kind, count):
    random, groups, alarms = np.random.default_rng(0), np.arange(count).repeat(20), 0
    for _ in range(200):
        x, effects = random.normal(size=(2, count))[:, groups]
        x = x + random.normal(size=len(x)) / 2
        y = effects + random.logistic(size=len(x))
        data = s.Table.from_numpy(x[:, None], 1 * (y > 0) if kind is s.LogRegLearner else y)
        low, high = kind(data.with_groups(groups), ridge=0).interval("x0")
        alarms += low * high > 0
    assert alarms <= 0.08 * 200


def test_a_coefficient_that_one_group_alone_determines_has_no_error(kind):
    x, groups = noise(200, 1)["n0"], np.arange(200) % 5
    data = table(kind, x, x=x, label=np.where(groups == 0, "first", "other"))
    model = kind(data.with_groups(groups), ridge=0)
    assert model.interval("label=first") == (-np.inf, np.inf)
    assert np.isfinite([*model.interval("x"), *model.interval("intercept")]).all()


def test_a_model_prints_its_intervals_and_refuses_a_wrong_term_or_level(kind):
    x = noise(200, 1)["n0"]
    model = kind(table(kind, x, x=x))
    assert all(f"{end:.3f}" in repr(model) for end in model.interval("x"))
    with pytest.raises(ValueError, match="level"):
        model.interval("x", level=95)
    with pytest.raises(ValueError, match="term"):
        model.interval("z")


def test_uneven_weights_are_not_taken_for_likeness_within_groups():
    data = s.Table("heart_disease")
    data = data.with_weights(np.random.default_rng(0).exponential(size=len(data)))
    ridge = s.LogRegLearner(data).ridge
    assert s.LogRegLearner(data.with_groups(np.arange(len(data)))).ridge == ridge
    members = s.BaggedLearner(s.LogRegLearner(), 4)(data).members
    assert max(member.ridge for member in members) <= 4 * ridge


def test_the_rows_of_a_group_are_not_independent_evidence(kind):
    columns = noise(60, 25)
    once, groups = table(kind, columns["n0"], **columns), np.arange(60).repeat(10)
    ridge = kind(once).ridge
    assert kind(once[groups]).ridge < ridge / 5
    assert ridge / 3 <= kind(once[groups].with_groups(groups)).ridge <= ridge * 3


def test_groups_of_unrelated_rows_change_little(kind):
    columns = noise(2000, 5)
    data = table(kind, columns["n0"], **columns)
    assert kind(data.with_groups(np.arange(2000) % 5)).ridge == 0
    alone = kind(data.with_groups(np.zeros(2000)))
    assert "all rows are in one group" in repr(alone) and "group" in repr(alone.standard_errors)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_sparse_indicators_give_the_model_that_turned_ones_do(classes, monkeypatch):
    random = np.random.default_rng(0)
    X = np.column_stack([random.integers(0, n, 900) for n in (60, 70, 3, 9)])
    y = np.sin(X[:, 0]) + X[:, 3] / 9 + random.normal(size=900)
    features = [*(s.Discrete(f"d{n}", range(n)) for n in (60, 70, 3)), s.Continuous("x")]
    kind, class_var = s.LinearRegressionLearner, s.Continuous("y")
    if classes:
        kind, class_var = s.LogRegLearner, s.Discrete("y", range(classes))
        y = y.argsort().argsort() * classes // 900
    data = s.Table.from_numpy(X, y, s.Domain(features, class_var))
    turned = kind(data)
    monkeypatch.setattr(encoding, "MOST_LABELS", 100)
    sparse = kind(data, ridge=turned.ridge)
    np.testing.assert_allclose(sparse.coefficients.values, turned.coefficients.values, atol=1e-5)
    assert "133 labels" in repr(sparse)
    assert turned.ridge / 5 <= kind(data).ridge <= turned.ridge * 5


def test_a_table_past_the_limit_is_refused(iris, monkeypatch):
    monkeypatch.setattr(axes, "MOST_AXES", 3)
    with pytest.raises(s.DataError, match="150 rows and 4 encoded columns"):
        s.LogRegLearner(iris)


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


def test_a_small_difference_from_a_label_counts_only_where_the_label_is_known(kind):
    random = np.random.default_rng(0)
    day, hour = random.integers(0, 8, 600), random.normal(size=600)
    data = table(kind, 2 * hour, day=np.array(list("abcdefgh"))[day], time=1000 * day + hour)
    model = kind(data[data["day"] != "h"])
    assert score(model, ["a", 1.0]) == pytest.approx(2, abs=0.6)
    for day in (None, "h", "new"):
        assert abs(score(model, [day, 1.0])) < 1
