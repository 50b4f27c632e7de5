"""The guesses that keep a column out of learning. Each gives its reason, or "" if it has none.

Every rule goes by a share of the rows, so that one repeated or missing row does not decide.
"""

import re

import numpy as np

from satsuma.arrays import Array
from satsuma.files.dates import is_date, sample, with_zeros
from satsuma.files.labelled import Labelled

HOLDS_DATES = "it holds dates or times"
_MANY, _MOST = 10, 0.75

# These are matched against a name's words, in lower case and with spaces between them.
_PEOPLE = "patient|subject|subj|participant|respondent"
_ROWS = (
    f"{_PEOPLE}|row|line|obs|observation|record|case|sample|serial|seq|item|unit|study|trial"
    "|order|invoice|person|pat|child|pupil|student|school|customer|client|user|member|employee"
    "|passenger"
)
# Alone, these may name an amount.
_THINGS = f"{_ROWS}|account|policy|claim|loan|ticket|transaction|product|movie|roll|entry|emp"
_NUMBER = "no|nr|nbr|num|number"
_NAMES_AN_ID = re.compile(
    rf"(.* )?(id|uuid|identifier)( .*)?|({_THINGS}|[cpsu]|gu)id|{_PEOPLE}"
    rf"|({_THINGS}|id|s|sl|sr) ?({_NUMBER}|index|key|code|code number)"
).fullmatch
#: What R and pandas call the names of rows.
names_the_index = re.compile(r"(?i)row.?names?|unnamed: 0(\.\d)*|level_0|\.\.\.1").fullmatch
_NAMES_ROWS = re.compile(rf"{_ROWS}|index|idx|#|key|code|instant|(.* )?n[or]").fullmatch
_NAMES_A_NUMBER = re.compile(rf"(.* )?({_NUMBER})").fullmatch
_NAMES_A_SCALE = re.compile(
    r"\b(t|time|year|month|week|day|hour|minute|period|age|dose|temp|temperature|height|weight"
    r"|length|size|depth|distance|speed|score|level|price|income|experience|tenure|pressure"
    r"|quantity|amount|cycle)s?\b"
).search


def _words(name: str) -> str:
    """PassengerId is "passenger id", and S.No is "s no"; but lipid and LIPID stay one word."""
    if name == "NO":  # the gas
        return name
    return " ".join(re.findall(r"[^\W_]+|#", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def names_an_id(name: str) -> bool:
    """Whether the name alone says that this column tells rows, people or things apart."""
    return bool(_NAMES_AN_ID(_words(name)))


def _is_id(name: str, distinct: int, rows: int) -> bool:
    return names_an_id(name) and (distinct >= _MANY or 2 * distinct > rows)


def are_names(texts: Labelled) -> bool:
    """Whether each label has too few rows to learn from. The more labels, the more are needed."""
    labels = len(texts.labels)
    return labels >= _MANY and np.count_nonzero(texts.rows >= 0) / labels < labels**0.5 / 2


def are_dates(numbers: Array) -> bool:
    """Whether numbers are days such as 20240131, or else months such as 01.2024."""
    some = [x for x in sample(numbers).tolist() if x > 0]
    likely = [x for x in some if 1e6 < x < 1e8 or (x < 13 and 0.19 <= x % 1 < 0.21)]
    if len(likely) <= _MOST * len(some):
        return False
    count = sum(is_date(with_zeros(x)) for x in likely)
    # A rate that stays near 1.2000 is not January of many years.
    return count > _MOST * len(some) and np.nanmax(numbers) - np.nanmin(numbers) >= 1


def why_not_texts(name: str, texts: Labelled) -> str:
    """The reason to set a column of text aside."""
    some = texts.labels.take(sample(np.arange(len(texts.labels)))).to_pylist()
    with_digits = [text for text in some if re.search(r"\d", text)]
    if 2 * sum(map(is_date, with_digits)) > len(some):
        return HOLDS_DATES
    if 2 * len(with_digits) > len(some) and _is_id(name, len(texts.labels), texts.counts().sum()):
        return "it is an id"
    return "it holds names or codes that seldom recur" if are_names(texts) else ""


def why_not_numbers(name: str, numbers: Array, is_first: bool, has_classes: bool) -> str:
    """The reason to set whole numbers aside, which in a sorted file would give the class away."""
    known, words = numbers[~np.isnan(numbers)], _words(name)
    if names_an_id(name):
        return "it is an id" if _is_id(name, len(np.unique(known)), len(known)) else ""
    is_named = _NAMES_ROWS(words) or _NAMES_A_NUMBER(words)
    starts = is_first or known[:1].tolist() in ([0], [1])
    # Under another name, a count may be a scale, and in regression a trend.
    may_count = has_classes and starts and not _NAMES_A_SCALE(words)
    if not ((is_named and len(known) >= 5) or (may_count and len(known) >= 20)):
        return ""
    steps = np.diff(known)
    is_sorted = max((steps > 0).mean(), (steps < 0).mean()) > _MOST
    if is_named:  # shuffled row numbers still fill most of their range
        is_ordinal = np.ptp(known) < 2 * len(known) or (is_sorted and _NAMES_ROWS(words))
    else:
        is_ordinal = is_sorted and np.median(steps) == 1
    return (
        "it numbers the rows" if is_ordinal and len(np.unique(known)) > _MOST * len(known) else ""
    )
