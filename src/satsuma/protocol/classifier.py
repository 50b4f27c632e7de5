"""Classifiers, and the one path along which all of them predict."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from inspect import Parameter
from typing import TYPE_CHECKING, Any, Final, Literal, SupportsIndex, TypeAlias, overload

from numpy.typing import ArrayLike

from satsuma.arrays import Array
from satsuma.data import (
    Continuous,
    Domain,
    ForPrediction,
    Instance,
    Table,
    Unseen,
    Value,
    as_table,
    inner,
    is_inner,
    unseen_labels,
)
from satsuma.display import Grid, Printable
from satsuma.protocol.arguments import UNNAMED, Call
from satsuma.protocol.guard import call_of, guard_call
from satsuma.protocol.prediction import BadOutput, GetBoth, GetValue, Mode, Prediction
from satsuma.protocol.rowwise import class_in, collected
from satsuma.protocol.settings import name_of, source_of
from satsuma.protocol.unseen import Reports, pass_on, reported, warn_of
from satsuma.statistics import Distribution
from satsuma.tags import register

#: A `Classifier`, or anything that is called with `(row, mode)`.
ClassifierLike: TypeAlias = Callable[..., Any]
#: What a classifier takes as a single row.
Row: TypeAlias = Instance | Mapping[Any, object] | list[Any] | tuple[object, ...] | Array
#: How to ask a row-wise classifier about a row, and the mode in which it then answers.
_Question: TypeAlias = tuple[Callable[[Instance], object], Mode]

TOLD_BY_TRAINING = ("training_domain", "absent_labels")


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
        rows, unseen = _converted(self, table, self.domain, unseen)
        if unseen:
            warn_of(unseen, self.domain)
        return rows

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[object, ...]:
        # A subclass with slots would copy only those, and lose what its training told it.
        build, arguments, *rest = tuple(super().__reduce_ex__(protocol))
        told = {name: x for name, x in vars(self).items() if name in ("domain", *TOLD_BY_TRAINING)}
        return _rebuilt, (build, arguments, told), *rest

    def _grids(self) -> list[Grid]:
        domain = domain_of(self)
        return [Grid(name_of(self) + ("" if domain is None else f": {domain.summary()}"))]


def _rebuilt(
    build: Callable[..., object], arguments: tuple[object, ...], told: dict[str, object]
) -> object:
    classifier = build(*arguments)
    vars(classifier).update(told)
    return classifier


def domain_of(classifier: ClassifierLike) -> Domain | None:
    """The domain of any kind of classifier, if it has one."""
    domain = getattr(classifier, "domain", None)
    return domain if isinstance(domain, Domain) else None


def predict(
    classifier: ClassifierLike, data: Table, trained_on: Domain | None = None
) -> Prediction:
    """The checked answer of any kind of classifier for a table. Wrappers predict with this.

    With `trained_on`, the domain of the training table, classes come in that domain's order.
    """
    question: _Question | None = None
    if type(classifier).__call__ is not Classifier.__call__:
        domains = domain_of(classifier), trained_on, data.domain
        class_var = next((x.class_var for x in domains if x is not None and x.class_var), None)
        call = call_of(classifier)
        mode = GetValue if isinstance(class_var, Continuous) or call.mode is None else GetBoth
        rest, keywords = call.passing(call.mode, mode)
        question = lambda row: classifier(row, *rest, **keywords), mode
    return _predict(classifier, data, trained_on, question, None)


def _answer(
    classifier: Classifier, data: object, mode: Mode, ask: Callable[[Instance], object] | None
) -> object:
    """What a user gets by calling a classifier."""
    if mode not in (0, 1, 2):
        raise ValueError(f"The mode must be GetValue, GetProbabilities or GetBoth, not {mode!r}.")
    table, one_row, unseen = as_table(data, domain_of(classifier), classifier.training_domain)
    question = None if ask is None else (ask, mode)
    return _predict(classifier, table, None, question, unseen).answer(mode, one_row)


def _around_own_call(
    classifier: Classifier,
    call: Callable[..., object],
    own: Call,
    data: object,
    /,
    *rest: object,
    **keywords: object,
) -> object:
    """A subclass's `__call__` gets one row at a time, with the user's other arguments."""
    mode: Any = None
    if (parameter := own.mode) is not None:
        mode = own.given(rest, keywords).get(parameter.name, parameter.default)
        mode = keywords.get("mode", mode) if parameter is UNNAMED else mode
    mode = GetValue if mode is None or mode is Parameter.empty else mode
    return _answer(classifier, data, mode, lambda row: call(row, *rest, **keywords))


def _converted(
    classifier: object, data: Table, domain: Domain, unseen: Unseen | None
) -> tuple[Table, Unseen | None]:
    """The rows as a classifier may see them, and the unseen labels to tell a user's own call of."""
    conversion = ForPrediction.between(data.domain, domain)
    rows = Table._of(domain, conversion(data._rows), data.name)
    absent = getattr(classifier, "absent_labels", Classifier.absent_labels)
    if is_inner() or not (unseen or conversion.suspects(absent)):
        return rows, None
    return rows, unseen_labels(data._rows, data.domain, domain, absent) + (unseen or Unseen())


