import unicodedata
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from satsuma import Table
from tests.files.samples import written

WESTERN = ["£10", "España", "20 °C", "€5", "café", "Zürich", "naïve", "µg", "Tromsø", "don’t"]
OTHERS = {
    "cp1250": ["Łódź", "Gdańsk", "świętokrzyskie", "Częstochowa"],
    "cp1251": ["Москва", "Казань", "Нижний Новгород"],
    "cp1253": ["Αθήνα", "Θεσσαλονίκη", "Ηράκλειο"],
    "cp1254": ["İstanbul", "Muğla", "Eskişehir", "Diyarbakır"],
    "cp932": ["東京都の支店", "大阪府の営業所", "北海道の工場"],
    "gbk": ["北京市", "上海的分公司", "广州的工厂"],
    "cp950": ["台北市", "高雄的分公司", "新竹的工廠"],
    "cp949": ["서울특별시", "부산 지점", "대구 공장"],
}


@pytest.mark.slow
@pytest.mark.parametrize("word", WESTERN)
@pytest.mark.parametrize("above", [2, 30_000])
def test_one_western_word_is_read_wherever_it_is_and_shown(read, word, above):
    text = "item,n\n" + "plain,2\n" * above + f"{word},3\n"
    with pytest.warns(UserWarning, match=word.split()[-1]) as caught:
        assert read(text.encode("cp1252")).column("item")[-1] == word
    assert caught[0].filename.endswith("conftest.py")


@pytest.mark.parametrize("word", ["£", "½", "Peña", "°C", "µg", "m²", "naïve", "à la"])
@pytest.mark.parametrize("times", [1, 8])
def test_a_sign_that_fits_many_code_pages_is_shown_as_read_and_spoils_no_number(read, word, times):
    text = "city,x,y\n" + f"{word},1.5,a\n" * times + "Paris,2.5,b\nRome,3.5,a\n"
    with pytest.warns(UserWarning, match="name the right one") as caught:
        data = read(text.encode("cp1252"))
    assert data["city"][0].split()[0] in str(caught[0].message)
    assert data["x"].tolist() == [1.5] * times + [2.5, 3.5]
    assert read(text.encode("cp1252"), encoding="cp1252")["city"][0] == word


def test_a_repeated_label_does_not_sway_the_guess(read):
    words = ["España", "Città", "Forlì"] * 30
    text = "place;n\n" + "".join(f"{word};5\n" for word in words)
    with pytest.warns(UserWarning, match="España"):
        assert read(text.encode("cp1252")).column("place").tolist() == words


@pytest.mark.parametrize("page", OTHERS)
def test_other_code_pages_are_read(read, page):
    text = "place;n\r\n" + "".join(f"{word};5\r\n" for word in OTHERS[page])
    with pytest.warns(UserWarning, match=OTHERS[page][0]):
        assert read(text.encode(page)).column("place").tolist() == OTHERS[page]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("used", "named"),
    [("utf-8-sig", "utf-8-sig"), ("utf-8-sig", "utf-8"), ("utf-16", "utf-16"), ("cp437", "cp437")],
)
def test_a_named_encoding_is_used_without_a_warning(read, used, named):
    assert "größe" in read("größe,y\n2,a\n".encode(used), encoding=named).domain


letters = st.characters(categories=["L", "S"], min_codepoint=161)


@pytest.mark.slow
@given(st.lists(st.text(letters, min_size=1), min_size=1))
def test_utf_8_is_never_taken_for_a_code_page(tmp_path_factory, words):
    path = tmp_path_factory.getbasetemp() / "words.csv"
    path.write_text("word,n\n" + "".join(f"{word},1\n" for word in words), encoding="utf-8")
    composed = [unicodedata.normalize("NFC", word) for word in words]
    assert Table(path, metas=["word"]).column("word").tolist() == composed


def measurements(labels, rows, blank=0):
    """A label beside two numbers, below some rows that have no label."""
    random = np.random.default_rng(0)
    places = [""] * blank + [labels[at % len(labels)] for at in range(rows)]
    return written(place=places, x=random.normal(50, 20, len(places)).round(2), y=1.5)


PAGES = {"cp1252": ["München", "Köln", "Bonn"], **OTHERS}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:trial.csv is not UTF-8")
@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize(("rows", "blank"), [(12, 0), (300, 0), (12, 2000)])
def test_neither_the_number_of_rows_nor_their_digits_sway_the_guess(read, page, rows, blank):
    data = read(measurements(PAGES[page], rows, blank).encode(page))
    assert set(data.domain["place"].values) == set(PAGES[page])


@pytest.mark.filterwarnings("ignore:trial.csv is not UTF-8")
def test_many_words_in_plain_ascii_do_not_sway_the_guess(read):
    notes = [" ".join(words) for words in permutations(["the", "late", "order", "was", "sent"])]
    text = written(note=notes, town=OTHERS["cp1251"] * 40, y=1.5)
    assert read(text.encode("cp1251"))["town"][0] == "Москва"


@pytest.mark.filterwarnings("ignore:trial.csv is not UTF-8")
def test_names_above_numbers_show_the_encoding(read):
    names = ["기온", "강수량", "판매량"]
    data = read(written(**dict.fromkeys(names, np.arange(50) / 7)).encode("euc-kr"))
    assert [variable.name for variable in data.domain] == names


@pytest.mark.filterwarnings("ignore:trial.csv is not UTF-8")
def test_a_letter_with_digits_among_its_bytes_stays_whole(read):
    places = [*OTHERS["gbk"], "𠮷野家的分店"]
    assert read(measurements(places, 4).encode("gb18030"))["place"].tolist() == places


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_unicode_is_read_without_a_warning(read, encoding):
    assert read(measurements(OTHERS["cp1251"], 12).encode(encoding))["place"][0] == "Москва"
