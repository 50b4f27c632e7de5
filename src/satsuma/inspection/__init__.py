"""Asks any trained model what it relies on."""

from satsuma.inspection.dependence import Dependence as Dependence
from satsuma.inspection.dependence import Values as Values
from satsuma.inspection.dependence import partial_dependence as partial_dependence
from satsuma.inspection.dependence import rows_and_columns as rows_and_columns
from satsuma.inspection.importance import permutation_importance as permutation_importance
