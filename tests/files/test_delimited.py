import gzip
import unicodedata
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satsuma import Continuous, DataError, Discrete, String, Table, limits
from tests.tables import assert_same

CLEAN = (
    "town,dose,age,outcome\nGenève,1.5,31,yes\nMálaga,2.25,40,no\nGenève,0.125,,no\n"
    "København,3,62,yes\n"
)
SEMICOLONS = CLEAN.replace(",", ";")

SAVED = {
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"')
    .replace("2.25", '"2,25"')
    .replace("0.125", '"0,125"'),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "single quotes": "".join(f"'{x}'\n".replace(",", "','") for x in CLEAN.splitlines()),
    "aligned": CLEAN.replace(",,", ",?,").replace(",", "   ").replace("\nG", " \n  G"),
    "spaces and tabs": CLEAN.replace(",,", ",?,").replace(",", "  ").replace("  y", "\ty"),
    "single spaces": CLEAN.replace(",", " "),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "no-break spaces": CLEAN.replace(",", "\xa0,"),
    "full-width digits": CLEAN.replace("31", "３１").replace("1.5", "１．５"),
    "quotes after spaces": CLEAN.replace(",yes", ', "yes"'),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "title": "Trial of 2024\n" + CLEAN,
    "title with a comma": "Trial, second year\n\n" + CLEAN,
    "padded title": "Trial,,,\nexported,today,,\n,,,\n" + CLEAN,
    "title nearly as wide": "Date:,today,noon\n" + CLEAN,
    "title as wide": "One, two, three, four\n\n" + CLEAN,
    "comment": "# one, two, three, four\n" + CLEAN,
    "empty row below the names": CLEAN.replace("outcome\n", "outcome\n\n"),
    "separator hint": "sep=;\n" + SEMICOLONS,
    "empty rows": "\n" + CLEAN.replace("no\n", "no\n\n,,,\n  \n") + ",,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "some trailing separators": CLEAN.replace("no\n", "no,\n"),
    **{
        word: CLEAN.replace(",,", f",{word},")
        for word in ("?", "NA", "n/a", "NaN", "null", "#N/A", "#DIV/0!")
    },
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_table(read, way):
    assert_same(read(SAVED[way]), read(CLEAN))


def test_names_and_compression_do_not_matter(read):
    clean = read(CLEAN)
    assert_same(read(CLEAN, "TRIAL.CSV"), clean)
    assert_same(read(gzip.compress(CLEAN.encode()), "trial.csv.GZ"), clean)
    assert_same(read(CLEAN.replace(",", "\t"), "trial.tab"), clean)
    for name in ("trial.test", "trial.dat", "trial", "trial.2024"):
        assert_same(read(CLEAN, name), clean)


def column(read, *cells, **options):
    data = read("x,y\n" + "".join(f'"{cell}",a\n' for cell in cells), **options)
    return data.domain["x"], [None if x != x else x for x in data.column("x")]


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


def test_a_class_of_few_whole_numbers_is_discrete(read):
    def class_of(count, times):
        rows = "".join(f"a,{count - at}\n" for at in range(count))
        return read("x,y\n" + rows * times).domain.class_var

    assert class_of(20, 2).values == tuple(map(str, range(1, 21)))
    assert class_of(21, 2) == class_of(15, 1) == Continuous("y")
    assert class_of(3, 1).values == ("1", "2", "3")


def test_options_settle_what_is_guessed(read):
    data = read(
        CLEAN,
        target="Town",
        types={"age": "discrete"},
        metas="outcome",
        ignore=["dose"],
        unknown=[40],
    )
    assert [v.name for v in data.domain.columns] == ["age", "town", "outcome"]
    assert data.column("age").tolist() == ["31", None, None, "62"]
    assert read(CLEAN, target=False).domain.class_var is None
    assert read(CLEAN, target="town", types={"town": "string"}).domain.class_var.name == "town"
    assert column(read, "1,234", decimal=",")[1] == [1.234] and column(read, "1,234", decimal=".")[
        1
    ] == [1234]
    assert column(read, "312", "1.057", decimal=",")[1] == [312, 1057]
    assert column(read, "312", "1.057", decimal=".")[1] == [312, 1.057]
    assert column(read, "-9.0", "2", unknown=-9)[1] == [None, 2]
    assert column(read, "NA", "b", types={"x": ["b", "NA"]})[0].values == ("b", "NA")
    assert column(read, "1", "1.0", types={"x": "discrete"})[1] == ["1", "1"]
    assert len(read("1,2\n3,4\n", header=False)) == 2 and len(read("1,5\n3,4\n", header=1)) == 1
    assert read("a:b\nx:Łódź\n".encode("cp1250"), delimiter=":", encoding="windows-1250")[0] == [
        "x",
        "Łódź",
    ]


def test_row_numbers_and_a_last_column_of_names_become_metas(read):
    data = read(",x,id\n" + "".join(f"{at},{at / 2},p{at}\n" for at in range(10)))
    assert [v.name for v in data.domain.metas] == ["column 1", "id"] and "no class, metas" in repr(
        data
    )


def test_no_row_is_taken_for_a_title_a_declaration_or_an_empty_one(read):
    assert len(read("colour,,,buys\nred,big,old,yes\nblue,small,new,no\ngreen,big,old,no")) == 3
    assert len(read("name\tcity\nAl Ng\tNew York\n\nBo\tOslo\n", "a.tab")) == 2
    assert read('c\nred\n""\n\ngreen\n').column("c").tolist() == ["red", None, "green"]


def test_header_tags_give_types_and_roles(read):
    data = read("cD#y,iC#junk,m#id,D#n,w#w,x\n1.5,1,a,2,3,4\n")
    assert [type(v) for v in data.domain.columns] == [Discrete, Continuous, Discrete, String]
    assert data.domain.class_var.name == "y" and data.weights[0] == 3


TAB = (
    "size\tkind\tjunk\ty\tnote\nc\tvery\\ big small\td\td\tstring\n\t\ti\tclass \tmeta\n"
    "1\tsmall\t\t10\n?\tother\tx\t9\thi\n"
)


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


def test_a_three_line_header_without_a_class_flag_has_no_class(read):
    assert read("a\tb\nd\td\n\nx\ty\n", "a.tab").domain.class_var is None
    several = read("a\tb\tc\nd\td\td\n\tclass\tclass\nx\ty\tz\n", "a.tab", target="b")
    assert [v.name for v in several.domain.metas] == ["c"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (
            "Title\n\n" + CLEAN.replace("40", "about 40"),
            {},
            "trial.csv, line 5, column 'age': 'about 40' is not a number.*types=",
        ),
        (CLEAN.replace("Genève,1", '"Gen\nève",1').replace("62", "x"), {}, "line 6, column 'age'"),
        (CLEAN.replace("outcome\n", "outcome\n,mg,years,\n"), {}, "line 2.*row of units"),
        ('x,y\n"1,234",a\n5,b\n', {}, "line 2, column 'x': '1,234' could be read two ways"),
        ("x;z;y\n1.234;1,5;a\n5;2;b\n", {}, "'1.234' could be read two ways"),
        ("x;y\n312;a\n1.057;b\n", {}, "line 3, column 'x': '1.057' could be read two ways"),
        ("x,z\n" + "12.480,a\n" * 99 + "NA,a\n-97,b\n", {}, "'12.480' could be read two ways"),
        ("x;y\n1,5;a\n2.5;b\n3,5;a\n", {}, "line 3.*another decimal mark"),
        ("x,y\n12%,a\n15%,b\n", {}, "with a unit"),
        ("x,y\n1,a\ninf,b\n2,b\n", {}, "line 3.*infinite"),
        ("x,y\n1,a\n1e999,b\n", {}, "line 3.*infinite"),
        (
            CLEAN.replace("40,", "").replace("yes\nM", "yes\n \nM"),
            {},
            "line 4: this row has the wrong length: 3 values",
        ),
        (CLEAN.replace("40,", "40,41,"), {}, "line 3: this row has the wrong length: 5 values"),
        (
            CLEAN.replace("\n", ",\n").replace("40,no,", "40,no,x"),
            {},
            "line 3: this row has the wrong length",
        ),
        (
            CLEAN.replace("62,yes", "62,Yes"),
            {},
            "line 5, column 'outcome': the labels 'Yes', 'yes' differ only in case",
        ),
        (CLEAN.replace("40,no", '40,"no'), {}, "line 3: a quote is opened"),
        (CLEAN + "Total,6.875,133,\n", {}, "line 6: this looks like a row of totals"),
        (CLEAN.replace("62,yes", "62,yes."), {}, "'yes', 'yes.' differ only"),
        (",\nc,c\n\n1,2\n", {"header": 1}, "has no names"),
        ('n,t,y\n1,"hi,a\n2,x,b\n3,"ok",a\n', {}, "line 2: a quote is opened"),
        ('n\tt\n1\t"pear\n2\tplum"\n', {}, "line 2: a quote is opened"),
        ("a,b\nred,big,yes,k\nblue,big,no,x\nred,small,no,x", {}, "line 2.*wrong length"),
        ("x;z;y\n" + "1.200;;a\n" * 70 + "2.500;2,5;b", {}, "'1.200' could be read two ways"),
        (CLEAN, {"decimal": ","}, "another decimal mark"),
        (CLEAN, {"encoding": "nope"}, "no encoding"),
        (CLEAN.replace("62,yes", '62,"yes'), {}, "line 5: a quote is opened"),
        (CLEAN + CLEAN, {}, "line 6: the column names are repeated"),
        (CLEAN.split("\n", 1)[1], {}, "line 1: this looks like data"),
        ("sun,hot,no\nrain,hot,yes\nfog,cool,no\n", {}, "line 1: this looks like data"),
        ("| a | b |\n|---|:---:|\n| u | x |\n| v | y |\n", {}, "line 2: this is a rule"),
        ("x,y\n1.5,a\n2.5,b\n4,a\n" + ".,b\n" * 9, {}, r"line 5.*unknown=\['\.'\]"),
        ("c#a,c#b\n1,2\n", {}, "several class columns.*target="),
        ("w#a,w#b\n1,2\n", {}, "are all weights"),
        ("w#a,b\n-1,2\n", {}, "column 'a'.*negative"),
        ("a,a\n1,2\n", {}, "duplicate column names: 'a'"),
        ("a,b\n", {}, "no rows"),
        ("\n \n", {}, "is empty"),
        (b"PK\3\4\0\0\0\1\xff\x81\x98", {}, "not text"),
        (b"a\n\xe9\n", {"encoding": "utf-8"}, "not text in utf-8"),
        (CLEAN, {"name": "a.xls"}, "not a format"),
        (gzip.compress(CLEAN.encode())[:-9], {"name": "a.csv.gz"}, "not a whole gzip"),
        (TAB.replace("class", "clas"), {"name": "a.tab"}, "Did you mean 'class'"),
        (TAB.replace("string", "strng"), {"name": "a.tab"}, "Did you mean 'string'"),
        (TAB.replace("meta", "meta\tmeta"), {"name": "a.tab"}, "more types or flags"),
        (TAB.replace("\t10", ""), {"name": "a.tab"}, "line 4: this row has the wrong length"),
        (CLEAN, {"target": "outcom"}, "Did you mean 'outcome'"),
        (CLEAN, {"targt": "age"}, "Did you mean 'target'"),
        (CLEAN, {"types": {"age": "discreet"}}, "Did you mean 'discrete'"),
        (CLEAN, {"types": {"town": "continuous"}}, "'Genève' is not a number"),
        (CLEAN, {"types": ["age"]}, "must be a dict"),
        (CLEAN, {"delimiter": "ab"}, "one character"),
        (CLEAN, {"header": 9}, "has no names"),
        (CLEAN, {"weights": [1, 2]}, "must name a column"),
        (CLEAN, {"weights": "age"}, "column 'age'.*row 2 is NaN"),
        (CLEAN, {"groups": "town", "target": "town"}, "the class cannot give the groups"),
        ('"a,b\n1,2\n', {}, "line 1: a quote is opened"),
        ("a b c\n" + "1  2  3\n" * 5 + "1     3 \n", {}, "line 7: this row has the wrong length"),
        ("a,b\n1,2,x\n2,3,y\n", {}, "line 2: this row has the wrong length"),
        ("Shops, 2024\ntown,open\n" + "Rome,yes\nOslo,no\n" * 3, {}, "a title.*header=2"),
        ("Shops, spring\n\nname,town\nAl,Rome\nBo,Oslo\n", {}, "a title.*header=3"),
        ("#\nc\n\n1\n", {"header": 3}, "has no names"),
        ('a,b\n1,"cut of', {}, "line 2: a quote is opened"),
        ("c#a,b\nx,y\n", {"groups": "a"}, "the class cannot give the groups"),
        (CLEAN, {"sheet": 1}, "no sheets"),
        ("a," * 200_001 + "a\n", {}, "more than 200,000 columns"),
        ("a,b\n1," + "x" * 1_000_001, {}, "more than 1,000,000 bytes in one cell"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_what_is_ambiguous_or_wrong_is_named(read, content, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        read(content, **options)


def test_a_file_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "bytes when unpacked", 100)
    with pytest.raises(DataError, match="when unpacked"):
        read(gzip.compress(CLEAN.encode() * 9), "a.csv.gz")


def test_a_long_file_is_typed_by_all_of_its_rows(read):
    rows = "".join(f"{at},{at % 7},w{at % 3}\n" for at in range(60_000))
    data = read(f"n,code,y\n{rows}NA,007,late\n")
    assert data.column("code")[-1] == "007" and data.column("y")[-2:].tolist() == ["w2", "late"]
    np.testing.assert_equal(data.column("n"), [*range(60_000), np.nan])
    with pytest.raises(DataError, match="line 60002, column 'n'"):
        read(f"n,code,y\n{rows}many,1,w1\n")


ARFF = (
    "% note\n@relation r\n@attribute 'a b' numeric\n@attribute y {z,é,'p, q'}\n@data\n"
    "1,é\n?,'p, q'\n2,?\n"
)


@settings(max_examples=150)
@given(
    st.sampled_from(
        [(CLEAN, "a.csv"), (SEMICOLONS, "a.csv"), (TAB, "a.tab"), (ARFF, "a.arff"), ("", "a.csv")]
    ),
    st.data(),
)
def test_a_damaged_file_gives_a_table_or_our_own_error(tmp_path_factory, sample, data):
    content, path = sample[0].encode(), tmp_path_factory.getbasetemp() / sample[1]
    pieces = st.sampled_from([x.encode() for x in '\n\r\t,;" ?#0.-\\\0\ufeff']) | st.binary(
        max_size=3
    )
    for _ in range(data.draw(st.integers(1, 6))):
        at, cut = (
            data.draw(st.integers(0, len(content))),
            data.draw(st.sampled_from([0, 1, 5, 500])),
        )
        content = content[:at] + data.draw(pieces) + content[at + cut :]
    path.write_bytes(content)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        try:
            shown = repr(Table(path))
        except DataError as error:
            shown = str(error).replace(path.name, "a:")
    assert shown.startswith("a:")


@pytest.mark.parametrize(
    "head",
    ["continuous,a b\n,", "c,d\n,", "c,\n,", "1.5 2.5,a b\n,", "continuous,discrete\nm,"],
)
def test_three_header_lines_need_no_class_in_a_csv(read, head):
    data = read(f"x,kind\n{head}\n1.5,a\n2.5,b\n")
    assert len(data) == 2 and data.domain.class_var is None


def test_rows_of_letters_are_no_header(read):
    assert len(read("first,second\nc,d\nm,c\nd,d\n")) == 3


def test_oranges_marks_are_unknown_unless_they_are_declared_or_text(read):
    head = "x\td\tlisted\tnote\nc\td\t. ~ nan\tstring\n\t\tclass\tmeta\n"
    data = read(head + "".join("\t".join([mark] * 4) + "\n" for mark in (".", "~", "nan")), "a.tab")
    assert np.isnan(data.X).all() and data.y.tolist() == [0, 1, 2]
    assert data.column("note").tolist()[:2] == [".", "~"]
    assert read("x,y\n.,~\n").X.tolist() == [[0]]


def test_an_all_text_file_loses_its_title_and_no_row(read):
    rows = "town,open\n" + "Rome,yes\nOslo,no\n" * 3
    assert_same(read("Shops, spring\n\n" + rows), read(rows))
    assert len(read("Shops, spring\n" + rows, header=1)) == 7


def test_a_test_file_with_a_comment_and_final_periods_matches_its_training_file(read):
    train = read("20, low\n22, low\n50, high\n55, high\n", "pay.data", header=False)
    test = read("|second part\n21, low.\n52, high.\n", "pay.test", header=False)
    assert Table(train.domain, test).column("column 2").tolist() == ["low", "high"]
