import pytest

from satsuma import DataError, Table
from satsuma.data.formula.syntax import MOST_CHARACTERS, MOST_LEVELS


def pointed_at(data, formula):
    """The message of a formula's error, and the characters above its pointer."""
    with pytest.raises(DataError) as caught:
        data.derive("new", formula)
    message, line, pointer = str(caught.value).split("\n")
    return message, line[pointer.index("^") : len(pointer)]


@pytest.mark.parametrize(
    ("formula", "place", "words"),
    [
        ("1 + agee", "agee", "Did you mean 'age'"),
        ("  age + `max hr `", "`max hr `", "Did you mean 'max HR'"),
        ("'é' if gender == 'mal' else 'ž'", "'mal'", "Did you mean 'male'"),
        ("thal in ['normal', 'fixed']", "'fixed'", "'fixed defect'"),
        ("2 * logg(age)", "logg", "The functions are log, log1p"),
        ("age * `diameter narrowing`", "`diameter narrowing`", "is the class"),
        ("age.real", "age.real", "Attribute access"),
        ("np.log(age)", "np.log(age)", "Write log(x)"),
        ("1 + age[0]", "age[0]", "subscript"),
        ("open('file')", "open", "no function 'open'"),
        ("(lambda: age)()", "(lambda: age)()", "not allowed"),
        ("[x for x in age]", "[x for x in age]", "not allowed"),
        ("max(*age, 1)", "*age", "not allowed"),
        ("log(age, base=2)", "log(age, base=2)", "one argument"),
        ("max(age)", "max(age)", "two or more"),
        ("contains(thal, gender)", "contains(thal, gender)", "in quotes"),
        ("'fix' in thal", "thal", "contains"),
        ("age^2", "age^2", "**"),
        ("age is None", "age is None", "unknown(x)"),
        ("age == None", "None", "unknown(x)"),
        ("age * 1e999", "1e999", "too large"),
        ("age * 1j", "1j", "not allowed"),
        ("rest SBP", "S", "backticks"),
        ("age # - 1", "#", "cannot be read"),
        ("gender + 1", "gender", "gender == 'female'"),
        ("gender > 'female'", "gender", "no order"),
        ("age > '50'", "'50'", "without quotes"),
        ("'age'", "'age'", "uses no column"),
        ("length(age + 1)", "age + 1", "name of a column"),
        ("year(age + 1)", "age + 1", "column of dates"),
        ("year(age)", "age", "'63' cannot be read as a date"),
        ("age + " * 20 + "nope", "nope", "no column 'nope'"),
    ],
)
def test_a_wrong_formula_is_pointed_at(heart, formula, place, words):
    message, pointed = pointed_at(heart, formula)
    assert pointed == place
    assert words in message


@pytest.mark.parametrize(
    "formula",
    [
        "-" * MOST_LEVELS + "age",
        "-" * (MOST_CHARACTERS - 3) + "age",
        "(" * 500 + "age" + ")" * 500,
        "+".join(["age"] * 400),
    ],
    ids=["signs", "all signs", "brackets", "sum"],
)
def test_a_formula_past_the_depth_is_refused(heart, formula):
    with pytest.raises(DataError, match="too deep"):
        heart.derive("new", formula)


def test_a_formula_at_the_depth_is_computed(heart):
    total = heart.derive("new", "+".join(["age"] * MOST_LEVELS))["new"]
    assert total.tolist() == (MOST_LEVELS * heart["age"]).tolist()


def test_a_formula_past_the_length_is_refused(heart):
    with pytest.raises(DataError, match="too long"):
        heart.derive("new", "age" + " " * MOST_CHARACTERS)


@pytest.mark.parametrize("name", ["class", "a.b", "it's", "a`b", "µg", "1st", "log", "#", "été"])
def test_backticks_reach_any_name(name):
    data = Table.from_numpy([[1.0]]).with_column(name, [3])
    quoted = "`" + name.replace("`", "``") + "`"
    assert data.derive("new", f"{quoted} *\n {quoted} + x0")["new"].tolist() == [10]


def test_backticks_in_a_label_are_part_of_it():
    data = Table.from_numpy([[1.0], [2.0]]).with_column("tag", ["`a` #1", "b"])
    assert data.derive("new", "tag == '`a` #1'")["new"].tolist() == ["True", "False"]
