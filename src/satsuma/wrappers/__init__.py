"""Learners made of learners."""

from satsuma.wrappers.bagged import bootstrap as bootstrap
from satsuma.wrappers.base import Wrapper as Wrapper
from satsuma.wrappers.base import with_inner_folds_aside as with_inner_folds_aside
from satsuma.wrappers.small import OptimizedSmallClassifier as OptimizedSmallClassifier
from satsuma.wrappers.tuned import TunedClassifier as TunedClassifier