def _asked(ask: Callable[[Instance], object], row: Instance, far: Reports) -> object:
    """One row's answer. What is reported for single rows adds up."""
    reported.set(of_row := Reports())
    answer = ask(row)
    for key in of_row:
        far[key] = far.get(key, 0) + 1
    return answer


def _predict(
    classifier: Any,
    data: Table,
    trained_on: Domain | None,
    question: _Question | None,
    unseen: Unseen | None,
) -> Prediction:
    """Convert the rows and hide their class, ask the classifier, and check its answer."""
    known = domain_of(classifier)
    known = trained_on if known is None else known
    domain = data.domain if known is None else known
    rows, unseen = _converted(classifier, data, domain, unseen)
    far: Reports = {}
    token = reported.set(far)
    try:
        with inner():
            if question is None:
                output = classifier._predict(rows)
                class_var = getattr(output, "class_var", None) or domain.require_class()
            else:
                ask, mode = question
                answers = [_asked(ask, row, far) for row in rows]
                named = class_in(answers[0]) if answers and known is None else None
                class_var = named or domain.require_class()
                output = collected(answers, mode, class_var)
        prediction = Prediction.checked(class_var, len(rows), output)
        if trained_on is not None:
            prediction = prediction.aligned(trained_on.require_class())
    except BadOutput as fault:
        raise ValueError(f"The classifier {name_of(classifier)!r} {fault}.") from None
    finally:
        reported.reset(token)
    if far:
        prediction._unseen = Unseen(far)
        pass_on(far)
    if (unseen or far) and not is_inner():
        warn_of(Unseen(far) + (unseen or Unseen()), domain)
    return prediction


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
        self.name, self.training_domain = name, domain
        hooks = type(self).__call__, type(self)._predict
        # Unless it looks at the rows itself, it needs only what the wrapped classifier needs.
        needed = (
            domain_of(classifier) if hooks == (Classifier.__call__, PyClassifier._predict) else None
        )
        vars(self).update(attributes, domain=domain if needed is None else needed)

    def _predict(self, data: Table) -> ArrayLike | Prediction:
        wrapped, domain = self.classifier, domain_of(self)
        if type(wrapped).__call__ is Classifier.__call__ and domain_of(wrapped) is data.domain:
            answer: ArrayLike | Prediction = wrapped._predict(data)  # the rows are ready for it
            return answer
        return predict(wrapped, data, domain)

    if not TYPE_CHECKING:  # or type checkers would accept any name

        def __getattr__(self, name: str) -> object:
            """A model that is wrapped unasked keeps its attributes."""
            wrapped = vars(self).get("classifier")
            if name.startswith("_") or wrapped is None or type(self) is not PyClassifier:
                return object.__getattribute__(self, name)
            return getattr(wrapped, name)

    def _heading(self) -> Grid:
        return Grid(f"{name_of(self)}, which predicts with:")

    def _grids(self) -> list[Grid]:
        wrapped = getattr(self, "classifier", None)
        if wrapped is None:  # a subclass with its own __init__ and __call__
            return super()._grids()
        shown = wrapped._grids() if isinstance(wrapped, Classifier) else [Grid(source_of(wrapped))]
        return [self._heading(), *shown]
