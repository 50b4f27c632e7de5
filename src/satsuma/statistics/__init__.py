"""Distributions, and per-class statistics that merge."""

from satsuma.statistics.counts import Counts
from satsuma.statistics.distribution import Distribution
from satsuma.statistics.merging import class_counts, class_moments
from satsuma.statistics.moments import Moments

__all__ = ["Counts", "Distribution", "Moments", "class_counts", "class_moments"]
