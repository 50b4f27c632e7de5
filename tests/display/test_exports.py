import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from satsuma.display import Figure, Grid
from satsuma.display.printable import _as_frame
from satsuma.display.tex import as_tex

GRID = Grid(
    "title",
    ["name", "score", "rows", "note"],
    [["a", Figure(0.5, spread=0.25, bold=True), 1200, "x"], ["b", -0.126, 3, "y"]],
    most_rows=1,
    footer=[["all", 1.0, 1203, ""]],
)


def test_latex_has_every_row_between_booktabs_rules():
    assert GRID.as_latex(digits=2).splitlines() == [
        r"\begin{tabular}{lrrl}",
        r"\toprule",
        r"name & score & rows & note \\",
        r"\midrule",
        r"a & \textbf{0.50 $\pm$ 0.25} & 1,200 & x \\",
        r"b & $-$0.13 & 3 & y \\",
        r"\midrule",
        r"all & 1.00 & 1,203 &  \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_markdown_has_every_row_with_numbers_to_the_right():
    assert GRID.as_markdown().splitlines()[1:4] == [
        "| :-- | --: | --: | :-- |",
        "| a | **0.500 ± 0.250** | 1,200 | x |",
        "| b | -0.126 | 3 | y |",
    ]


def test_negative_digits_are_refused():
    with pytest.raises(ValueError, match="digits must be"):
        GRID.as_markdown(digits=-1)


def test_exports_carry_the_caption_as_text():
    grid = Grid("", ["a"], [["▲"]], caption="▲ at 5% *")
    assert Grid.as_markdown(grid).endswith("| ▲ |\n\n▲ at 5% \\*")
    assert Grid.as_latex(grid).endswith(r"{\footnotesize $\bigtriangleup$ at 5\% {*}\par}")


def test_a_frame_has_real_numbers_and_a_column_for_the_spread():
    frame = _as_frame(GRID)
    assert frame["score"].tolist() == [0.5, -0.126]
    assert frame.loc["a", "score ±"] == 0.25


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("[a]_b&50%", r"{[}a{]}\_b\&50\%"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("a--b", r"a-\/-b"),
        ("ν-SVM, λ≤1", r"$\nu$-SVM, $\lambda$$\leq$1"),
        ("ΔΑέος", r"$\Delta\mathrm{A}\acute{\epsilon}{o}\varsigma$"),
        ("тс ї", r"\incyrillic{тс}{\char116\/\char115\/} \incyrillic{ї}{\accent32\char61\/}"),
        ("қ é", r"\incyrillic{қ}{қ} é"),
    ],
)
def test_text_is_set_as_typed(text, source):
    assert as_tex(text) == source


def test_the_macro_for_cyrillic_comes_only_with_cyrillic():
    assert Grid.as_latex(Grid("", ["имя"])).startswith(r"\providecommand{\incyrillic}")
    assert Grid.as_latex(Grid("", [r"\incyrillic{"])).startswith(r"\begin{tabular}")


@given(st.text(st.characters(max_codepoint=0x4FF) | st.sampled_from("\\&|{}$%\n")))
def test_no_text_adds_a_row_a_column_or_a_group(text):
    grid = Grid("", ["name", "n"], [[text, 1]])
    latex = re.sub(r"\\.", "", Grid.as_latex(grid).splitlines()[-3])
    assert latex.count("&") == 1
    assert "%" not in latex
    assert not re.search("[\0-\x1f\x7f-\x9f]", latex)
    assert latex.count("{") == latex.count("}")
    assert latex.count("$") % 2 == 0
    markdown = re.sub(r"\\.", "", Grid.as_markdown(grid))
    assert (markdown.count("\n"), markdown.count("|"), markdown.count("<")) == (2, 9, 0)
