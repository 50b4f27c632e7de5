import numpy as np
import pytest

from satsuma import Continuous, Discrete, String
from tests.files.samples import TAB
from tests.tables import assert_same


def test_header_tags_give_types_and_roles(read):
    data = read("cD#y,iC#junk,m#id,D#n,w#w,x\n1.5,1,a,2,3,4\n")
    assert [type(v) for v in data.domain.columns] == [Discrete, Continuous, Discrete, String]
    assert data.domain.class_var.name == "y"
    assert data.weights[0] == 3


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n", "\r\r\n"])
def test_a_three_line_header_declares_values_and_roles(read, end):
    data = read(TAB.replace("\n", end), "a.tab")
    assert data.domain["kind"].values == ("very big", "small", "other")
    assert (
        repr(list(data))
        == "[[1.0, 'small', '10'] {'note': '?'}, ['?', 'other', '9'] {'note': 'hi'}]"
    )
    assert data.domain.class_var.values == ("9", "10")
    assert_same(read(TAB.replace("\t", ";"), "a.tab"), data)


@pytest.mark.parametrize(
    "head",
    ["continuous,a b\n,", "c,d\n,", "c,\n,", "1.5 2.5,a b\n,", "continuous,discrete\nm,"],
)
def test_three_header_lines_need_no_class_in_a_csv(read, head):
    data = read(f"x,kind\n{head}\n1.5,a\n2.5,b\n")
    assert len(data) == 2
    assert data.domain.class_var is None


def test_rows_of_letters_are_no_header(read):
    assert len(read("first,second\nc,d\nm,c\nd,d\n")) == 3


def test_a_three_line_header_without_a_class_flag_has_no_class(read):
    assert read("a\tb\nd\td\n\nx\ty\n", "a.tab").domain.class_var is None


def test_oranges_marks_are_unknown_unless_they_are_declared_or_text(read):
    head = "x\td\tlisted\tnote\nc\td\t. ~ nan\tstring\n\t\tclass\tmeta\n"
    data = read(head + "".join("\t".join([mark] * 4) + "\n" for mark in (".", "~", "nan")), "a.tab")
    assert np.isnan(data.X).all()
    assert data.y.tolist() == [0, 1, 2]
    assert data.column("note").tolist()[:2] == [".", "~"]


def test_oranges_marks_are_labels_in_other_files(read):
    assert read("x,y\n.,~\n").X.tolist() == [[0]]
