"""Distributions, and statistics that merge."""

from satsuma.statistics.counts import Counts as Counts
from satsuma.statistics.counts import class_counts as class_counts
from satsuma.statistics.distribution import Distribution as Distribution
from satsuma.statistics.merging import statistic as statistic
from satsuma.statistics.moments import Moments as Moments
from satsuma.statistics.moments import class_moments as class_moments
from satsuma.statistics.slots import Slots as Slots
from satsuma.statistics.weights import evidence as evidence
