import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from satsuma import Table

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
    ("written", "named"),
    [("utf-8-sig", "utf-8-sig"), ("utf-8-sig", "utf-8"), ("utf-16", "utf-16"), ("cp437", "cp437")],
)
def test_a_named_encoding_is_used_without_a_warning(read, written, named):
    assert "größe" in read("größe,y\n2,a\n".encode(written), encoding=named).domain


letters = st.characters(categories=["L", "S"], min_codepoint=161)


@given(st.lists(st.text(letters, min_size=1), min_size=1))
def test_utf_8_is_never_taken_for_a_code_page(tmp_path_factory, words):
    path = tmp_path_factory.getbasetemp() / "words.csv"
    path.write_text("word,n\n" + "".join(f"{word},1\n" for word in words), encoding="utf-8")
    composed = [unicodedata.normalize("NFC", word) for word in words]
    assert Table(path, metas=["word"]).column("word").tolist() == composed
