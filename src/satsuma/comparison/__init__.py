"""Learners on many tables: scores, ranks, tests of significance and reports."""

from satsuma.comparison.comparison import Comparison as Comparison
from satsuma.comparison.comparison import compare as compare
from satsuma.comparison.significance import critical_difference as critical_difference
