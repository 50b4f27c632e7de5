import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from satsuma import DataError, Table
from tests.files.samples import CLEAN, column
from tests.tables import assert_same


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["Low Fat", "low fat", "Low Fat", "Regular"], ("Low Fat", "Regular")),
        (["Yes", "No", "no", "no", "yes", "Yes"], ("Yes", "no")),
        ([">50K", ">50K.", ">50K", "<=50K."], ("<=50K.", ">50K")),
        (["Élevé", "ÉLEVÉ", "Élevé", "bas"], ("bas", "Élevé")),
        (["M", "M.", "M", "F"], ("F", "M")),
    ],
)
def test_labels_that_differ_in_case_or_a_period_are_spelled_the_commonest_way(read, cells, labels):
    assert column(read, *cells)[0].values == labels


@pytest.mark.parametrize("spelling", ["Yes", "yes."])
def test_the_labels_of_a_class_merge_too(read, spelling):
    assert_same(read(CLEAN.replace("62,yes", f"62,{spelling}")), read(CLEAN))


@pytest.mark.parametrize("codes", [["AA", "Aa", "aa"], ["a", "A"], ["Aa", "aa", "--"]])
@pytest.mark.parametrize("target", ["x", "y"])
def test_a_column_of_only_short_codes_stays_as_it_is(read, codes, target):
    assert column(read, *codes * 2, target=target)[1] == codes * 2


def test_numbers_keep_their_spelling(read):
    cells = ["1E3", "1e3", "low", "high", "none", "all"] * 2
    assert column(read, *cells)[1] == cells


def test_names_that_never_recur_keep_their_spelling(read):
    assert column(read, "DeVale", "Devale", "Ng")[1] == ["DeVale", "Devale", "Ng"]


def test_it_is_asked_about_if_one_label_would_be_left(read):
    with pytest.raises(DataError, match="line 4, column 'x': the labels 'MWh', 'mWh'.*types="):
        column(read, "mWh", "mWh", "MWh")


@pytest.mark.parametrize("kind", ["discrete", ["mWh", "MWh", "kWh"]])
def test_a_given_type_keeps_labels_apart(read, kind):
    cells = ["mWh", "MWh", "kWh"] * 2
    assert column(read, *cells, types={"x": kind})[1] == cells


def test_a_frames_categories_stay_apart():
    units = pandas.Categorical(["mWh", "MWh", "kWh"] * 2)
    assert len(Table(pandas.DataFrame({"unit": units})).domain.classes) == 3


@pytest.mark.slow
@given(st.lists(st.sampled_from(["red", "Red", "RED", "red.", "blue", "Blue"])), st.randoms())
def test_merging_agrees_with_pandas_in_any_order_of_rows(cells, random):
    cells = pandas.Series([*cells, "red", "red", "blue"])
    shuffled = cells.sample(frac=1, random_state=random.randrange(100))
    data = Table(cells.to_frame("colour"))
    assert Table(shuffled.to_frame("colour")).domain == data.domain
    for _, spellings in cells.groupby(cells.str.lower().str.rstrip(".")):
        (label,) = set(data["colour"][spellings.index])
        assert label in spellings.mode().tolist()
