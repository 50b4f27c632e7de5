"""Decision trees, for classes and for numbers. Read the files in this order:

    learner     the settings, and the steps of training
    growing     the loop that adds one level of nodes after another
    level       the rows and the statistics of the nodes of one depth
    splitting   the best split of each of those nodes
    columns     the features, prepared once for that search
    shrinking   the answer of each node
    nodes       how a grown tree is held in arrays
    classifier  predicting and printing

A textbook grows one node at a time, by recursion. Here all nodes of a depth grow together, which
gives the same tree and leaves the loops to NumPy.

One code serves both tasks. The class becomes *outputs*: the number itself, or a 0/1 indicator for
each class. Their means are then frequencies, and their summed variance is Gini's impurity.
"""

from satsuma.tree.classifier import Rule as Rule
from satsuma.tree.classifier import TreeClassifier as TreeClassifier
from satsuma.tree.learner import TreeLearner as TreeLearner
from satsuma.tree.nodes import LEFT as LEFT
from satsuma.tree.nodes import NEITHER as NEITHER
from satsuma.tree.nodes import RIGHT as RIGHT
from satsuma.tree.nodes import Splits as Splits
