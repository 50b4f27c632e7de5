"""The domain that a table has after its columns were chosen, added or given other roles."""

from collections.abc import Iterable
from typing import TypeAlias

from satsuma.data.domain import Domain
from satsuma.data.variable import String, Variable
from satsuma.errors import DataError

#: A column's name or variable, or a collection of them.
Names: TypeAlias = str | Variable | Iterable[str | Variable]


def _named(domain: Domain, names: Iterable[Names]) -> list[Variable]:
    """The variables, each once."""
    variables: list[Variable] = []
    for given in names:
        if isinstance(given, Iterable) and not isinstance(given, str):
            variables += [domain[name] for name in given]
        else:
            variables.append(domain[given])
    return list(dict.fromkeys(variables))


def selected(domain: Domain, names: Iterable[Names]) -> Domain:
    """Only these features, with the class and the metas. A meta becomes a feature if it can."""
    chosen = _named(domain, names)
    features = [x for x in chosen if x != domain.class_var and not isinstance(x, String)]
    metas = [meta for meta in domain.metas if meta not in features]
    return Domain(features, domain.class_var, metas)


def dropped(domain: Domain, names: Iterable[Names]) -> Domain:
    """All but these columns."""
    unwanted = set(_named(domain, names))
    features = [feature for feature in domain.features if feature not in unwanted]
    class_var = None if domain.class_var in unwanted else domain.class_var
    metas = [meta for meta in domain.metas if meta not in unwanted]
    return Domain(features, class_var, metas)


def with_class(domain: Domain, class_var: Variable) -> Domain:
    """The old class becomes a meta, and so does a feature that would give the new one away."""
    rest = dropped(domain, [class_var])
    metas = rest.metas
    if rest.class_var is not None:
        metas.append(rest.class_var)
    gives_it_away = Domain([], class_var).comes_from_class
    features = [feature for feature in rest.features if not gives_it_away(feature)]
    metas += filter(gives_it_away, rest.features)
    return Domain(features, class_var, metas)


def with_variable(domain: Domain, variable: Variable) -> Domain:
    """The variable takes the role of the column of its name. A new one is a feature if it can."""
    features = domain.features  # these lists are copies
    class_var = domain.class_var
    metas = domain.metas
    if variable.name not in domain:
        role = metas if isinstance(variable, String) else features
        role.append(variable)
        return Domain(features, class_var, metas)
    old = domain[variable.name]
    if old == class_var:
        class_var = variable
    elif old in metas:
        metas[metas.index(old)] = variable
    else:
        features[features.index(old)] = variable
    return Domain(features, class_var, metas)


def with_meta(domain: Domain, variable: Variable, purpose: str) -> Domain:
    """A feature becomes a meta, because it gives the weights, the groups or the folds."""
    if variable == domain.class_var:
        raise DataError(f"The class {variable.name!r} cannot give the {purpose}.")
    features = [feature for feature in domain.features if feature != variable]
    return Domain(features, domain.class_var, [*domain.metas, variable])
