import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from satsuma import DataError, Table


@pytest.mark.slow
@given(
    st.lists(st.text("ab ,;'\"\n", max_size=6).map("a{}b".format), min_size=2, max_size=5),
    st.sampled_from(",;\t| "),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, texts, delimiter, quoting, end):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter, quoting=quoting, lineterminator=end)
    writer.writerows([["x", "text", "z"], *([at + 0.5, x, -at] for at, x in enumerate(texts))])
    path = tmp_path_factory.getbasetemp() / "written.txt"
    path.write_bytes(file.getvalue().encode())
    data = Table(path, metas="text")
    assert data.column("text").tolist() == texts
    assert data.column("x").tolist() == [at + 0.5 for at in range(len(texts))]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("'a, b'", "a, b"),
        (" 'a b'", "a b"),
        ("'it''s'", "it's"),
        ("'it\\'s'", "it's"),
        ("'O'Neil'", "O'Neil"),
        ("""'say "a"'""", 'say "a"'),
        ("O'Neil", "O'Neil"),
        ("'90s", "'90s"),
        ("dogs'", "dogs'"),
        ("rock 'n'", "rock 'n'"),
        ("'a' or 'b'", "'a' or 'b'"),
        ("\"'a'\"", "'a'"),
        ("\"a,'b',c\"", "a,'b',c"),
        (' "say ""a"""', 'say "a"'),
        (' "a, b"', "a, b"),
        ('5" nail', '5" nail'),
    ],
)
@pytest.mark.parametrize("above", [0, 100])
def test_only_quotes_around_a_whole_value_are_removed(read, written, meant, above):
    data = read("n,text,y\n" + "2,plain,a\n" * above + f"3,{written},b\n4,'quoted',b\n")
    assert data.column("text").tolist()[-2:] == [meant, "quoted"]


@pytest.mark.parametrize(
    "text",
    [
        "name\nAnn Lee\nBo Chan\nCy Young\n",
        "full name\nAnn Lee\nBo Chan\nCy Young\n",
        "name\nAnn B Lee\nBo C Chan\nCy D Young\n",
        "address\n12 Main St\n14 High St\n",
        "room\nRoom 1\nRoom 2\n",
        "full name\nAnn Lee\nBo van Chan\nCy\n",
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_one_column_with_spaces_stays_whole(read, text, name):
    title, *cells = text.splitlines()
    assert read(text, name).column(title).tolist() == cells


def test_spaces_within_the_cells_of_a_delimited_file_separate_nothing(read):
    data = read("id\tplace\ty\n1\t12.5 48.2\ta\n2\t13.5 47.1\tb\n")
    assert data.column("place").tolist() == ["12.5 48.2", "13.5 47.1"]


def test_words_between_spaces_are_columns(read):
    assert read("sky wind play\nsun low yes\nrain high no\n", "a.txt")[1] == ["rain", "high", "no"]
    assert read("sky play\nsun yes\nrain no\n", delimiter=" ")[1] == ["rain", "no"]


def test_aligned_columns_may_hold_single_spaces(read):
    data = read("first name  dose  y\nAl Ng       1.5   a\nBo Li       2.5   b\n", "a.txt")
    assert data.column("first name").tolist() == ["Al Ng", "Bo Li"]


def test_ragged_aligned_columns_are_refused_and_not_read_as_one(read):
    with pytest.raises(DataError, match="line 3: this row has the wrong length"):
        read("x   y   z\n1   2   3\n4       6\n7   8   9\n1       3\n5   6   7\n", "a.txt")


def test_a_doubled_tab_is_one_if_the_row_would_be_too_long(read):
    data = read("1.5\t2\ta\n3.5\t\t4\tb\n5.5\t6\ta\n", "a.txt", header=False)
    assert data.X.tolist() == [[1.5, 2], [3.5, 4], [5.5, 6]]


def test_aligned_numbers_before_a_tab_and_a_quoted_name(read):
    text = '17.5   8   301.0\t"red van"\n 9.0   4   ?    \t"old, blue car"\n'
    data = read(text, "cars.data", header=False)
    assert repr(data[1]) == "[9.0, 4.0, '?', 'old, blue car']"


@pytest.mark.parametrize("delimiter", [" ", "\t", ","])
def test_r_gives_its_row_names_no_name(read, delimiter):
    text = '"dose"|"site"\n"Al"|0.5|"arm, upper"\n"Bo"|NA|"leg"\n'.replace("|", delimiter)
    data = read(text, "r.txt")
    assert repr(data[0]) == "[0.5, 'arm, upper'] {'column 1': 'Al'}"


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize("names", [("0", "1", "2"), ("Al", "Bo", "Cy")])
def test_row_names_need_no_quotes(read, delimiter, names):
    text = "dose,site\n" + "".join(f"{name},0.5,arm\n" for name in names)
    data = read(text.replace(",", delimiter))
    assert data[2] == [0.5, "arm"]
    assert [x.name for x in data.domain.metas] == ["column 1"]


def test_r_escapes_a_quote_with_a_backslash(read):
    assert read('"x"\n"1" "a \\"b\\" c"\n"2" "d"\n', "r.txt").column("x")[0] == 'a "b" c'


def test_a_long_cell_is_read_and_the_csv_module_is_left_as_it_was(read):
    before = csv.field_size_limit()
    assert len(read("a,b\n1," + "x" * 500_000 + "\n2,y,\n").column("b")[0]) == 500_000
    assert csv.field_size_limit() == before
