"""What an estimator is made of: its parts and their settings, with all that a grid would try."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from satsuma.bridge.families import is_a
from satsuma.errors import DataError

#: A scikit-learn estimator or transformer. The library has no types of its own.
Estimator: TypeAlias = Any
#: Parts of which each lies inside the one before it.
_Path: TypeAlias = tuple[Estimator, ...]

_KNOWN_LIBRARIES = ("sklearn.", "imblearn.", "xgboost.", "lightgbm.")


class Refusal(DataError):
    """An estimator cannot work with these rows, as with fewer rows than neighbours."""


class Setting(NamedTuple):
    """A value that a part has, or that a grid gives it."""

    #: The parts that this one lies in, the outermost first.
    around: _Path
    part: Estimator
    name: str
    value: Any
    #: Puts another value in its place.
    change: Callable[[object], None]
    #: Whether a grid gives this value to another part too.
    is_shared: bool = False


def is_estimator(thing: object) -> bool:
    """Whether this is an estimator or a transformer."""
    return hasattr(thing, "__sklearn_tags__") and not isinstance(thing, type)


def is_frozen(part: Estimator) -> bool:
    """Whether a part was fitted by its user, and is to stay as it is."""
    return is_a(part, "FrozenEstimator")


def is_foreign(part: Estimator) -> bool:
    """Whether a part runs code from outside scikit-learn."""
    is_own = type(part).__module__.startswith("sklearn.") or is_a(part, "Pipeline")
    return not is_own or is_a(part, "FunctionTransformer") or is_frozen(part)


def is_opaque(part: Estimator) -> bool:
    """Whether a part may do anything with a frame: it is its user's code, or was fitted before."""
    if is_a(part, "FunctionTransformer", "FunctionSampler") or is_frozen(part):
        return True
    fitting_modules = [cls.__module__ for cls in type(part).__mro__ if "fit" in vars(cls)]
    return not any(module.startswith(_KNOWN_LIBRARIES) for module in fitting_modules)


def estimators_in(value: object) -> list[Estimator]:
    """The estimators in a value, such as a list of steps or a grid."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [found for item in value for found in estimators_in(item)]
    return [value] if is_estimator(value) else []


def children(part: Estimator) -> list[Estimator]:
    """The estimators that a part fits. A frozen one fits none."""
    return [] if is_frozen(part) else estimators_in(part.get_params(deep=False))


def parts(estimator: Estimator) -> list[Estimator]:
    """The estimator and all that are inside it."""
    return [estimator, *(part for child in children(estimator) for part in parts(child))]


def has_a(estimator: Estimator, *names: str) -> bool:
    """Whether the estimator, or any part of it, is of one of these classes."""
    return any(is_a(part, *names) for part in parts(estimator))


def settings(part: Estimator, around: _Path = ()) -> Iterator[Setting]:
    """The settings of a part and of all parts inside it, also of one that a change puts there."""
    if is_frozen(part):
        return
    for name, value in part.get_params(deep=False).items():
        if name in ("param_grid", "param_distributions"):
            grids = value if isinstance(value, list) else [value]
            for grid in grids:
                yield from _settings_in_grid(grid, (*around, part, part.estimator))
        else:
            yield Setting(around, part, name, value, partial(setattr, part, name))
            value_now = getattr(part, name, value)
            for inner in estimators_in(value_now):
                yield from settings(inner, (*around, part))


def _settings_in_grid(grid: dict[str, Any], searched: _Path) -> Iterator[Setting]:
    for key, values in grid.items():
        if not hasattr(values, "__len__"):  # a distribution, which gives only numbers
            continue
        *steps, name = key.split("__")
        paths = _paths_along(steps, grid, searched)
        for at, value in enumerate(values):
            change = partial(_replace_candidate, grid, key, at)
            for path in paths:
                yield Setting(path[:-1], path[-1], name, value, change, is_shared=len(paths) > 1)
                value_now = grid[key][at]
                for inner in estimators_in(value_now):
                    yield from settings(inner, path)


def _paths_along(steps: list[str], grid: dict[str, Any], searched: _Path) -> list[_Path]:
    """A key such as `model__C` reaches the part at `model`, or each that the grid puts there."""
    paths = [searched]
    for depth, step in enumerate(steps, 1):
        from_grid = estimators_in(grid.get("__".join(steps[:depth])))
        longer_paths = []
        for path in paths:
            inside = from_grid or estimators_in(path[-1].get_params().get(step))
            longer_paths += [(*path, part) for part in inside]
        paths = longer_paths
    return paths


def _replace_candidate(grid: dict[str, Any], key: str, at: int, value: object) -> None:
    grid[key] = [*grid[key][:at], value, *grid[key][at + 1 :]]


def scorers(setting: Setting) -> dict[str, Any]:
    """The scorers that a setting gives, by name. A single one has the name ""."""
    from sklearn.metrics import get_scorer

    if setting.name != "scoring" or setting.value in (None, "warn", "loss"):
        return {}
    if isinstance(setting.value, list | tuple | set):
        return {name: get_scorer(name) for name in setting.value}
    named = setting.value if isinstance(setting.value, dict) else {"": setting.value}
    return {name: get_scorer(scorer) for name, scorer in named.items()}


def set_scorers(setting: Setting, named: dict[str, Any]) -> None:
    """Give a setting these scorers, which are named as `scorers` names them."""
    setting.change(named.get("", named))
