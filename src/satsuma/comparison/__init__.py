"""Learners on many tables: scores, ranks, tests of significance and reports."""

from satsuma.comparison import report as report
from satsuma.comparison.comparison import Comparison as Comparison
from satsuma.comparison.comparison import compare as compare
from satsuma.comparison.comparison import in_one_line as in_one_line
from satsuma.comparison.significance import critical_difference as critical_difference
from satsuma.comparison.significance import ranks_of as ranks_of
