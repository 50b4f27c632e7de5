"""Decision trees, for classes and for numbers.

`learner` has the steps in order. `growing` builds the nodes of `nodes`, one `level` at a time, with
the splits that `splitting` finds in the `columns`. `shrinking` gives each node its answer, and
`classifier` predicts and prints.
"""

from satsuma.tree.classifier import Rule as Rule
from satsuma.tree.classifier import TreeClassifier as TreeClassifier
from satsuma.tree.learner import TreeLearner as TreeLearner
from satsuma.tree.nodes import LEFT as LEFT
from satsuma.tree.nodes import NEITHER as NEITHER
from satsuma.tree.nodes import RIGHT as RIGHT
from satsuma.tree.nodes import Splits as Splits
