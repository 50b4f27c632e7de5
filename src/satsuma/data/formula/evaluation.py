"""Computes a formula for all rows at once, by walking its tree.

An unknown input makes the result unknown. So does a value that is undefined, such as the logarithm
of 0; its rows are noted, for the caller to refuse or to report. Evaluating a formula on no rows
checks it, and shows which variables it reads.
"""

import ast
from collections.abc import Callable, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.data.formula.operands import (
    Operand,
    Reader,
    Values,
    are_equal,
    as_values,
    looked_up,
    on_shared_labels,
)
from satsuma.data.formula.syntax import (
    ARITHMETIC,
    OF_ONE_NUMBER,
    OF_SEVERAL_NUMBERS,
    ORDERINGS,
    Syntax,
    items_of,
    literal_of,
)
from satsuma.data.texts import DATE_PARTS, Dates, Texts
from satsuma.data.value import is_unknown
from satsuma.data.variable import String, Variable
from satsuma.errors import DataError, NotFound
from satsuma.labels import Matcher, has_lost_its_zeros, in_any_case, label_key, label_of


class Undefined(NamedTuple):
    """The rows in which an operation had known inputs, and gave no finite number."""

    node: ast.expr
    rows: Array


class Evaluation:
    """One computation of a formula. `read` gives the stored column of a variable."""

    def __init__(
        self,
        syntax: Syntax,
        columns: Mapping[str, Variable],
        day_first: Mapping[str, bool | None],
        read: Callable[[Variable], Array],
        size: int,
    ) -> None:
        self._syntax = syntax
        self._columns = columns
        self._day_first = day_first
        self._as = Reader(syntax, read, size)
        self.undefined: list[Undefined] = []
        #: By name, the columns that were read as dates.
        self.dates: dict[str, Dates] = {}
        #: The labels that were looked for in columns of text, which list none to check them by.
        self.sought: list[tuple[String, ast.expr]] = []
        with np.errstate(all="ignore"):
            self.result = self._as.natural(self._operand(syntax.tree))

    def _operand(self, node: ast.expr) -> Operand:
        if isinstance(node, ast.Name):
            return Operand(node, self._columns[self._syntax.name(node)])
        return Operand(node, self._values(node))

    def _numbers(self, node: ast.expr) -> Values:
        return self._as.numbers(self._operand(node))

    def _truths(self, node: ast.expr) -> Values:
        return self._as.truths(self._operand(node))

    def _values(self, node: ast.expr) -> Values:
        match node:
            case ast.Constant():
                return self._constant(node.value)
            case ast.UnaryOp(op=ast.Not()):
                return _negated(self._truths(node.operand))
            case ast.UnaryOp(op=ast.USub()):
                return self._calculated(node, np.negative, node.operand)
            case ast.UnaryOp():
                return self._numbers(node.operand)
            case ast.BinOp():
                return self._calculated(node, ARITHMETIC[type(node.op)], node.left, node.right)
            case ast.BoolOp(op=ast.And()):
                return _joined(np.logical_and, list(map(self._truths, node.values)))
            case ast.BoolOp():
                return _joined(np.logical_or, list(map(self._truths, node.values)))
            case ast.Compare():
                return self._comparison(node)
            case ast.IfExp():
                return self._choice(node)
        assert isinstance(node, ast.Call)  # the syntax allows nothing else
        return self._call(node)

    def _constant(self, value: object) -> Values:
        no_rows = self._as.no_rows
        if is_unknown(value):
            return Values("none", np.array(np.nan), ~no_rows)
        if isinstance(value, str):
            return Values("label", np.array(0), no_rows, (value,))
        if isinstance(value, bool):
            return Values("truth", np.array(value), no_rows)
        return Values("number", np.array(value, dtype=float), no_rows)

    def _calculated(self, node: ast.expr, function: np.ufunc, *arguments: ast.expr) -> Values:
        inputs = list(map(self._numbers, arguments))
        # Stored columns are read-only. Any other is a result that only this operation uses, and
        # writing over it is much quicker than filling new memory.
        arrays = [values.cells for values in inputs]
        spare = (array for array in arrays if array.ndim and array.flags.writeable)
        cells = function(*arrays, out=next(spare, None))
        is_finite = np.isfinite(cells)
        # If all results are finite, no stored number was NaN, and those need not be searched.
        # Only a power can hide one: NaN ** 0 is 1.
        if is_finite.all() and function is not np.power:
            masks = [values.unknown_mask for values in inputs if values.unknown_mask is not None]
            return Values("number", cells, reduce(np.logical_or, masks, self._as.no_rows))
        unknown = reduce(np.logical_or, (values.unknown for values in inputs))
        is_undefined = ~(is_finite | unknown)
        if is_undefined.any():
            self.undefined.append(Undefined(node, is_undefined))
            unknown = unknown | is_undefined
        return Values("number", cells, unknown)

    def _comparison(self, node: ast.Compare) -> Values:
        """As in Python, `a < b < c` means `a < b and b < c`."""
        links = []
        left = self._operand(node.left)
        for operator, right_node in zip(node.ops, node.comparators):
            if isinstance(operator, ast.In | ast.NotIn):
                items = map(self._operand, items_of(right_node))
                link = _joined(np.logical_or, [self._equality(left, item) for item in items])
            else:
                right = self._operand(right_node)
                if type(operator) in ORDERINGS:
                    link = self._of_numbers(ORDERINGS[type(operator)], left, right)
                else:
                    link = self._equality(left, right)
                left = right
            if isinstance(operator, ast.NotEq | ast.NotIn):
                link = _negated(link)
            links.append(link)
        return _joined(np.logical_and, links)

    def _of_numbers(self, compare: np.ufunc, left: Operand, right: Operand) -> Values:
        return _joined(compare, [self._as.numbers(left), self._as.numbers(right)])

    def _equality(self, left: Operand, right: Operand) -> Values:
        for side in (left, right):
            if side.kind == "none":
                raise self._syntax.error(side.node, "Nothing equals an unknown. Write unknown(x).")
        if left.is_literal and not right.is_literal:
            return self._equality(right, left)
        if not _compare_as_labels(left, right):
            return self._of_numbers(np.equal, left, right)
        if not right.is_literal:
            return are_equal(
                self._as.texts(left), self._as.texts(right), left.labels + right.labels
            )

        labels = self._as.labels(left)
        if labels.kind == "label":
            owner = self._syntax.typed(left.node)
            position = require_label(self._syntax, owner, labels.labels, right.node)
            return Values("truth", labels.cells == position, labels.unknown)
        if isinstance(left.content, String):
            self.sought.append((left.content, right.node))
        label = label_of(literal_of(right.node))
        key = label_key(label)
        fits = [label_key(text) == key or has_lost_its_zeros(text, label) for text in labels.labels]
        return Values("truth", looked_up(labels, fits, False), labels.unknown)

    def _choice(self, node: ast.IfExp) -> Values:
        condition = self._truths(node.test)
        first = self._branch(node.body, condition.cells & ~condition.unknown)
        second = self._branch(node.orelse, ~condition.cells & ~condition.unknown)
        kinds = {first.kind, second.kind} - {"none"}
        if kinds == {"truth"}:
            if_true = self._as.truths(first)
            if_false = self._as.truths(second)
        elif kinds and "number" not in kinds:
            if_true, if_false = on_shared_labels(self._as.labels(first), self._as.labels(second))
        else:
            if_true = self._as.numbers(first)._replace(kind="number")
            if_false = self._as.numbers(second)
        cells = np.where(condition.cells, if_true.cells, if_false.cells)
        unknown = (condition.cells & if_true.unknown) | (~condition.cells & if_false.unknown)
        return if_true._replace(cells=cells, unknown_mask=unknown | condition.unknown)

    def _branch(self, node: ast.expr, is_chosen: Array) -> Operand:
        """A branch is computed for all rows, but is undefined only in those that choose it."""
        outside = self.undefined
        self.undefined = []
        operand = self._operand(node)
        inside = [Undefined(fault.node, fault.rows & is_chosen) for fault in self.undefined]
        self.undefined = outside + [fault for fault in inside if fault.rows.any()]
        return operand

    def _call(self, node: ast.Call) -> Values:
        function = self._syntax.name(node.func)
        if function in OF_ONE_NUMBER:
            return self._calculated(node, OF_ONE_NUMBER[function], *node.args)
        if function in OF_SEVERAL_NUMBERS:
            numbers = list(map(self._numbers, node.args))
            return _joined(OF_SEVERAL_NUMBERS[function], numbers)._replace(kind="number")
        argument = self._operand(node.args[0])
        if function in DATE_PARTS:
            cells = self._dates(argument).part(function)
            return Values("number", cells, np.isnan(cells) | self._as.no_rows)
        if not isinstance(argument.content, Variable):
            raise self._syntax.error(argument.node, f"{function} takes the name of a column here.")
        if function == "unknown" and argument.kind != "text":
            return Values("truth", self._as.natural(argument).unknown, self._as.no_rows)

        texts = as_values(self._as.texts_in(argument.content).without_marks())
        if function == "unknown":
            return Values("truth", texts.unknown, self._as.no_rows)
        if function == "length":
            lengths = [float(len(text)) for text in texts.labels]
            return Values("number", looked_up(texts, lengths, np.nan), texts.unknown)
        piece = in_any_case(literal_of(node.args[1]))
        has_piece = [piece in in_any_case(text) for text in texts.labels]
        return Values("truth", looked_up(texts, has_piece, False), texts.unknown)

    def _dates(self, argument: Operand) -> Dates:
        column = argument.content
        written = literal_of(argument.node)
        if not (isinstance(column, Variable) or isinstance(written, str)):
            message = "A column of dates is needed here, or a date such as '2024-01-31'."
            raise self._syntax.error(argument.node, message)
        try:
            if not isinstance(column, Variable):
                return Dates("the formula", Texts([written], np.array(0)), None)
            if column.name not in self.dates:
                texts = self._as.texts_in(column)
                day_first = self._day_first.get(column.name)
                self.dates[column.name] = Dates(column.name, texts, day_first)
        except DataError as error:
            raise self._syntax.error(argument.node, str(error)) from None
        return self.dates[column.name]


def _compare_as_labels(left: Operand, right: Operand) -> bool:
    """Whether `==` is between labels, and not numbers. If one is a literal, it is `right`."""
    if left.kind in ("label", "text"):
        is_numbered = right.kind == "number" and right.is_literal  # as in cylinders == 4
        return is_numbered or right.kind in ("label", "text")
    return left.kind == "truth" and right.is_literal and right.kind == "label"


def require_label(syntax: Syntax, owner: str, labels: tuple[str, ...], node: ast.expr) -> int:
    """The position of a label in a formula among those it is compared with. It must be there."""
    label = label_of(literal_of(node))
    position = Matcher(labels, label_key).find(label)
    if position is None:
        raise syntax.error(node, str(NotFound.of(f"{owner} value", label, labels)))
    return position


def _negated(truths: Values) -> Values:
    return truths._replace(cells=~truths.cells)


def _joined(join: np.ufunc, parts: list[Values]) -> Values:
    """The parts joined from left to right. The result is unknown where any of them is."""
    cells = reduce(join, (part.cells for part in parts))
    unknown = reduce(np.logical_or, (part.unknown for part in parts))
    return Values("truth", cells, unknown)
