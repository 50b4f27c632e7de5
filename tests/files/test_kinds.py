import numpy as np
import pytest

from satsuma import Continuous, DataError, Discrete, String
from tests.files.samples import column


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["1", "2", "3"], Continuous, [1, 2, 3]),
        (["1", "0.0", ""], Discrete, ["1", "0", None]),
        (["007", "12", "NaN"], Discrete, ["007", "12", None]),
        (["12345678901234567891", "5"], Discrete, ["12345678901234567891", "5"]),
        (["1,234.5", "−2", "1 000"], Continuous, [1234.5, -2, 1000]),
        (["1.234,5", "2"], Continuous, [1234.5, 2]),
        (["1.234", "2"], Continuous, [1.234, 2]),
        (["1.234", "312", "0.125"], Continuous, [1.234, 312, 0.125]),
        (["1.234", "312.000"], Continuous, [1.234, 312]),
        (["red", "NA", "none", "#N/A"], Discrete, ["red", None, "none", None]),
        (["DE", "NA", "US"], Discrete, ["DE", "NA", "US"]),
        (["EMEA", "NA", "APAC", "nan"], Discrete, ["EMEA", "NA", "APAC", None]),
        (["TRUE", "NA", "FALSE"], Discrete, ["TRUE", None, "FALSE"]),
        (["Nan", "nan", "Bo"], Discrete, ["Nan", None, "Bo"]),
        (["a\xa0b", "a b", "c２"], Discrete, ["a b", "a b", "c2"]),
        (["1\xa0000", "1\u202f000", "－２"], Continuous, [1000, 1000, -2]),
        (["Mr.", "Mrs."], Discrete, ["Mr.", "Mrs."]),
        ([*"123456ABCDE"] * 2, Discrete, [*"123456ABCDE"] * 2),
        (["AA", "Aa", "aa"], Discrete, ["AA", "Aa", "aa"]),
        (["2", "4", "more"] * 4, Discrete, ["2", "4", "more"] * 4),
        (["", "NA"], Continuous, [None, None]),
        ([f"name {at}" for at in range(12)], String, [f"name {at}" for at in range(12)]),
        (["two\nlines", "a, b"], Discrete, ["two\nlines", "a, b"]),
        *(
            ([day, day], String, [day, day])
            for day in ("2024-01-31", "31.1.2024", "1/31/24 9:05", "Jan 31, 2024", "31-Jan-24")
        ),
    ],
)
def test_a_columns_type_is_guessed(read, cells, kind, values):
    variable, found = column(read, *cells)
    assert (type(variable), found) == (kind, values)


def numbered_class(read, count, times):
    rows = "".join(f"a,{count - at}\n" for at in range(count))
    return read("x,y\n" + rows * times).domain.class_var


@pytest.mark.parametrize(("count", "times"), [(20, 2), (3, 1)])
def test_a_class_of_few_whole_numbers_is_discrete(read, count, times):
    assert numbered_class(read, count, times).values == tuple(map(str, range(1, count + 1)))


@pytest.mark.parametrize(("count", "times"), [(21, 2), (15, 1)])
def test_a_class_of_many_or_unrepeated_whole_numbers_is_continuous(read, count, times):
    assert numbered_class(read, count, times) == Continuous("y")


@pytest.mark.parametrize(
    ("cells", "mark", "numbers"),
    [
        (["1,234"], ",", [1.234]),
        (["1,234"], ".", [1234]),
        (["312", "1.057"], ",", [312, 1057]),
        (["312", "1.057"], ".", [312, 1.057]),
    ],
)
def test_the_decimal_option_settles_an_ambiguous_number(read, cells, mark, numbers):
    assert column(read, *cells, decimal=mark)[1] == numbers


def test_a_number_that_means_unknown_does_so_in_any_spelling(read):
    assert column(read, "-9.0", "2", unknown=-9)[1] == [None, 2]


def test_a_declared_na_is_a_label(read):
    assert column(read, "NA", "b", types={"x": ["b", "NA"]})[0].values == ("b", "NA")


def test_a_whole_number_with_and_without_a_point_is_one_label(read):
    assert column(read, "1", "1.0", types={"x": "discrete"})[1] == ["1", "1"]


LONG = "n,code,y\n" + "".join(f"{at},{at % 7},w{at % 3}\n" for at in range(60_000))


def test_a_long_file_is_typed_by_all_of_its_rows(read):
    data = read(LONG + "NA,007,late\n")
    assert data.column("code")[-1] == "007"
    assert data.column("y")[-2:].tolist() == ["w2", "late"]
    np.testing.assert_equal(data.column("n"), [*range(60_000), np.nan])


def test_a_word_in_the_last_of_many_rows_is_named(read):
    with pytest.raises(DataError, match="line 60002, column 'n'"):
        read(LONG + "many,1,w1\n")
