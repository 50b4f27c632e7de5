import math

import pytest

from satsuma import Continuous, DataError, Discrete, Domain, String, Value

SEX, AGE, NAME = Discrete("sex", ["female", "male"]), Continuous("age"), String("name")


def test_a_discrete_value_equals_its_label():
    value = Value(SEX, "male")
    assert value == "male" == str(value)
    assert value != "female"
    assert value == Value(SEX, 1)


def test_a_discrete_value_converts_to_its_position_and_prints_and_hashes_as_its_label():
    value = Value(SEX, "male")
    assert (int(value), float(value), f"{value:>5}", {"male": 7}[value]) == (1, 1.0, " male", 7)
    assert repr(value) == "<satsuma.Value 'sex'='male'>"


def test_a_discrete_value_has_no_arithmetic():
    with pytest.raises(TypeError, match="not continuous"):
        Value(SEX, "male") + 1


def test_a_numeral_label_equals_its_number_and_not_its_position():
    value = Value(Discrete("n", ["1", "0"]), "1")
    assert value == 1
    assert value == 1.0
    assert value != 0


def test_only_a_continuous_zero_is_false():
    assert Value(Discrete("n", ["1", "0"]), "1")
    assert not Value(AGE, 0)


def test_a_continuous_value_behaves_like_its_number():
    x = Value(AGE, 2.5)
    assert (x + 1, 1 - x, x * x, 5 / x, x**2, -x, abs(x), round(x)) == (
        3.5,
        -1.5,
        6.25,
        2,
        6.25,
        -2.5,
        2.5,
        2,
    )
    assert x == 2.5
    assert 2 < x <= Value(AGE, 3)
    assert hash(x) == hash(2.5)
    assert sum([x, x]) == 5
    assert "%.2f %d" % (x, x) == f"{x:.2f} {int(x)}" == "2.50 2"  # noqa: UP031


@pytest.mark.parametrize("variable", [SEX, AGE, NAME])
def test_an_unknown_value_says_so(variable):
    value = Value(variable)
    assert value.is_special()
    assert value == "?" == str(value)
    assert math.isnan(float(value))
    with pytest.raises(DataError, match="unknown"):
        int(value)


def test_the_label_question_mark_is_not_unknown():
    odd = Discrete("odd", ["?"])
    assert Value(odd, "?") == "?" != Value(odd)
    assert not Value(odd, "?").is_special()


def test_variables_are_immutable_equal_by_content_and_sorted_by_name():
    assert Discrete("sex", ("female", "male")) == SEX != Discrete("sex", ["male", "female"])
    assert String("age") != AGE
    assert sorted([SEX, NAME, AGE]) == [AGE, NAME, SEX]
    assert Discrete("n", [1, 2.0, "3"]).values == ("1", "2", "3")
    for variable in (SEX, AGE):
        with pytest.raises(AttributeError):
            variable.name = "other"


def test_a_domain_takes_the_last_variable_as_the_class_unless_told():
    domain = Domain([AGE, SEX], metas=[NAME])
    assert domain == Domain([AGE], SEX, [NAME])
    assert Domain([AGE, SEX], None).class_var is None
    assert (domain[0], domain[-1], domain["name"], len(domain)) == (AGE, SEX, NAME, 2)
    domain.features.clear()
    assert domain.features == [AGE]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Value(SEX, "mal"), "Did you mean 'male'"),
        (lambda: Value(SEX, 2), "position 2"),
        (lambda: Value(AGE, "old"), "not a number"),
        (lambda: Discrete("a", "xy"), "as a list"),
        (lambda: Discrete("a", [1, "1"]), "twice"),
        (lambda: Continuous(""), "name"),
        (lambda: Domain([AGE, AGE]), "Duplicate column names: 'age'"),
        (lambda: Domain([NAME, SEX]), "metas="),
        (lambda: Domain(["age"]), "made of variables"),
        (lambda: Domain([AGE])["agee"], "Did you mean 'age'"),
        (lambda: Domain([AGE])[String("age")], "differs"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mistake()
