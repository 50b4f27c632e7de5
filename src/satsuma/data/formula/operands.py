"""What a formula's operators work on, and how one kind is read as another."""

import ast
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from satsuma.arrays import Array
from satsuma.data.formula.syntax import Syntax, literal_of
from satsuma.data.texts import Texts, as_text
from satsuma.data.variable import NEW_LABEL, Continuous, Discrete, String, Variable
from satsuma.errors import listing
from satsuma.labels import Matcher, is_number, label_key, label_of, name_key

#: Labels come from a list that the formula fixes, and texts from the rows. "none" is `None`.
Kind: TypeAlias = Literal["number", "truth", "label", "text", "none"]

TRUTH_LABELS = ("False", "True")


class Values(NamedTuple):
    """A value for each row, or one for all of them. Where it is `unknown`, a cell means nothing."""

    kind: Kind
    #: Floats, truth values, or positions among the `labels`.
    cells: Array
    #: The unknown rows. None for a stored column of numbers, where they are those with NaN.
    unknown_mask: Array | None
    labels: tuple[str, ...] = ()

    @property
    def unknown(self) -> Array:
        """A mask of the rows whose value is unknown."""
        return np.isnan(self.cells) if self.unknown_mask is None else self.unknown_mask


class Operand(NamedTuple):
    """A part of a formula. A column is read only when an operator has said as what."""

    node: ast.expr
    content: Values | Variable

    @property
    def kind(self) -> Kind:
        """What it holds of itself."""
        if isinstance(self.content, Values):
            return self.content.kind
        if isinstance(self.content, Continuous):
            return "number"
        if isinstance(self.content, String):
            return "text"
        if self.labels and all(name_key(label) in ("false", "true") for label in self.labels):
            return "truth"
        return "label"

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels that are known without looking at any row."""
        if isinstance(self.content, Discrete):
            return self.content.values
        if isinstance(self.content, Values) and self.content.kind == "label":
            return self.content.labels
        return ()

    @property
    def is_literal(self) -> bool:
        """Whether it is a number, a truth value or a label that the formula spells out."""
        return literal_of(self.node) is not None


class Reader:
    """Gives an operand as numbers, truth values, labels or texts, or says why it cannot."""

    def __init__(self, syntax: Syntax, read: Callable[[Variable], Array], size: int) -> None:
        self._syntax = syntax
        self._read = read
        self._texts: dict[Variable, Texts] = {}
        #: The `unknown` of something that is known in every row.
        self.no_rows = np.zeros(size, dtype=bool)

    def natural(self, operand: Operand) -> Values:
        """The operand as the kind that it is."""
        if operand.kind in ("number", "none"):
            return self.numbers(operand)
        if operand.kind == "truth":
            return self.truths(operand)
        return self.labels(operand)

    def numbers(self, operand: Operand) -> Values:
        """True is 1, and a label such as '4' is its number: a reader takes 0 and 1 for labels."""
        content = operand.content
        if operand.kind == "truth":
            truths = self.truths(operand)
            return Values("number", truths.cells.astype(float), truths.unknown)
        if isinstance(content, Values) and content.kind in ("number", "none"):
            return content
        if operand.kind != "number":
            self._require_numbered_labels(operand)
        if isinstance(content, Discrete) and content.derivation is None:
            content = Continuous(content.name)  # which also reads a number that is not listed
        if isinstance(content, Continuous):
            return Values("number", self._read(content), None)
        labels = self.labels(operand)
        numbers = looked_up(labels, [float(label) for label in labels.labels], np.nan)
        return Values("number", numbers, labels.unknown | np.isnan(numbers))

    def _require_numbered_labels(self, operand: Operand) -> None:
        typed = self._syntax.typed(operand.node)
        if operand.kind == "text":
            raise self._syntax.error(
                operand.node,
                f"{typed} holds text or dates, not numbers. Use a function such as "
                f"length({typed}) or days({typed}).",
            )
        if operand.is_literal:
            raise self._syntax.error(
                operand.node,
                f"{typed} is a label, but a number is needed here. Write a number without "
                "quotes, a column's name in backticks, and a date as days('2024-01-31').",
            )
        if not all(map(is_number, operand.labels)):
            raise self._syntax.error(
                operand.node,
                f"{typed} holds the labels {listing(operand.labels, 5)}, which are not numbers "
                f"and have no order. Compare it, as in {typed} == {operand.labels[0]!r:.60}, "
                "or with in [...].",
            )

    def truths(self, operand: Operand) -> Values:
        """As in Python, a number is true unless it is 0."""
        if operand.kind != "truth":
            numbers = self.numbers(operand)
            return Values("truth", numbers.cells != 0, numbers.unknown)
        if isinstance(operand.content, Values):
            return operand.content
        labels = self.labels(operand)
        is_true = [name_key(label) == "true" for label in labels.labels]
        return Values("truth", looked_up(labels, is_true, False), labels.cells < 0)

    def labels(self, operand: Operand) -> Values:
        """Positions among labels or texts. A label that its column does not list is `NEW_LABEL`."""
        content = operand.content
        if isinstance(content, Discrete):
            cells = self._read(content)
            return Values("label", cells, cells == Discrete.unknown, content.values)
        if isinstance(content, Variable):
            return self.texts(operand)
        if content.kind == "truth":
            return Values("label", content.cells.astype(np.int8), content.unknown, TRUTH_LABELS)
        if content.kind == "none":
            return Values("label", np.array(-1), content.unknown)
        if content.kind == "number":  # only one that is spelled out gets here
            label = label_of(literal_of(operand.node))
            return Values("label", np.array(0), content.unknown, (label,))
        return content

    def texts(self, operand: Operand) -> Values:
        """As `labels`, but a column gives whatever its rows hold, listed or not."""
        if not isinstance(operand.content, Variable):
            return self.labels(operand)
        return as_values(self.texts_in(operand.content))

    def texts_in(self, column: Variable) -> Texts:
        """The texts of a column, which are collected once."""
        if column not in self._texts:
            source = as_text(column)
            self._texts[column] = Texts.of(source, self._read(source))
        return self._texts[column]


def as_values(texts: Texts) -> Values:
    """A column of texts, in the form that operators work on."""
    return Values("text", texts.positions, texts.positions < 0, tuple(texts.distinct))


def looked_up(labels: Values, for_each_label: Sequence[float], other: float) -> Array:
    """For each row, the entry for its label; `other` if that is unknown or new."""
    # Negative positions count from the end, where the entries for them are.
    entries = np.array([*for_each_label, *[other] * -NEW_LABEL])
    found: Array = entries.take(labels.cells)
    return found


def are_equal(left: Values, right: Values, listed: tuple[str, ...]) -> Values:
    """Where two labels are one. Only the `listed` ones can differ by case or spelling alone."""
    matcher = Matcher(dict.fromkeys(listed), label_key)
    numbers: dict[object, int] = {}

    def number_of(label: str) -> int:
        place = matcher.find(label)
        identity = ("unlisted", label_key(label)) if place is None else ("listed", place)
        return numbers.setdefault(identity, len(numbers))

    # A new label gets another number on each side, so that it equals nothing.
    on_the_left = looked_up(left, list(map(number_of, left.labels)), -1)
    on_the_right = looked_up(right, list(map(number_of, right.labels)), -2)
    return Values("truth", on_the_left == on_the_right, left.unknown | right.unknown)


def on_shared_labels(first: Values, second: Values) -> tuple[Values, Values]:
    """Both, as positions in one list of labels."""
    shared = tuple(dict.fromkeys(first.labels + second.labels))
    places = {label: at for at, label in enumerate(shared)}
    kind: Kind = "text" if "text" in (first.kind, second.kind) else "label"

    def moved(values: Values) -> Values:
        cells = looked_up(values, [places[label] for label in values.labels], NEW_LABEL)
        return Values(kind, cells, values.unknown, shared)

    return moved(first), moved(second)
