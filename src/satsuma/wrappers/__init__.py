"""Learners made of learners."""

from satsuma.wrappers.bagged import BaggedLearner
from satsuma.wrappers.base import Wrapper
from satsuma.wrappers.boosted import BoostedLearner
from satsuma.wrappers.preprocessed import PreprocessedLearner
from satsuma.wrappers.small import OptimizedSmallLearner, SmallLearner
from satsuma.wrappers.tuned import TunedLearner

__all__ = [
    "BaggedLearner",
    "BoostedLearner",
    "OptimizedSmallLearner",
    "PreprocessedLearner",
    "SmallLearner",
    "TunedLearner",
    "Wrapper",
]
