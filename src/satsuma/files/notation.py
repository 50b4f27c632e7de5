"""The ways in which people write numbers, as regular expressions."""

from satsuma.labels import CODE

#: What may stand between thousands, whichever the decimal mark is.
SPACES = "[ \u2009'’]"


def _number(point: str, thousand: str) -> str:
    def grouped_by(separator: str) -> str:
        return f"[1-9][0-9]{{0,2}}(?:{separator}[0-9]{{3}})+"

    whole = f"[0-9]+|{grouped_by(SPACES)}|{grouped_by(thousand)}"
    digits = f"(?:{whole})(?:{point}[0-9]*)?|{point}[0-9]+"
    exponent = "[eE][-+−]?[0-9]{1,4}"
    return f"[-+−]?(?:{digits})(?:{exponent})?"


#: A number, by its decimal mark.
NUMBER = {".": _number(point="[.]", thousand=","), ",": _number(point=",", thousand="[.]")}
ANY_NUMBER = "|".join(NUMBER.values())
#: Such as $12, 12% and (12).
WITH_UNIT = rf"-?[$€£¥] ?(?:{ANY_NUMBER})|(?:{ANY_NUMBER}) ?[%$€£¥]|\([$€£¥]?(?:{ANY_NUMBER})\)"

#: Numbers that can only be read with a decimal comma.
DECIMAL_COMMA = (
    r"^\s*[-+]?("
    r"\d[\d.]*,(\d\d?|\d{4,})"  # 1,5 has no three digits after the comma;
    r"|(0|\d{4,}|\d+\.[\d.]+),\d+"  # 0,125 and 1.234,567 have no thousands before it;
    r"|\d{1,3}(\.\d{3}){2,}"  # 1.234.567 has several points
    r")\s*$"
)

#: From about here on, a float loses a whole number's last digit.
TOO_LONG = 9e15
#: Leading zeros, and more digits than a float holds, make a code rather than an amount.
DIGIT_CODE = f"{CODE}|-?[0-9]{{17,}}|-?9[0-9]{{15}}"
