"""Variables, domains and tables."""

from satsuma.data.building import new_column as new_column
from satsuma.data.conversion import ForPrediction as ForPrediction
from satsuma.data.conversion import Unseen as Unseen
from satsuma.data.conversion import unseen_labels as unseen_labels
from satsuma.data.domain import Domain as Domain
from satsuma.data.guesses import guessed_metas as guessed_metas
from satsuma.data.guesses import reader_notes as reader_notes
from satsuma.data.inputs import as_table as as_table
from satsuma.data.instance import Instance as Instance
from satsuma.data.label_array import LabelArray as LabelArray
from satsuma.data.matching import distinct_values as distinct_values
from satsuma.data.partition import Partition as Partition
from satsuma.data.partition import held_out as held_out
from satsuma.data.partition import rows_by_key as rows_by_key
from satsuma.data.rows import positions as positions
from satsuma.data.scope import inner as inner
from satsuma.data.scope import is_inner as is_inner
from satsuma.data.table import CELLS_AT_ONCE as CELLS_AT_ONCE
from satsuma.data.table import Table as Table
from satsuma.data.table import is_frame as is_frame
from satsuma.data.value import Value as Value
from satsuma.data.variable import Continuous as Continuous
from satsuma.data.variable import Derivation as Derivation
from satsuma.data.variable import Discrete as Discrete
from satsuma.data.variable import String as String
from satsuma.data.variable import Variable as Variable
