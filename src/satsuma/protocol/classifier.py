"""Classifiers, and the ways in which users and wrappers call them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Final, Literal, SupportsIndex, TypeAlias, overload

from numpy.typing import ArrayLike

from satsuma.arrays import Array
from satsuma.data import Continuous, Domain, Instance, Table, Value, as_table, is_inner
from satsuma.display import Grid, Printable
from satsuma.hints import with_hints
from satsuma.protocol.arguments import Call
from satsuma.protocol.guard import call_of, guard_call
from satsuma.protocol.predicting import checked_prediction, converted, domain_of
from satsuma.protocol.prediction import GetBoth, GetProbabilities, GetValue, Mode, Prediction
from satsuma.protocol.rowwise import Question
from satsuma.protocol.settings import name_of, source_of
from satsuma.protocol.unseen import warn_of
from satsuma.statistics import Distribution
from satsuma.tags import register

#: A `Classifier`, or anything that is called with `(row, mode)`.
ClassifierLike: TypeAlias = Callable[..., Any]
#: What a classifier takes as a single row.
Row: TypeAlias = Instance | Mapping[Any, object] | list[Any] | tuple[object, ...] | Array

#: The attributes that training gives a model, and that a model file keeps.
TOLD_BY_TRAINING = ("training_domain", "absent_labels")
_KEPT_IN_COPIES = ("domain", "_belongs_to_user", *TOLD_BY_TRAINING)


@with_hints("model")
class Classifier(Printable):
    """A model. Call it with a row, a list, a dict, a table or a frame, and a mode.

    A subclass sets `self.domain` and writes `_predict` for whole tables, or else overrides
    `__call__(self, row, mode)` for one row at a time. `_grids` says how it prints.
    """

    GetValue: Final = Mode.GetValue
    GetProbabilities: Final = Mode.GetProbabilities
    GetBoth: Final = Mode.GetBoth

    #: The columns that the classifier uses, and its class. All input is converted to these.
    domain: Domain
    #: By feature, the labels that it lists but that no training row had.
    absent_labels: Mapping[str, tuple[str, ...]] = {}
    #: True once a call or `load` has given the model to the user. No later training changes it.
    _belongs_to_user = False

    @cached_property
    def training_domain(self) -> Domain | None:
        """The columns that the outermost learner was given. A list has an item for each feature."""
        return domain_of(self)

    def __init_subclass__(cls, **keywords: object) -> None:
        super().__init_subclass__(**keywords)
        guard_call(cls, Classifier, _around_own_call)

    @overload
    def __call__(self, data: Table, mode: Literal[Mode.GetBoth]) -> tuple[Array, Array]: ...
    @overload
    def __call__(
        self, data: Table, mode: Literal[Mode.GetValue, Mode.GetProbabilities] = ...
    ) -> Array: ...
    @overload
    def __call__(self, data: Row, mode: Literal[Mode.GetValue] = ...) -> Value: ...
    @overload
    def __call__(self, data: Row, mode: Literal[Mode.GetProbabilities]) -> Distribution: ...
    @overload
    def __call__(self, data: Row, mode: Literal[Mode.GetBoth]) -> tuple[Value, Distribution]: ...
    @overload
    def __call__(self, data: object, mode: Mode = ...) -> Any: ...
    def __call__(self, data: object, mode: Mode = Mode.GetValue) -> Any:
        return _answer(self, data, mode, None)

    def _predict(self, data: Table) -> ArrayLike | Prediction:
        """Probabilities, rows by classes; in regression, a number for each row; or a `Prediction`.

        `data` is in `self.domain`, without its class and its weights.
        """
        raise NotImplementedError(f"{name_of(self)} needs a _predict(self, data) method.")

    def _input(self, data: object) -> Table:
        """Any input as `_predict` would get it, for a model's other methods."""
        table, _, unseen = as_table(data, self.domain, self.training_domain)
        rows, unseen, undefined = converted(self, table, self.domain, unseen)
        if (unseen or undefined) and not is_inner():
            warn_of(undefined, unseen, self.domain)
        return rows

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[object, ...]:
        # A subclass with slots would copy only those, and lose what its training told it.
        build, arguments, *rest = tuple(super().__reduce_ex__(protocol))
        told = {name: x for name, x in vars(self).items() if name in _KEPT_IN_COPIES}
        return _rebuilt, (build, arguments, told), *rest

    def _grids(self) -> list[Grid]:
        domain = domain_of(self)
        if domain is None:
            return [Grid(name_of(self))]
        return [Grid(f"{name_of(self)}: {domain.summary()}")]


