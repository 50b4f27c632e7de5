import warnings
import zipfile

import numpy as np
import pytest

import satsuma as s

LINEAR = s.LinearRegressionLearner()


def logged(data):
    return data.derive("log weight", "log(weight)").drop("weight")


def row_of(data, **changes):
    return {feature.name: data[0][feature].native() for feature in data.domain.features} | changes


def test_a_formula_adds_a_feature_and_its_source_stays(mpg):
    data = mpg.derive("ratio", "horsepower / weight")
    assert data.domain.features[:-1] == mpg.domain.features
    np.testing.assert_equal(data["ratio"], mpg["horsepower"] / mpg["weight"])


def test_a_formula_keeps_the_choice_of_rows_with_their_weights_and_groups(mpg):
    rows = mpg.with_weights(np.arange(398) + 0.5).with_groups(np.arange(398) // 2)[[7, 3]]
    data = rows.derive("twice", "2 * weight")
    assert data["twice"].tolist() == (2 * mpg["weight"][[7, 3]]).tolist()
    assert (data.weights.tolist(), data.groups.tolist()) == ([7.5, 3.5], [3, 1])


def test_a_model_computes_a_chain_of_formulas_from_raw_rows(mpg):
    data = mpg.derive("heavy", "weight > 3000").derive("load", "weight if heavy else 0")
    data = data.drop("weight", "heavy")
    model = LINEAR(data)
    np.testing.assert_allclose(model(mpg), model(data))


def test_formulas_that_each_use_the_two_before_take_no_exponential_time(mpg):
    data = mpg[:20].derive("f0", "weight").derive("f1", "weight")
    for at in range(2, 45):
        data = data.derive(f"f{at}", f"(f{at - 1} + f{at - 2}) / 2")
    assert s.Table(data.select("f44").domain, mpg)["f44"].tolist() == mpg["weight"].tolist()


@pytest.mark.parametrize("name", ["weight", "mpg", "log weight"])
def test_the_name_must_be_new_also_among_the_raw_columns(mpg, name):
    with pytest.raises(s.DataError, match="already a column"):
        logged(mpg).derive(name, "horsepower")


def test_values_in_the_place_of_a_formula_are_refused(mpg):
    with pytest.raises(TypeError, match="with_column"):
        mpg.derive("twice", mpg["weight"] * 2)


def test_a_feature_computed_from_a_new_class_is_set_aside_and_is_no_source(mpg):
    data = mpg.derive("twice", "2 * weight").with_class("weight")
    assert "twice" in [meta.name for meta in data.domain.metas]
    with pytest.raises(s.DataError, match="computed from it"):
        data.derive("again", "twice + 1")


def test_a_formula_in_a_step_scores_as_one_in_the_table(mpg):
    in_step = s.cross_validation([s.PreprocessedLearner(LINEAR, [logged])], mpg, 3)
    assert s.RMSE(in_step) == pytest.approx(s.RMSE(s.cross_validation([LINEAR], logged(mpg), 3)))


@pytest.mark.parametrize("bagged", [False, True])
def test_an_undefined_value_in_a_row_to_predict_is_unknown_with_one_warning(mpg, bagged):
    learner = s.PreprocessedLearner(LINEAR, [logged])
    model = (s.BaggedLearner(learner, 2) if bagged else learner)(mpg)
    with pytest.warns(UserWarning, match="undefined.*'log weight' in 1 row") as said:
        answer = model(row_of(mpg, weight=0))
    assert len(said) == 1
    assert answer == model(row_of(mpg, weight=None))


def test_an_unknown_input_gets_no_warning(mpg):
    with warnings.catch_warnings(action="error"):
        LINEAR(logged(mpg))(row_of(mpg, weight=None))


def test_undefined_values_in_tested_rows_are_noted_under_the_results(mpg):
    test = mpg.with_column("weight", np.append(0, mpg["weight"][1:]))
    assert "undefined" in repr(s.test_on_data([LINEAR(logged(mpg))], test))


@pytest.mark.filterwarnings("ignore:Labels that training never saw")
def test_a_new_label_differs_from_the_known_ones_and_a_new_number_counts(read):
    data = read("colour,flag,y\nred,0,1.5\ngreen,1,2.5\nred,1,3.5\n")
    data = data.derive("other", "colour != 'red'").derive("twice", "2 * flag")
    data = data.derive("kept", "colour if flag else 'off'").select("other", "twice", "kept")
    new = s.Table(data.domain, read("colour,flag,y\nblue,3,0.5\n"))
    assert [value.native() for value in new[0]] == ["True", 6, None, 0.5]


def test_a_dict_may_give_a_column_that_is_read_both_as_labels_and_as_text(titanic):
    data = titanic.derive("size", "length(status)")
    model = s.LogRegLearner(data, ridge=0.1)
    assert model(row_of(titanic), s.GetProbabilities) == model(data[0], s.GetProbabilities)


def test_every_missing_source_is_named(mpg):
    model = LINEAR(mpg.derive("ratio", "horsepower / weight").select("ratio"))
    with pytest.raises(s.DataError, match="Missing columns: 'horsepower', 'weight'"):
        model({"origin": 1})


def test_the_order_of_day_and_month_is_kept_for_each_column(read):
    data = read("due,paid,y\n25/01/2024,02/26/2024,1.5\n01/03/2024,03/04/2024,2.5\n")
    data = data.derive("wait", "days(paid) - days(due)")
    new = s.Table(data.domain, read("due,paid,y\n01/02/2024,02/03/2024,0.5\n"))
    assert (data["wait"].tolist(), new["wait"].tolist()) == ([32, 3], [2])


def test_dates_that_do_not_show_their_order_need_it_stated(read):
    data = read("due,y\n01/02/2024,1.5\n01/03/2024,2.5\n")
    with pytest.raises(s.DataError, match="may come first.*day_first=True"):
        data.derive("month", "month(due)")
    assert data.derive("month", "month(due)", day_first=True)["month"].tolist() == [2, 3]
    assert data.derive("month", "month(due)", day_first=False)["month"].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("weight.real", "Attribute access"),
        ("weight[0]", "subscript"),
        ("print(weight)", "no function"),
        ("log(mpg)", "no column 'mpg'"),
        ("-" * 200 + "weight", "too deep"),
        ("weight" + " " * 2000, "too long"),
    ],
    ids=lambda text: text[:16],
)
def test_a_model_file_is_held_to_the_same_language(mpg, tmp_path, formula, message):
    s.save(LINEAR(logged(mpg)), tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as saved, zipfile.ZipFile(tmp_path / "m", "w") as copy:
        for name in saved.namelist():
            copy.writestr(name, saved.read(name).replace(b"log(weight)", formula.encode()))
    with pytest.raises(s.DataError, match=message):
        s.load(tmp_path / "m")


def test_the_same_formula_may_be_applied_to_a_second_file_that_lists_other_labels(read):
    def prepared(text, formula="colour == 'red'"):
        return read(text).derive("red", formula).derive("not red", "not red").select("not red")

    model = s.NaiveLearner(prepared("colour,y\nred,a\ngreen,b\n"))
    second = "colour,y\nblue,a\nred,a\n"
    assert model(prepared(second)).tolist() == ["b", "a"]
    with pytest.raises(s.DataError, match="Missing columns: 'colour'"):
        model(prepared(second, "colour != 'red'"))


def test_a_fold_may_lack_the_text_that_a_step_looks_for(mpg):
    data = mpg[:30].with_column(s.String("city"), ["Rome", *["Oslo"] * 29])

    def step(rows):
        return logged(rows).derive("roman", "city == 'Rome'")

    assert len(s.cross_validation([s.PreprocessedLearner(LINEAR, [step])], data, 3).rows) == 30


def with_codes(*codes):
    return s.Table(s.Domain([], None, [s.String("zip")]), [[code] for code in codes])


def test_a_code_that_lost_its_zeros_equals_the_code_in_a_formula():
    feature = with_codes("01234", "90210").derive("here", "zip == '01234'").domain["here"]
    new = s.Table(s.Domain([feature], None), with_codes("1234", "01234", "001234", "234", None))
    assert new["here"].tolist() == ["True", "True", "False", "False", None]


def test_a_code_is_not_looked_for_where_it_also_stands_without_its_zeros():
    with pytest.raises(s.DataError, match="'7', which may be '007' without its zeros"):
        with_codes("007", "7").derive("bond", "zip == '007'")
