import numpy as np
import pytest
from scipy.io.arff import loadarff

from satsuma import DataError, Table
from tests.tables import assert_same

HEAD = r"""% note
@RELATION 'a b'
@attribute 'x y' numeric % in metres
@attribute share{'5%', 'it\'s, all'}
@attribute y {n p é}
"""
ROWS = "@data\n0,'5%',n\n2.5,'it\\'s, all',é\n"


@pytest.mark.parametrize(
    "rows",
    [
        ROWS.replace("\n", " % a remark, with 'quotes\n"),
        ROWS.replace("\n", "\r\n\n"),
        "@DATA\n0 '5%' n\n2.5\t\"it's, all\"\té,\n",
        "@data\n0, '5\\%', n, {1}\n25e-1, 'it\\47s, all', é\n",
        "@data\n{}\n{0 2.5, 1 'it\\'s, all', 2 é}\n",
    ],
)
def test_rows_are_read_as_weka_reads_them(read, rows):
    data = read(HEAD + rows, "a.arff", decimal=",")
    assert data.domain["share"].values == ("5%", "it's, all")
    assert "x y" in data.domain
    assert np.c_[data.X, data.y].tolist() == [[0, 0, 0], [2.5, 1, 2]]
    assert_same(data, read(HEAD + ROWS, "a.arff"))


def test_weights_strings_dates_and_unknowns(read):
    head = "@attribute note string\n@attribute day date\n@attribute n integer [0,9]\n@data\n"
    rows = "'?',2021-03-04T05:06:07,?,{2.5}\n{0 'a\\nb', 2 3} {0.5}\n?,?,1\n"
    data = read(head + rows, "a.arff")
    assert data.weights.tolist() == [2.5, 0.5, 1]
    assert data.column("note").tolist() == ["?", "a\nb", None]
    assert data.column("day").tolist() == ["2021-03-04T05:06:07", None, None]
    np.testing.assert_equal(data.y, [np.nan, 3, 1])


def test_a_plain_file_agrees_with_scipy(tmp_path, iris):
    rows = "".join(",".join(map(str, row)) + "\n" for row in iris)
    head = "".join(f"@attribute x{at} real\n" for at in range(4))
    values = ",".join(iris.domain.class_var.values)
    (path := tmp_path / "a.arff").write_text(
        f"@relation r\n{head}@attribute y {{{values}}}\n@data\n{rows}"
    )
    data = Table(path)
    expected = loadarff(path)[0]
    assert data.X.tolist() == [list(row)[:4] for row in expected.tolist()]
    assert data.column("y").tolist() == [label.decode() for label in expected["y"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + ROWS + "1,'5%',n,3", "line 9: .*4 values for 3 attributes"),
        (HEAD + ROWS + "1,'5%',new", "line 9, column 'y': 'new' is not among"),
        (HEAD + ROWS + "one,'5%',n", "line 9, column 'x y': 'one' is not a number"),
        (HEAD + ROWS + "1,'5%,n", "line 9: a quote"),
        (HEAD + ROWS + "1,'5%',n,{-1}", "negative"),
        *((HEAD + ROWS + x, "sparse") for x in ("{3 1}", "{2 n, 0 1}", "{0 1", "{0 1 2}", "{0 }}")),
        (HEAD, "no @data"),
        (HEAD + "@attribute bag relational\n", "line 6: .*not 'relational'"),
        (HEAD + "@attribute z\n", "a name and a type"),
        ("a,b\n1,2\n", "line 1: this is not @relation"),
    ],
)
def test_a_bad_line_is_named(read, text, message):
    with pytest.raises(DataError, match=message):
        read(text, "a.arff")