def _rebuilt(
    build: Callable[..., object], arguments: tuple[object, ...], told: dict[str, object]
) -> object:
    """A copied or unpickled classifier, with the attributes that its training gave it."""
    classifier = build(*arguments)
    vars(classifier).update(told)
    return classifier


def predict(
    classifier: ClassifierLike, data: Table, trained_on: Domain | None = None
) -> Prediction:
    """The checked answer of any kind of classifier for a table. Wrappers predict with this.

    With `trained_on`, the domain of the training table, classes come in that domain's order.
    """
    question = None
    takes_one_row_at_a_time = type(classifier).__call__ is not Classifier.__call__
    if takes_one_row_at_a_time:
        question = _fullest_question(classifier, [domain_of(classifier), trained_on, data.domain])
    return checked_prediction(classifier, data, question, trained_on)


def _fullest_question(classifier: ClassifierLike, domains: list[Domain | None]) -> Question:
    """Ask for all that a row-wise classifier can say. The first domain with a class decides."""
    class_vars = [domain.class_var for domain in domains if domain is not None and domain.class_var]
    is_regression = bool(class_vars) and isinstance(class_vars[0], Continuous)
    call = call_of(classifier)
    mode = GetValue if is_regression or call.mode is None else GetBoth
    rest, keywords = call.passing(call.mode, mode)
    return Question(lambda row: classifier(row, *rest, **keywords), mode)


def _answer(classifier: Classifier, data: object, mode: Mode, question: Question | None) -> object:
    """What a user gets by calling a classifier."""
    if mode not in (GetValue, GetProbabilities, GetBoth):
        raise ValueError(f"The mode must be GetValue, GetProbabilities or GetBoth, not {mode!r}.")
    table, one_row, unseen = as_table(data, domain_of(classifier), classifier.training_domain)
    prediction = checked_prediction(classifier, table, question, unseen=unseen)
    return prediction.answer(mode, one_row)


def _around_own_call(
    classifier: Classifier,
    method: Callable[..., object],
    call: Call,
    data: object,
    /,
    *rest: object,
    **keywords: object,
) -> object:
    """A subclass's `__call__` gets one row at a time, with the user's other arguments."""
    mode = call.mode_in(rest, keywords)
    question = Question(lambda row: method(row, *rest, **keywords), mode)
    return _answer(classifier, data, mode, question)


@register("wrapped")
class PyClassifier(Classifier):
    """Wraps a classifier, or anything that is called with `(row, mode)`, and gives it a name.

    With `domain`, the training table's, it also takes lists. Other keywords become attributes.
    """

    def __init__(
        self,
        classifier: ClassifierLike,
        name: str = "",
        domain: Domain | None = None,
        **attributes: object,
    ) -> None:
        if not callable(classifier):
            raise TypeError(f"PyClassifier needs something to call, not {classifier!r:.60}.")
        self.classifier: Any = classifier
        self.name = name
        self.training_domain = domain
        # Unless it looks at the rows itself, it needs only what the wrapped classifier needs.
        cls = type(self)
        only_wraps = cls.__call__ is Classifier.__call__ and cls._predict is PyClassifier._predict
        if only_wraps and domain_of(classifier) is not None:
            domain = domain_of(classifier)
        vars(self).update(attributes, domain=domain)

    def _predict(self, data: Table) -> ArrayLike | Prediction:
        wrapped = self.classifier
        if type(wrapped).__call__ is Classifier.__call__ and domain_of(wrapped) is data.domain:
            answer: ArrayLike | Prediction = wrapped._predict(data)  # the rows are ready for it
            return answer
        return predict(wrapped, data, domain_of(self))

    if not TYPE_CHECKING:  # or type checkers would accept any name

        def __getattr__(self, name: str) -> object:
            """Training wraps a model that is no `Classifier`. Its attributes stay in reach."""
            if type(self) is PyClassifier and not name.startswith("_"):
                with suppress(AttributeError):
                    return getattr(vars(self).get("classifier"), name)
            return object.__getattribute__(self, name)  # for its error

    def _heading(self) -> Grid:
        return Grid(f"{name_of(self)}, which predicts with:")

    def _grids(self) -> list[Grid]:
        wrapped = getattr(self, "classifier", None)
        if wrapped is None:  # a subclass with its own __init__ and __call__
            return super()._grids()
        if isinstance(wrapped, Classifier):
            return [self._heading(), *wrapped._grids()]
        return [self._heading(), Grid(source_of(wrapped))]
