import gzip
import unicodedata
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satsuma import DataError, Table, limits
from tests.files.samples import CLEAN, SEMICOLONS, TAB
from tests.tables import assert_same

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


@pytest.mark.slow
@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_table(read, way):
    assert_same(read(SAVED[way]), read(CLEAN))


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
        (CLEAN.replace("40,no", '40,"no'), {}, "line 3: a quote is opened"),
        (CLEAN + "Total,6.875,133,\n", {}, "line 6: this looks like a row of totals"),
        (CLEAN, {"groups": True}, "must name a column, or be False"),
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


ARFF = (
    "% note\n@relation r\n@attribute 'a b' numeric\n@attribute y {z,é,'p, q'}\n@data\n"
    "1,é\n?,'p, q'\n2,?\n"
)


@pytest.mark.slow
@settings(max_examples=150)
@given(
    st.sampled_from(
        [(CLEAN, "a.csv"), (SEMICOLONS, "a.csv"), (TAB, "a.tab"), (ARFF, "a.arff"), ("", "a.csv")]
    ),
    st.data(),
)
def test_a_damaged_file_gives_a_table_or_our_own_error(tmp_path_factory, sample, data):
    content = sample[0].encode()
    path = tmp_path_factory.getbasetemp() / sample[1]
    pieces = st.sampled_from([x.encode() for x in '\n\r\t,;" ?#0.-\\\0\ufeff']) | st.binary(
        max_size=3
    )
    for _ in range(data.draw(st.integers(1, 6))):
        at = data.draw(st.integers(0, len(content)))
        cut = data.draw(st.sampled_from([0, 1, 5, 500]))
        content = content[:at] + data.draw(pieces) + content[at + cut :]
    path.write_bytes(content)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        try:
            shown = repr(Table(path))
        except DataError as error:
            shown = str(error).replace(path.name, "a:")
    assert shown.startswith("a:")


@pytest.mark.parametrize("name", ["TRIAL.CSV", "trial.test", "trial.dat", "trial", "trial.2024"])
def test_a_text_table_may_have_any_name(read, name):
    assert_same(read(CLEAN, name), read(CLEAN))


def test_a_compressed_file_gives_the_same_table(read):
    assert_same(read(gzip.compress(CLEAN.encode()), "trial.csv.GZ"), read(CLEAN))


def test_a_tab_file_may_have_one_line_of_names(read):
    assert_same(read(CLEAN.replace(",", "\t"), "trial.tab"), read(CLEAN))


def test_a_named_delimiter_and_encoding_are_used(read):
    data = read("a:b\nx:Łódź\n".encode("cp1250"), delimiter=":", encoding="windows-1250")
    assert data[0] == ["x", "Łódź"]
