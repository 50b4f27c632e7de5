"""What an estimator is made of: its parts and their settings, with all that a grid would try."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from satsuma.errors import DataError

#: A scikit-learn estimator or transformer. The library has no types of its own.
Estimator: TypeAlias = Any


class Refusal(DataError):
    """An estimator cannot work with these rows, as with fewer rows than neighbours."""


class Setting(NamedTuple):
    """A value that a part has, or that a grid gives it."""

    #: The parts that this one lies in, the outermost first.
    around: tuple[Estimator, ...]
    part: Estimator
    name: str
    value: Any
    change: Callable[[object], None]
    #: Whether a grid gives this value to another part too.
    is_shared: bool = False


def is_estimator(thing: object) -> bool:
    """Whether this is an estimator or a transformer."""
    return hasattr(thing, "__sklearn_tags__") and not isinstance(thing, type)


def is_a(part: object, *names: str) -> bool:
    """Whether a part is of one of these classes. Naming them saves importing all of them."""
    return any(cls.__name__ in names for cls in type(part).__mro__)


def is_foreign(part: Estimator) -> bool:
    """Whether a part runs code from outside scikit-learn."""
    is_own = type(part).__module__.startswith("sklearn.") or is_a(part, "Pipeline")
    return not is_own or is_a(part, "FunctionTransformer", "FrozenEstimator")


def estimators_in(value: object) -> list[Estimator]:
    """The estimators in a value, such as a list of steps or a grid."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [found for item in value for found in estimators_in(item)]
    return [value] if is_estimator(value) else []


def children(part: Estimator) -> list[Estimator]:
    """The estimators that a part fits. A frozen one stays its user's own."""
    return [] if is_a(part, "FrozenEstimator") else estimators_in(part.get_params(deep=False))


def parts(estimator: Estimator) -> list[Estimator]:
    """The estimator and all that are inside it."""
    return [estimator, *(part for child in children(estimator) for part in parts(child))]


def settings(part: Estimator, around: tuple[Estimator, ...] = ()) -> Iterator[Setting]:
    """The settings of a part and of all parts inside it, also of one that a change puts there."""
    for name, value in {} if is_a(part, "FrozenEstimator") else part.get_params(deep=False).items():
        if name in ("param_grid", "param_distributions"):
            for grid in value if isinstance(value, list) else [value]:
                yield from _tried(grid, (*around, part, part.estimator))
        else:
            yield Setting(around, part, name, value, partial(setattr, part, name))
            for inner in estimators_in(getattr(part, name, value)):
                yield from settings(inner, (*around, part))


def _put(grid: dict[str, Any], key: str, at: int, value: object) -> None:
    grid[key] = [*grid[key][:at], value, *grid[key][at + 1 :]]


def _tried(grid: dict[str, Any], searched: tuple[Estimator, ...]) -> Iterator[Setting]:
    """A key such as `model__C` reaches the part at `model`, or each that the grid puts there."""
    for key in (key for key, values in grid.items() if hasattr(values, "__len__")):
        *steps, name = key.split("__")
        paths = [searched]
        for depth, step in enumerate(steps, 1):
            swapped = estimators_in(grid.get("__".join(steps[:depth])))
            inside = [swapped or estimators_in(path[-1].get_params().get(step)) for path in paths]
            paths = [(*path, part) for path, found in zip(paths, inside) for part in found]
        for at, value in enumerate(grid[key]):
            change = partial(_put, grid, key, at)
            for path in paths:
                yield Setting(path[:-1], path[-1], name, value, change, len(paths) > 1)
                for inner in estimators_in(grid[key][at]):
                    yield from settings(inner, path)


def scorers(setting: Setting) -> dict[str, Any]:
    """The scorers that a setting gives, by name. A single one has the name ""."""
    from sklearn.metrics import get_scorer

    if setting.name != "scoring" or setting.value in (None, "warn", "loss"):
        return {}
    if isinstance(setting.value, list | tuple | set):
        return {name: get_scorer(name) for name in setting.value}
    named = setting.value if isinstance(setting.value, dict) else {"": setting.value}
    return {name: get_scorer(scorer) for name, scorer in named.items()}
