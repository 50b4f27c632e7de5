"""Variables, domains and tables."""

from satsuma.data.domain import Domain
from satsuma.data.instance import Instance
from satsuma.data.table import Table
from satsuma.data.value import Value
from satsuma.data.variable import Continuous, Derivation, Discrete, String, Variable

__all__ = [
    "Continuous",
    "Derivation",
    "Discrete",
    "Domain",
    "Instance",
    "String",
    "Table",
    "Value",
    "Variable",
]
