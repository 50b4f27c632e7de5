"""Satsuma: a learner, called with a table, returns a classifier.

>>> import satsuma
>>> titanic = satsuma.Table("titanic")
>>> satsuma.LogRegLearner()(titanic)(titanic[0], satsuma.GetBoth)
(<satsuma.Value 'survived'='no'>, <0.593, 0.407>)
"""

import os
import re
from importlib import import_module

from satsuma.errors import did_you_mean

# The stub beside this file is the one list of public names. Type checkers read it as it stands,
# and here each name is imported on first use, so that `import satsuma` is quick.
with open(os.path.splitext(__file__)[0] + ".pyi", encoding="utf-8") as _stub:
    _IMPORTS = re.findall(r"from (\S+) import (\w+)", _stub.read())

#: By public name, the module that it is imported from.
_HOMES = {name: home for home, name in _IMPORTS if home != "satsuma"}
#: The packages that Orange 2's dotted paths go through.
_PACKAGES = ("classification", "data", "evaluation", "feature")

__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name in _PACKAGES:
        return import_module(f"satsuma.{name}")
    if name not in _HOMES:
        raise AttributeError(f"satsuma has no {name!r}.{did_you_mean(name, _HOMES)}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*_HOMES, *_PACKAGES]
