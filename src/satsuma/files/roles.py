"""The guesses that keep a column out of learning. `why_not_...` gives a reason, or "".

Every rule goes by a share of the rows, so that one repeated or missing row does not decide.
"""

import re

import numpy as np

from satsuma.arrays import Array
from satsuma.files.dates import is_date, sample, with_zeros
from satsuma.files.labelled import Labelled
from satsuma.remarks import HOLDS_DATES, IS_AN_ID, NUMBERS_THE_ROWS, SELDOM_RECURS

# Fewer different values than this can be learned from, whatever they stand for.
_MANY_VALUES = 10
# The share of a column that must bear a guess out.
_MOST = 0.75
# In fewer rows, numbers may be in order by chance.
_ROWS_TO_SHOW_AN_ORDER = 5
# In this many, even a count with gaps is no chance.
_ROWS_OF_A_LONG_TABLE = 20
# As numbers, days such as 1012024 and 20240131 have seven or eight digits.
_LEAST_DAY = 1e6
_GREATEST_DAY = 1e8
# Months such as 12.1999 and 01.2024 have the year in their fraction.
_MONTHS = 12
_EARLIEST_YEAR = 0.19
_LATEST_YEAR = 0.21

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
_is_name_of_id = re.compile(
    rf"(.* )?(id|uuid|identifier)( .*)?|({_THINGS}|[cpsu]|gu)id|{_PEOPLE}"
    rf"|({_THINGS}|id|s|sl|sr) ?({_NUMBER}|index|key|code|code number)"
).fullmatch
_is_name_of_rows = re.compile(rf"{_ROWS}|index|idx|#|key|code|instant|(.* )?n[or]").fullmatch
_is_name_of_number = re.compile(rf"(.* )?({_NUMBER})").fullmatch
_is_name_of_scale = re.compile(
    r"\b(t|time|year|month|week|day|hour|minute|period|age|dose|temp|temperature|height|weight"
    r"|length|size|depth|distance|speed|score|level|price|income|experience|tenure|pressure"
    r"|quantity|amount|cycle)s?\b"
).search
#: What R and pandas call the names of rows.
names_the_index = re.compile(r"(?i)row.?names?|unnamed: 0(\.\d)*|level_0|\.\.\.1").fullmatch


def _words(name: str) -> str:
    """PassengerId is "passenger id", and S.No is "s no"; but lipid and LIPID stay one word."""
    if name == "NO":  # the gas
        return name
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def names_an_id(name: str) -> bool:
    """Whether the name alone says that this column tells rows, people or things apart."""
    return bool(_is_name_of_id(_words(name)))


def _is_id(name: str, distinct: int, rows: int) -> bool:
    return names_an_id(name) and (distinct >= _MANY_VALUES or distinct > rows / 2)


def are_names(texts: Labelled) -> bool:
    """Whether each label has too few rows to learn from. The more labels, the more are needed."""
    labels = len(texts.labels)
    if labels < _MANY_VALUES:
        return False
    rows_per_label = np.count_nonzero(texts.rows >= 0) / labels
    return bool(rows_per_label < np.sqrt(labels) / 2)


def are_dates(numbers: Array) -> bool:
    """Whether numbers are days such as 20240131, or else months such as 01.2024."""
    positive = [number for number in sample(numbers).tolist() if number > 0]
    needed = _MOST * len(positive)
    candidates = [number for number in positive if _may_be_date(number)]
    if len(candidates) <= needed:
        return False
    dates = sum(is_date(with_zeros(number)) for number in candidates)
    # A rate that stays near 1.2000 is not January of many years.
    return dates > needed and np.nanmax(numbers) - np.nanmin(numbers) >= 1


def _may_be_date(number: float) -> bool:
    """A quick test, which spares most numbers the slow one."""
    month, year = divmod(number, 1)
    may_be_month = month <= _MONTHS and _EARLIEST_YEAR <= year < _LATEST_YEAR
    return may_be_month or _LEAST_DAY < number < _GREATEST_DAY


def why_not_texts(name: str, texts: Labelled) -> str:
    """The reason to set a column of text aside."""
    distinct = len(texts.labels)
    sampled = texts.labels.take(sample(np.arange(distinct))).to_pylist()
    with_digits = [text for text in sampled if re.search(r"\d", text)]
    if sum(map(is_date, with_digits)) > len(sampled) / 2:
        return HOLDS_DATES
    if len(with_digits) > len(sampled) / 2 and _is_id(name, distinct, texts.counts().sum()):
        return IS_AN_ID
    return SELDOM_RECURS if are_names(texts) else ""


def why_not_numbers(name: str, numbers: Array) -> str:
    """The reason to set whole numbers aside whose name says that they are no amounts."""
    words = _words(name)
    known = numbers[~np.isnan(numbers)]
    if names_an_id(name):
        return IS_AN_ID if _is_id(name, len(np.unique(known)), len(known)) else ""
    is_named = _is_name_of_rows(words) or _is_name_of_number(words)
    return NUMBERS_THE_ROWS if is_named and _are_row_numbers(known, words) else ""


def _are_row_numbers(numbers: Array, words: str) -> bool:
    """Whether numbers bear out a name that says so."""
    if len(numbers) < _ROWS_TO_SHOW_AN_ORDER:
        return False
    # Shuffled row numbers still fill most of their range.
    fill_their_range = np.ptp(numbers) < 2 * len(numbers)
    are_ordinal = fill_their_range or (_is_name_of_rows(words) and _are_sorted(numbers))
    return bool(are_ordinal) and _are_distinct(numbers)


def counts_the_rows(name: str, numbers: Array, is_first: bool, leads_others: bool) -> bool:
    """Whether whole numbers count the rows, under a name that does not make them a scale.

    They must be the first column, or start at 0 or 1. A short table shows less, so there they must
    also be the first of several features (`leads_others`), and keep more strictly to steps of one.
    """
    known = numbers[~np.isnan(numbers)]
    if len(known) < _ROWS_TO_SHOW_AN_ORDER or not (is_first or known[0] in (0, 1)):
        return False
    if _is_name_of_scale(_words(name)):
        return False
    steps = np.diff(known)
    if len(known) < _ROWS_OF_A_LONG_TABLE:
        rises_by_one = leads_others and np.mean(steps == 1) > _MOST
    else:
        rises_by_one = _are_sorted(known) and np.median(steps) == 1
    return bool(rises_by_one) and _are_distinct(known)


def _are_sorted(numbers: Array) -> bool:
    steps = np.diff(numbers)
    return bool(max(np.mean(steps > 0), np.mean(steps < 0)) > _MOST)


def _are_distinct(numbers: Array) -> bool:
    return len(np.unique(numbers)) > _MOST * len(numbers)
