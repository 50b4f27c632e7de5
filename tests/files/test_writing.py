import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satsuma import Continuous, DataError, Discrete, Domain, String, Table
from tests.tables import ROOT, assert_same

AWKWARD = [
    "?",
    "",
    " ",
    "a b",
    "a\tb",
    "a\nb",
    '"',
    '"q"',
    "NA",
    "nan",
    "#N/A",
    "\\",
    "a\\ b",
    "%",
    "%41",
    "1",
    "1.0",
    "01",
    "d",
    "class",
    "e\u0301",
    "A",
    "a",
    "=1",
    "'=1",
    "a,b",
    "a;b",
    "c#x",
    "weight",
    "\ufeff",
    ".",
    "~",
    "'a'",
    "a\xa0b",
    "１",
]
texts = st.sampled_from(AWKWARD) | st.text(max_size=4)
floats = st.floats(allow_nan=False, allow_infinity=False)


@st.composite
def any_tables(draw):
    size = draw(st.integers(0, 4))
    variables = []
    columns = []
    for name in draw(st.lists(texts.filter(bool), min_size=1, max_size=4, unique=True)):
        values = draw(st.lists(texts, max_size=3, unique=True))
        variable, cells = draw(
            st.sampled_from(
                [
                    (Discrete(name, values), st.sampled_from([None, *values])),
                    (Continuous(name), floats | st.none()),
                    (String(name), texts | st.none()),
                ]
            )
        )
        variables.append(variable)
        columns.append(draw(st.lists(cells, min_size=size, max_size=size)))
    metas = [v for v in variables if isinstance(v, String) or draw(st.integers(0, 4)) == 4]
    domain = Domain([v for v in variables if v not in metas], draw(st.booleans()), metas)
    data = Table(domain, zip(*(columns[variables.index(v)] for v in domain.columns)))

    def for_each_row(cells):
        return draw(st.none() | st.lists(cells, min_size=size, max_size=size)) or None

    groups = for_each_row(draw(st.sampled_from([texts, floats, st.integers(-(2**62), 2**62)])))
    return data.with_weights(for_each_row(st.floats(1e-9, 1e9))).with_groups(groups)


@pytest.mark.slow
@settings(max_examples=150)
@given(any_tables(), st.sampled_from(["a.tab", "a.tab", "a.TAB.gz", "a.parquet"]))
def test_tab_and_parquet_keep_everything(tmp_path_factory, data, name):
    path = tmp_path_factory.getbasetemp() / name
    data.save(path)
    assert_same(Table(path), data)


def test_an_ordinary_table_is_saved_as_plain_orange_tab(tmp_path):
    domain = Domain([Continuous("x"), Discrete("y", ["b c", "a"])], metas=[String("id")])
    Table(domain, [[0.1, "a", "p 1"], [None, "b c", None]]).save(tmp_path / "a.tab")
    assert (
        tmp_path / "a.tab"
    ).read_text() == "id\tx\ty\nstring\tc\tb\\ c a\nmeta\t\tclass\np 1\t0.1\ta\n?\t?\tb c\n"


def test_csv_keeps_formulas_as_text_and_reads_them_back(tmp_path):
    labels = ["+", "-", "-5", "=1+1", "@SUM(A1)", "-2+3", "'=x", "+a,b"]
    domain = Domain([Discrete("=name", sorted(labels)), Discrete("c#y", ["a"])])
    data = Table(domain, [[label, "a"] for label in labels] + [[None, None]])
    data.save(tmp_path / "a.csv")
    cells = [row[0] for row in csv.reader((tmp_path / "a.csv").read_text().splitlines())]
    assert cells == ["'=name", "+", "-", "-5", "'=1+1", "'@SUM(A1)", "'-2+3", "''=x", "'+a,b", "?"]
    again = Table(tmp_path / "a.csv")
    assert again.column("=name").tolist() == [*labels, None]
    assert again.domain.class_var.name == "c#y"


def test_weights_and_groups_never_come_back_from_csv_as_features(tmp_path, iris):
    data = iris.with_weights(range(150)).with_groups(list("ab") * 75)
    data.save(tmp_path / "a.tsv")
    assert_same(Table(tmp_path / "a.tsv"), data)


@pytest.mark.parametrize("site", [["p", "q"], [7, 30], [0, 1]])
def test_a_column_that_gave_the_weights_or_groups_is_written_once(read, tmp_path, site):
    text = "x,n,site,y\n" + "1.5,2.5,{},a\n2.5,4,{},b\n".format(*site)
    read(text, weights="n", groups="site").save(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().startswith("w#n,g#site,x,y\n")
    again = Table(tmp_path / "a.csv")
    assert [x.name for x in again.domain.columns] == ["x", "y"]
    assert again.weights.tolist() == [2.5, 4]
    assert again.groups.tolist() == list(map(str, site))


def test_long_whole_numbers_are_written_in_full(read, tmp_path):
    read(text := "id,y\n123456789012345,a\n,b\n").save(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == text


def test_counts_beside_three_decimals_come_back_from_tab_unasked(read, tmp_path):
    (data := read("x,y\n312,a\n1.057,b\n", decimal=".")).save(tmp_path / "a.tab")
    assert_same(Table(tmp_path / "a.tab"), data)


def stored_table():
    """What tests/stored/table-1.* hold. Those files are never written again."""
    features = [
        Discrete("odd", ["?", "a\tb", "", "unused"]),
        Discrete("one", ["only"]),
        Continuous("x"),
    ]
    domain = Domain(features, Discrete("y", ["z z", "a"]), [String("note")])
    rows = [
        ["?", None, 0.1 + 0.2, "a", "NA"],
        ["", "only", -0.0, None, "é\n"],
        [None, None, None, "z z", None],
    ]
    return Table(domain, rows).with_weights([0.5, 0, 3]).with_groups([7, 2**60 + 1, 7])


@pytest.mark.parametrize("name", ["table-1.tab", "table-1.parquet", "table-1-sealed.parquet"])
def test_tables_of_format_1_open_whole(name):
    assert_same(Table(ROOT / "tests" / "stored" / name), stored_table())


def test_a_format_that_is_not_written_is_refused(tmp_path, iris):
    with pytest.raises(ValueError, match="table format"):
        iris.save(tmp_path / "a.xlsx")


def test_a_table_without_columns_is_refused(tmp_path, iris):
    with pytest.raises(DataError, match="no columns"):
        Table(Domain([], None), iris).save(tmp_path / "a.tab")
