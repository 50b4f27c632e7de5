import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from satsuma.display import Grid, as_text, quoted, shorten, shorten_apart
from satsuma.display.screen import as_html
from satsuma.display.text import width_of

#: Texts, and the places that they take in a terminal.
WORDS = {
    "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645": 7,  # Persian, with a non-joiner
    "\u05e9\u05c1\u05dc\u05d5\u05b9\u05dd\u200f": 4,  # Hebrew, with points and a mark
    "e\u0301te\u0301\u00a0!": 5,
    "東京\u3000都": 8,
    "\U0001f469\U0001f3fd\u200d\U0001f52c": 2,
    "\u2764\ufe0f": 2,
}


@pytest.mark.parametrize(("word", "places"), WORDS.items())
def test_any_script_is_shown_as_typed_and_keeps_the_columns_aligned(word, places):
    grid = Grid(word, [word, "n"], [[word, 1], ["x" * 10, 2]])
    assert as_text(grid).splitlines()[2] == f"{word}{' ' * (12 - places)}1"
    assert as_text(grid).count(word) == as_html(grid).count(word) == 3
    assert Grid.as_markdown(grid).count(word) == 2
    assert quoted([word]) == f"['{word}']"


@pytest.mark.parametrize("control", "\x1b\r\x08\x9b\x85\u2028\u202e\u2067\ud800")
def test_a_control_character_is_never_printed(control):
    text = f"a{control}b"
    grid = Grid(text, [text], [[text]], [text], caption=text)
    shown = (
        as_text(grid),
        as_text(grid, whole=True),
        as_html(grid),
        Grid.as_markdown(grid),
        quoted(text),
    )
    assert control not in "".join(shown)


def test_a_typed_backslash_is_no_escape():
    assert quoted("\\u200c'") == repr("\\u200c'")


@pytest.mark.slow
@given(st.text(), st.integers(2, 12))
def test_a_short_text_fits_and_has_no_controls(text, width):
    short = shorten(text, width)
    assert width_of(short) <= width
    assert "Cc" not in map(unicodedata.category, short)


def test_a_letter_keeps_its_marks():
    assert shorten("e\u0301" * 9, 4) == "e\u0301" * 3 + "…"
    assert len(shorten("e" + "\u0301" * 9999)) < 400


PARTS = st.sampled_from(["How satisfied are you with ", "x" * 50, "漢" * 30, "1", "2", " - "])


@given(st.lists(st.tuples(PARTS, PARTS, PARTS).map("".join), unique=True), st.integers(22, 60))
def test_different_texts_stay_different(texts, width):
    short = shorten_apart(texts, width)
    assert len(set(short)) == len(texts)
    assert all(width_of(x) <= width for x in short)


def test_names_stay_distinct_at_different_depths_of_an_outline():
    rows = [["|  " * depth + "long " * 30 + end] for depth, end in enumerate(["one", "two"])]
    _, first, second = as_text(Grid("", ["rule"], rows)).splitlines()
    assert first.endswith("one")
    assert second.startswith("|  long")
    assert second.endswith("two")


def test_names_that_begin_alike_show_their_ends_in_a_grid():
    names = [f"{'How satisfied are you with our service? ' * 3}- {x}" for x in ("price", "speed")]
    lines = as_text(Grid("", names, [names, names[::-1]])).splitlines()
    assert all("price" in line and "speed" in line and len(line) <= 100 for line in lines)


def test_html_keeps_whole_cells_if_the_grid_asks_for_them():
    rule = "<a> or " * 40 + "b"
    html = as_html(Grid("", ["rule"] * 9, [[rule] * 9], whole_cells=True))
    assert html.count(rule.replace("<a>", "&lt;a&gt;")) == 9


def test_a_screen_shows_as_many_notes_as_the_grid_says():
    text = as_text(Grid("", notes=list("abcd"), most_notes=2))
    assert text.splitlines() == ["a", "b", "… and 2 more notes"]
