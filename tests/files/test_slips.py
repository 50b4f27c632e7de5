import contextlib
import re

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from satsuma import DataError, Table
from tests.files.samples import written
from tests.tables import assert_same

NUMBERS = [str(17000 + 37 * at) for at in range(15)]
PRICES = [10.5, 12.0, 20.5, 15.25, 11.0, 18.0]


def test_tickets_with_letters_are_kept_as_they_are_written(read):
    tickets = [*NUMBERS, "PX 17", "PX 18", "A/5 21", "C 9", "LINE 2"]
    assert read(written(ticket=tickets, y="a")).column("ticket").tolist() == tickets


def test_stray_words_among_numbers_are_refused(read):
    with pytest.raises(DataError, match="'withheld' is not a number"):
        read(written(income=[*NUMBERS, "withheld", "none", "-", "refused", "ask"], y="a"))


def prices(*further):
    return written(x=1.5, price=[*PRICES, *further])


@pytest.mark.parametrize("code", [999999, -9999, 1e30])
@pytest.mark.parametrize("target", [None, "price"])
def test_a_code_in_the_class_is_asked_about_with_its_lines_and_both_remedies(read, code, target):
    with pytest.raises(DataError) as caught:
        read(prices(code, 13, code), target=target)
    message = str(caught.value)
    assert message.startswith("trial.csv, line 8, column 'price'")
    assert "lines 8, 10" in message
    assert f"unknown=[{code}]" in message
    assert "types={'price': 'continuous'}" in message


def test_several_codes_do_not_hide_each_other(read):
    with pytest.raises(DataError, match=re.escape("unknown=[9997, 9998, 9999]")):
        read(prices(9999, 9997, 9998))


def test_a_class_of_two_clusters_is_not_asked_about(read):
    assert len(read(prices(*range(10_000, 10_005)))) == 11


def test_a_code_in_the_class_of_a_frame_is_asked_about():
    with pytest.raises(DataError, match="row 6, column 'price'"):
        Table(pandas.DataFrame({"x": 1.5, "price": [*PRICES, 999999]}))


def test_a_code_in_the_class_of_an_arff_file_is_asked_about(read):
    rows = "".join(f"{price}\n" for price in [*PRICES, 999999])
    with pytest.raises(DataError, match="line 9, column 'price'"):
        read("@attribute price real\n@data\n" + rows, "a.arff")


def test_a_code_that_is_listed_as_unknown_is_unknown(read):
    assert np.isnan(read(prices(999999), unknown=[999999]).y[-1])


def test_the_remedy_keeps_the_marks_that_were_listed_already(read):
    with pytest.raises(DataError, match=re.escape("unknown=['-1', 999999]")):
        read(prices(999999, -1), unknown=-1)


def test_a_far_value_is_kept_if_the_type_is_given(read):
    assert read(prices(999999), types={"price": "continuous"}).y[-1] == 999999


@pytest.mark.parametrize("name", ["a.tab", "a.parquet"])
def test_a_saved_table_with_a_far_value_opens(read, tmp_path, name):
    data = read(prices(999999), types={"price": "continuous"})
    data.save(tmp_path / name)
    assert_same(Table(tmp_path / name), data)


@given(st.integers(1, 200), st.sampled_from([-1, 1]), st.integers(-1000, 1000))
def test_a_class_value_is_a_code_from_a_hundred_ranges_away(ranges, sign, offset):
    y = sign * np.array([0.5, 1, 2, 2.5, 2.5 + 2 * ranges]) + offset
    asks = pytest.raises(DataError, match="lies far") if ranges >= 100 else contextlib.nullcontext()
    with asks:
        Table(pandas.DataFrame({"y": y}))


def test_a_single_amount_among_equal_ones_is_no_code(read):
    assert read(written(x=1.5, claim=[0] * 9 + [1234.5])).y[-1] == 1234.5


def test_a_far_value_in_a_feature_is_not_asked_about(read):
    assert read(prices(999999), target="x")["price"][-1] == 999999


def test_a_far_label_of_a_discrete_class_is_not_asked_about(read):
    assert read(written(x=1.5, y=[1, 2, 999] * 4)).domain.classes == ("1", "2", "999")
