"""The habits of scikit-learn and pandas, each with the Satsuma way in one line."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
Class = TypeVar("Class", bound=type)

#: By what was typed, what to type. A habit is an attribute, a keyword, or a whole call.
HINTS = {
    "learner.fit": "Call the learner with a table: model = learner(data).",
    "learner.predict": "Train a model and call it: model = learner(train), then model(test).",
    "learner.predict_proba": (
        "Train a model and call it: model = learner(train), then model(test, GetProbabilities)."
    ),
    "learner.score": "Test it, and score the results: CA(cross_validation([learner], data)).",
    "model.fit": "It is trained already. For a new model, call the learner: learner(data).",
    "model.predict": "Call the model with a table or a row: model(data).",
    "model.predict_proba": "Call the model with a mode: model(data, GetProbabilities).",
    "model.score": "Use CA(test_on_data(model, data)), or R2 in place of CA for regression.",
    "table.head": "Take the first rows with data[:5].",
    "table.tail": "Take the last rows with data[-5:].",
    "table.shape": "Use len(data) for the rows, or data.X.shape for rows by features.",
    "table.columns": "The columns are in data.domain.",
    "table.iloc": "Index the table itself: data[0], data[:5] or data[[1, 3]].",
    "table.loc": "Index the table itself: data[name] for a column, or data[mask] for rows.",
    "cv=": "Give the folds as folds=, as in cross_validation(learners, data, folds=5).",
    "test_size=": "Give the share of training rows, as in train, test = split(data, 0.8).",
    "train_size=": "Give the share of training rows, as in train, test = split(data, 0.8).",
    "scoring=": "Score the results, as in CA(results). Tuning and comparing take score=CA.",
    "random_state=": "Where Satsuma draws at random, it takes seed=.",
    "score(y, predicted)": (
        "A score takes the results of a test, as in {score}(test_on_data(model, data)) or "
        "{score}(cross_validation(learners, data))."
    ),
    "model(X)": (
        "For numbers as in data.X, use model(Table.from_numpy(X, domain=model.training_domain)). "
        "For rows with labels, use [model(row) for row in rows]."
    ),
}


def hint_for_keyword(keyword: str) -> str:
    """A sentence to add to the refusal of a keyword, or nothing if it is no known habit."""
    hint = HINTS.get(f"{keyword}=")
    return f" {hint}" if hint else ""


class _Habit:
    """Stands in a class for an attribute that it lacks, and gives the hint when it is read.

    It raises `AttributeError`, so `hasattr` stays false and no library takes a model for an
    estimator. A `__getattr__` would slow every attribute, and stop IPython's completion.
    """

    def __init__(self, cls: type, name: str, message: str) -> None:
        self._cls: Any = cls
        self._name = name
        self.__doc__ = message

    def __get__(self, instance: object, owner: type) -> object:
        later_bases = super(self._cls, owner if instance is None else instance)
        if hasattr(later_bases, self._name):  # a subclass may also inherit from an estimator
            return getattr(later_bases, self._name)
        raise AttributeError(self.__doc__, name=self._name)


def with_hints(kind: str) -> Callable[[Class], Class]:
    """A class decorator that gives the hints for a "learner", a "model" or a "table"."""

    def listed_attributes(thing: object) -> list[str]:
        """Completion offers a habit only if the thing really has that attribute."""
        names = object.__dir__(thing)
        return [name for name in names if f"{kind}.{name}" not in HINTS or hasattr(thing, name)]

    def decorate(cls: Class) -> Class:
        for habit, hint in HINTS.items():
            if habit.startswith(f"{kind}."):
                name = habit.removeprefix(f"{kind}.")
                setattr(cls, name, _Habit(cls, name, f"A {kind} has no attribute {name!r}. {hint}"))
        cls.__dir__ = listed_attributes  # type: ignore[method-assign, assignment]
        return cls

    return decorate


def keyword_hints(function: Callable[P, T]) -> Callable[P, T]:
    """A decorator: the function refuses a keyword such as `cv=` with its hint."""
    parameters = inspect.signature(function).parameters

    @wraps(function)
    def hinting(*arguments: P.args, **keywords: P.kwargs) -> T:
        for keyword in keywords:
            if keyword not in parameters and (hint := hint_for_keyword(keyword)):
                raise TypeError(f"{function.__name__} has no argument {keyword!r}.{hint}")
        return function(*arguments, **keywords)

    return hinting
