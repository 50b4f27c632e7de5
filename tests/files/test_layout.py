import pytest

from satsuma import DataError
from tests.tables import assert_same

WORDS = "town,open\n" + "Rome,yes\nOslo,no\n" * 3


def test_names_with_gaps_are_no_title(read):
    assert len(read("colour,,,buys\nred,big,old,yes\nblue,small,new,no\ngreen,big,old,no")) == 3


def test_a_row_of_several_words_is_no_list_of_values(read):
    assert len(read("name\tcity\nAl Ng\tNew York\n\nBo\tOslo\n", "a.tab")) == 2


def test_a_lone_quoted_blank_is_a_row_and_an_empty_line_is_none(read):
    assert read('c\nred\n""\n\ngreen\n').column("c").tolist() == ["red", None, "green"]


def test_an_all_text_file_loses_its_title(read):
    assert_same(read("Shops, spring\n\n" + WORDS), read(WORDS))


def test_the_named_header_line_is_never_a_title(read):
    assert len(read("Shops, spring\n" + WORDS, header=1)) == 7


def test_the_named_header_line_may_hold_numbers(read):
    assert len(read("1,5\n3,4\n", header=1)) == 1


def test_without_a_header_the_first_line_is_a_row(read):
    assert len(read("1,2\n3,4\n", header=False)) == 2


@pytest.mark.parametrize("rows", ["Average,3,4\n", "Good,1,2\nPoor,5,9\nAverage,3,4\n"])
def test_a_last_row_named_average_is_data(read, rows):
    assert len(read("grade,x,z\n" + rows)) == rows.count("\n")


def test_a_last_row_that_holds_the_means_is_refused(read):
    with pytest.raises(DataError, match="totals"):
        read("grade;x;z\nGood;1;2\nPoor;5;9\nAverage;3;5,5\n")
