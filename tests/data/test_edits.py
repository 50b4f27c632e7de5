import numpy as np
import pytest

import satsuma as s

LINEAR = s.LinearRegressionLearner()


@pytest.fixture
def gems():
    random = np.random.default_rng(0)
    carat = random.uniform(0.2, 3, 100)
    price = 5000 + 3000 * np.log(carat) + random.normal(size=100)
    domain = s.Domain([s.Continuous("carat"), s.Continuous("price")])
    return s.Table.from_numpy(carat[:, None], price, domain)


def changed(data, function=np.log):
    return data.with_column("carat", function(data["carat"]))


def corrected(data):
    return changed(data, lambda carat: np.append([1, 1, 1], carat[3:]))


@pytest.mark.parametrize(
    "raw",
    [
        lambda data: data,
        lambda data: data[0],
        lambda data: data.to_pandas(),
        lambda data: {"carat": 1.2},
        lambda data: [1.2],
        corrected,
        s.Impute(),
    ],
    ids=["table", "row", "frame", "dict", "list", "corrected", "imputed"],
)
def test_a_model_of_a_replaced_column_refuses_the_raw_one(gems, raw):
    with pytest.raises(s.DataError, match="'carat'.*derive.*new name.*same with_column"):
        LINEAR(changed(gems))(raw(gems))


@pytest.mark.parametrize(
    "train",
    [
        lambda data: LINEAR(corrected(data)),
        lambda data: LINEAR(data[::2].select("carat")),
        lambda data: LINEAR(data.derive("square", "carat**2").drop("carat")),
        s.PreprocessedLearner(LINEAR, [s.Normalize()]),
        s.BaggedLearner(LINEAR, 2),
    ],
    ids=["corrected", "chosen", "derived", "preprocessed", "bagged"],
)
def test_later_work_does_not_make_a_replaced_column_raw(gems, train):
    model = train(changed(gems))
    assert len(model(changed(gems))) == 100
    with pytest.raises(s.DataError, match="with_column"):
        model(gems)


def test_a_saved_model_still_refuses_the_raw_column(gems, tmp_path):
    s.save(LINEAR(changed(gems)), tmp_path / "model")
    model = s.load(tmp_path / "model")
    np.testing.assert_allclose(model(changed(gems)), gems.y, atol=5)
    with pytest.raises(s.DataError, match="with_column"):
        model(gems)


def test_converting_raw_rows_does_not_pass_them_off_as_replaced(gems):
    with pytest.raises(s.DataError, match="with_column"):
        s.Table(changed(gems).domain, gems)


def test_the_same_edit_is_accepted_on_a_row_that_it_leaves_as_it_is(gems):
    model = LINEAR(changed(gems, np.sqrt))
    one = s.Table(gems.domain, [[1, None]])
    assert len(model(changed(one, np.sqrt))) == 1


def test_a_column_of_mostly_zeros_is_replaced_by_its_log1p(gems):
    sparse = s.Table.from_numpy(np.where(gems.X > 2.5, gems.X, 0), gems.y, gems.domain)
    with pytest.raises(s.DataError, match="with_column"):
        LINEAR(changed(sparse, np.log1p))(sparse)


@pytest.mark.parametrize(
    "edit", [corrected, lambda data: changed(data, lambda x: np.where(x > 1, np.nan, x))]
)
def test_correcting_or_blanking_cells_leaves_the_column_raw(gems, edit):
    edited = edit(gems)
    as_if_read = s.Table.from_numpy(edited.X, edited.y, gems.domain)
    np.testing.assert_allclose(LINEAR(edited)(gems), LINEAR(as_if_read)(gems))


def test_a_model_of_the_raw_column_takes_any_numbers_that_are_tried_in_it(gems):
    model = LINEAR(gems)
    assert model(changed(gems, np.ones_like))[0] == pytest.approx(float(model({"carat": 1})))


def test_a_formula_of_the_raw_column_is_not_taken_for_one_of_the_replaced(gems):
    def squared(data):
        return data.derive("square", "carat**2").drop("carat")

    with pytest.raises(s.DataError, match="with_column"):
        LINEAR(squared(changed(gems)))(squared(gems))
