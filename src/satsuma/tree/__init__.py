"""Decision trees, for classes and for numbers."""

from satsuma.tree.tree import TreeClassifier as TreeClassifier
from satsuma.tree.tree import TreeLearner as TreeLearner
