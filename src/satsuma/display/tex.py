"""Text as TeX source that pdfLaTeX, XeLaTeX and LuaLaTeX set without further packages."""

import re
import unicodedata

_SYMBOLS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # In braces, these are no argument of the `\\` that ends the line before.
    **{character: "{" + character + "}" for character in "[]*"},
    # pdfLaTeX stops at these invisible marks.
    **dict.fromkeys("\u200b\u200e\u200f\u2060\ufeff", ""),
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "−": "$-$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≠": r"$\neq$",
    "≈": r"$\approx$",
    "∞": r"$\infty$",
    "▲": r"$\bigtriangleup$",
    "▼": r"$\bigtriangledown$",
}
# Greek is set as mathematics, which has no letters of its own for those that look like Latin ones.
_LIKE_LATIN = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo"))
_ACCENTS = {"\u0301": "acute", "\u0308": "ddot"}

# Cyrillic is set in the document's font if that has it, and else in the AMS font wncyr, which comes
# with every TeX. These are the letters' places in wncyr, and those of its accents.
_WNCYR = {
    **dict(zip("ЊЉЏЭІЄЂЋњљџэієђћЮЖЙЁѴѲЅЯюжйёѵѳѕя", range(32))),
    **dict(zip("АБЦДЕФГХИЈКЛМНОПЧРСТУВЩШЫЗ", range(65, 91))),
    **dict(zip("абцдефгхијклмнопчрстувщшыз", range(97, 123))),
    **{"Ь": 94, "Ъ": 95, "ь": 126, "ъ": 127, "\u0308": 32, "\u0306": 36, "\u0301": 38},
}
_DOTLESS_I = 61
CYRILLIC_MACRO = r"""\providecommand{\incyrillic}[2]{{\def\word{\font\wn=wncyr10 at1em\wn#2}%
  \ifdefined\Umathchar\iffontchar\font1046 \def\word{#1}\fi
  \else\ifcsname T@T2A\endcsname\def\word{\fontencoding{T2A}\selectfont#1}\fi\fi\word}}%
"""


def as_tex(text: str) -> str:
    """The text, which TeX shows as it was typed."""
    text = unicodedata.normalize("NFC", text).translate(str.maketrans(_SYMBOLS))
    text = re.sub(r"^-(?=\d)", "$-$", text)
    text = re.sub("-(?=-)", r"-\\/", text)  # two hyphens would become a dash
    text = re.sub("[ΆΈ-ΊΌΎ-ΡΣ-ώ]+", lambda word: f"${''.join(map(_greek, word[0]))}$", text)
    return re.sub("[Ѐ-ӿ]+", lambda word: rf"\incyrillic{{{word[0]}}}{{{_in_wncyr(word[0])}}}", text)


def _decomposed(letter: str) -> list[str]:
    """The bare letter, and then its accents."""
    return list(unicodedata.normalize("NFD", letter))


def _greek(letter: str) -> str:
    base, *accents = _decomposed(letter)
    name = unicodedata.name(base).partition("LETTER ")[2].lower()
    name = name.replace("lamda", "lambda").replace("final ", "var")
    source = "\\" + (name.title() if base.isupper() else name)
    if base in _LIKE_LATIN:
        source = rf"\mathrm{{{_LIKE_LATIN[base]}}}" if base.isupper() else "{o}"
    for accent in accents:
        source = rf"\{_ACCENTS[accent]}{{{source}}}"
    return source


def _in_wncyr(word: str) -> str:
    source = ""
    for letter in word:
        # The font has some accented letters whole. Others are built from their parts.
        base, *accents = [letter] if letter in _WNCYR else _decomposed(letter)
        if not _WNCYR.keys() >= {base, *accents}:
            return word  # so that TeX asks for a font that has it
        place = _DOTLESS_I if letter == "ї" else _WNCYR[base]
        source += "".join(rf"\accent{_WNCYR[accent]}" for accent in accents)
        source += rf"\char{place}\/"  # kept apart, or the font would join ts and sh
    return source
