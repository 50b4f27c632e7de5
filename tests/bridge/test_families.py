"""The bridge names classes as text, which no import would check."""

import pytest
from sklearn import model_selection
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.utils import all_estimators

from satsuma.bridge import families

FAMILIES = {name: names for name, names in vars(families).items() if name.isupper()}


@pytest.fixture(scope="module")
def class_names():
    classes = [cls for _, cls in all_estimators()]
    return {base.__name__ for cls in classes for base in cls.__mro__} | set(model_selection.__all__)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_names_only_classes_that_scikit_learn_has(family, class_names):
    assert set(FAMILIES[family]) <= class_names
