"""The scores that the command knows by name."""

from collections.abc import Callable

from satsuma import evaluation
from satsuma.cli import reading
from satsuma.data import Discrete, Variable
from satsuma.errors import NotFound
from satsuma.evaluation import Score

_SCORES = {name: x for name, x in vars(evaluation).items() if isinstance(x, Score)}
_FOR_CLASSES = ["AUC", "CA"]
_FOR_NUMBERS = ["RMSE", "R2"]


def add_flag(add: Callable[..., object]) -> None:
    """`--score`, by a parser's `add_argument`."""
    add("--score", "--scores", metavar="NAME", help=", ".join(_SCORES), **reading.LIST)


def named(words: list[str] | None, class_var: Variable) -> list[Score]:
    """The scores of these names in any case, or else the usual two. They must suit the class."""
    usual = _FOR_CLASSES if isinstance(class_var, Discrete) else _FOR_NUMBERS
    by_lower_case = {name.lower(): score for name, score in _SCORES.items()}
    scores = []
    for name in reading.split_commas(words or []) or usual:
        if name.lower() not in by_lower_case:
            raise NotFound.of("score", name, _SCORES)
        score = by_lower_case[name.lower()]
        score._check(class_var)
        scores.append(score)
    return scores
