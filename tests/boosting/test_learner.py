"""What always holds for gradient boosting, and what it does with awkward tables."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satsuma as s
from tests.tables import tables

pytestmark = pytest.mark.filterwarnings("ignore:.*training never saw")

BOOSTING = s.GradientBoostingLearner()
QUICK = s.GradientBoostingLearner(rate=0.3, most_rounds=30)


def table(**columns):
    features = {
        name: pd.Categorical(x) if isinstance(x[0], str) else x for name, x in columns.items()
    }
    data = s.Table(pd.DataFrame(features), target=list(columns)[-1])
    assert len(data.domain) == len(columns)
    return data


def line(rows=200, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, rows)
    return table(x=x, y=3 * x + random.normal(size=rows))


def answers(model, data):
    return s.predict(model, data).numbers


@given(tables("regression"))
@pytest.mark.slow
def test_answers_lie_within_the_range_of_the_class(data):
    found = answers(QUICK(data), data)
    assert found.min() >= data.usable().y.min()
    assert found.max() <= data.usable().y.max()


def test_a_skewed_amount_is_never_predicted_below_zero():
    random = np.random.default_rng(0)
    X = random.normal(size=(1000, 3))
    data = s.Table.from_numpy(X, np.where(X.min(axis=1) > -0.5, random.lognormal(7, 0.3, 1000), 0))
    assert QUICK(data)(data).min() == 0


@given(tables())
@pytest.mark.slow
def test_exactly_the_classes_that_have_rows_are_possible(data):
    has_rows = np.isin(range(len(data.domain.classes)), data.usable().y)
    assert ((answers(QUICK(data), data) > 0) == has_rows).all()


@settings(max_examples=10)
@given(st.sampled_from([1e-30, 1e-3, 1e30]), st.sampled_from([0, 1e9]))
@pytest.mark.slow
def test_the_unit_and_the_origin_of_the_class_do_not_matter(unit, origin):
    data = line()
    moved = s.Table.from_numpy(data.X, unit * (data.y + origin), data.domain)
    np.testing.assert_allclose(QUICK(moved)(data) / unit - origin, QUICK(data)(data), atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1e-12, 0.3, 1e12])
def test_only_the_ratios_of_weights_matter(heart, factor):
    weights = np.random.default_rng(0).lognormal(size=len(heart))
    expected = answers(QUICK(heart, weights), heart)
    np.testing.assert_allclose(answers(QUICK(heart, factor * weights), heart), expected, atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("giant", [100, 1e4, 1e15])
@pytest.mark.parametrize("first", [0, 2, 4])
def test_a_few_heavy_rows_do_not_flatten_the_model(giant, first):
    weights = np.ones(200)
    weights[first : first + 2] = giant
    results = s.test_on_data([BOOSTING(line(), weights)], line(500, seed=1))
    assert s.R2(results)[0] > 0.8


def test_a_frequency_table_gives_the_model_of_its_repeated_rows():
    cells = table(arm=["a", "a", "b", "b"], cured=["no", "yes"] * 2).with_weights([30, 9, 12, 40])
    assert cells.is_counted
    np.testing.assert_equal(answers(QUICK(cells), cells), answers(QUICK(cells.repeat()), cells))


def test_noise_is_not_learned():
    random = np.random.default_rng(0)
    data = s.Table.from_numpy(random.normal(size=(300, 10)), random.normal(size=300))
    assert BOOSTING(data)(data).std() < 0.15


def test_inner_folds_keep_groups_together():
    random = np.random.default_rng(0)
    person = np.arange(40).repeat(10)
    data = s.Table.from_numpy(random.normal(size=(40, 3))[person], random.normal(size=40)[person])
    assert QUICK(data.with_groups(person)).rounds < 5
    assert QUICK(data).rounds == 30


def test_forward_folds_choose_the_rounds_and_the_latest_rows_are_still_learned():
    day = np.arange(600.0)
    x = np.random.default_rng(0).uniform(0, 10, 600)
    is_new = (day >= 520) & (day % 2 == 0)
    data = table(day=day, x=x, shop=np.where(is_new, "new", "old"), y=x + 50 * is_new)
    model = s.GradientBoostingLearner(s.ForwardFolds("day"), rate=0.3, most_rounds=50)(data)
    assert model({"x": 5, "shop": "new"}).native() > 45


def test_the_column_of_folds_is_not_learned_from(mpg):
    model = s.GradientBoostingLearner("model_year", most_rounds=20)(mpg)
    assert "model_year" not in model.gains
    np.testing.assert_equal(model(mpg.drop("model_year")), model(mpg))


def test_a_step_leaves_the_column_of_folds_as_it_is(mpg):
    learner = s.GradientBoostingLearner(s.ForwardFolds("model_year"), most_rounds=20)
    model = s.PreprocessedLearner(learner, [s.Discretize()])(mpg)
    assert model.classifier.domain["model_year"] == mpg.domain["model_year"]


def test_one_group_is_learned_from_without_testing_and_the_model_says_so():
    data = line()
    model = BOOSTING(data.with_groups(np.zeros(len(data))))
    assert s.R2(s.test_on_data([model], line(seed=1)))[0] > 0.95
    assert "too few rows or groups" in model.note


@pytest.mark.parametrize("rows", [1, 2, 3, 5])
@pytest.mark.parametrize("name", ["iris", "auto-mpg"])
def test_a_handful_of_rows_is_enough(name, rows):
    data = s.Table(name)
    assert np.isfinite(answers(BOOSTING(data[::30][:rows]), data)).all()


@pytest.mark.parametrize("columns", [[], [1.0], [np.nan], [1.0, np.nan]])
def test_without_a_usable_feature_the_answer_is_the_mean(columns):
    data = s.Table.from_numpy(np.tile(columns, (20, 1)), np.arange(20.0))
    model = BOOSTING(data)
    np.testing.assert_allclose(model(data), 9.5)
    assert "all rows get the same answer" in repr(model)


def test_any_column_name_is_taken():
    X = np.random.default_rng(0).normal(size=(4, 200))
    names = ['a "b": {c}, [d]', "a b", "a_b", "größe\n年"]
    model = QUICK(table(**dict(zip(names, X)), y=X.sum(axis=0)))
    assert set(model.gains) == set(names)


def test_a_class_of_one_row_does_not_spoil_the_others(iris):
    data = iris[:101]
    assert s.CA(s.test_on_data([QUICK(data)], data[:100])) == [1]


@pytest.mark.slow
def test_thousands_of_labels_are_learned_from():
    random = np.random.default_rng(0)
    shop = random.integers(2000, size=60_000)
    domain = s.Domain([s.Discrete("shop", range(2000))], s.Continuous("y"))
    data = s.Table.from_numpy(shop[:, None], random.normal(size=2000)[shop], domain)
    model = s.GradientBoostingLearner(2, rate=0.5, most_rounds=60)(data)
    assert s.R2(s.test_on_data([model], data[:5000]))[0] > 0.7


def test_a_label_that_decides_among_many_classes_is_used():
    product = np.arange(60).repeat(10)
    data = table(product=[f"p{x}" for x in product], aisle=[f"a{x % 12}" for x in product])
    assert s.CA(s.test_on_data([QUICK(data)], data))[0] > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("offset", [0, -10, 100])
def test_an_unknown_where_training_had_none_follows_the_training_rows(offset):
    data = line(400)
    model = BOOSTING(s.Table.from_numpy(data.X + offset, data.y, data.domain))
    assert model([None]).native() == pytest.approx(data.y.mean(), abs=0.5)


def test_the_known_cells_of_such_a_row_still_count():
    X = np.random.default_rng(0).uniform(0, 10, (500, 2))
    model = QUICK(s.Table.from_numpy(X, X.prod(axis=1)))
    assert model([None, 8]).native() == pytest.approx(40, abs=5)


@pytest.mark.parametrize("kind", ["number", "label"])
def test_an_unknown_that_tells_something_is_learned_from(kind):
    cells = [1.0, 2.0, None, 3.0] if kind == "number" else ["a", "b", None, "c"]
    data = table(x=cells * 50, y=[0.5, 0.5, 9.5, 0.5] * 50)
    np.testing.assert_allclose(QUICK(data)(data), data.y, atol=0.1)


@pytest.mark.parametrize("label", ["listed", "unlisted"])
def test_a_new_label_follows_the_training_rows_and_is_no_unknown(label):
    domain = s.Domain([s.Discrete("x", ["listed", "a", "b"])], s.Continuous("y"))
    model = QUICK(s.Table(domain, [["a", 0], ["b", 8], ["b", 8], [None, 40]] * 100))
    with pytest.warns(UserWarning, match="never saw"):
        assert model([label]).native() == pytest.approx(14, abs=1)


def test_a_model_prints_its_rounds_and_the_features_that_it_relies_on():
    data = line().with_column("noise", np.random.default_rng(1).normal(size=200))
    model = BOOSTING(data)
    assert f"{model.rounds} rounds in each of 5 folds" in repr(model)
    assert model.to_pandas()["share of gain"].to_dict() == model.gains
    assert model.gains["x"] > 0.9


def test_a_model_says_when_the_rounds_ran_out():
    assert "most_rounds" in s.GradientBoostingLearner(most_rounds=3)(line()).note


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"leaves": 1}, "at least 2"),
        ({"leaves": 1000}, "at most 256"),
        ({"rate": 0}, "above 0"),
        ({"rate": "fast"}, "must be a number"),
        ({"most_rounds": 0}, "at least 1"),
        ({"folds": 1}, "at least 2"),
    ],
)
def test_a_bad_setting_is_named(setting, message):
    with pytest.raises(ValueError, match=message):
        s.GradientBoostingLearner(**setting)


@pytest.mark.slow
def test_a_saved_model_predicts_without_lightgbm(heart, tmp_path):
    model = QUICK(heart)
    s.save(model, tmp_path / "model")
    script = f"""
import sys; sys.modules["lightgbm"] = None
import satsuma as s
print(s.load({str(tmp_path / "model")!r})(s.Table("heart_disease"), s.GetProbabilities).tolist())
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.strip() == str(answers(model, heart).tolist())


@pytest.mark.slow
def test_workers_train_the_same_models(mpg):
    alone, shared = (s.cross_validation([QUICK], mpg, 2, n_jobs=count) for count in (1, 2))
    np.testing.assert_equal(alone.predicted, shared.predicted)
