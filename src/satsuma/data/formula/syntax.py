"""A formula's text and its tree. Python's parser reads it, but nothing in it is ever run."""

import ast
import re
import sys
from functools import lru_cache
from typing import Any

import numpy as np

from satsuma.data.texts import DATE_PARTS
from satsuma.errors import DataError, did_you_mean

# Far more than is typed by hand, and too little for a model file to exhaust the stack or the time.
MOST_CHARACTERS = 2000
MOST_LEVELS = 100
# An error shows this many characters on either side of the start of the fault.
_SHOWN = 45

ARITHMETIC: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
}
ORDERINGS: dict[type, np.ufunc] = {
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
OF_ONE_NUMBER: dict[str, np.ufunc] = {
    "log": np.log,
    "log1p": np.log1p,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
}
OF_SEVERAL_NUMBERS: dict[str, np.ufunc] = {"min": np.minimum, "max": np.maximum}
_FUNCTIONS = (*OF_ONE_NUMBER, *OF_SEVERAL_NUMBERS, "unknown", *DATE_PARTS, "length", "contains")

_BACKTICKS = "Put a name with spaces or signs in backticks, as in `petal length`."
_INSTEAD = {
    ast.BitXor: "Write a power with **.",
    ast.BitAnd: "Write 'and'.",
    ast.BitOr: "Write 'or'.",
    ast.Invert: "Write 'not'.",
    ast.Is: "Write ==, or unknown(x).",
    ast.IsNot: "Write !=, or not unknown(x).",
}
_OPERATORS = (*ARITHMETIC, *ORDERINGS, ast.Eq, ast.NotEq, ast.In, ast.NotIn)
_SIGNS = (ast.UAdd, ast.USub, ast.Not)

_QUOTED_TEXT = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TO_MASK = re.compile(rf"(?P<text>{_QUOTED_TEXT})|`(?P<name>(?:[^`]|``)+)`|(?P<comment>#)|\s")


def _mask(found: re.Match[str]) -> str:
    """As many characters that Python reads on one line, so that every place stays where it is."""
    if found["text"]:
        return found["text"]
    if found["name"]:
        return f" {'_' * len(found['name'])} "
    if found["comment"]:
        return "?"  # a syntax error, or the rest of the formula would be dropped in silence
    return " "


class Syntax:
    """A formula that has only what the language allows. Its names are not looked up yet."""

    def __init__(self, text: str) -> None:
        if len(text) > MOST_CHARACTERS:
            raise DataError(
                f"The formula is too long: it has {len(text):,} characters, and at most "
                f"{MOST_CHARACTERS:,} are allowed. Derive its parts one by one."
            )
        self.text = text
        masked = _TO_MASK.sub(_mask, text)
        self._code = masked.lstrip()
        self._indent = len(masked) - len(self._code)
        #: The nodes that name columns, from left to right.
        self.columns: list[ast.Name] = []
        self.tree = self._parsed()
        self._check(self.tree, level=1)
        self.columns.sort(key=lambda node: node.col_offset)

    def _parsed(self) -> ast.expr:
        try:
            return ast.parse(self._code, mode="eval").body
        except (RecursionError, MemoryError):  # how the parser says that its stack is full
            raise _too_deep() from None
        except (SyntaxError, ValueError) as error:
            if "too many nested" in str(error):
                raise _too_deep() from None
            start = self._indent + (getattr(error, "offset", 0) or len(self._code) + 1) - 1
            reason = getattr(error, "msg", str(error)).partition(". ")[0]
            message = f"The formula cannot be read: {reason}. {_BACKTICKS} Compare with ==."
            raise self._error_at(start, start + 1, message) from None

    def _check(self, node: ast.expr, level: int) -> None:
        if level > MOST_LEVELS:
            raise _too_deep()
        for part in self._parts(node):
            self._check(part, level + 1)

    def _parts(self, node: ast.expr) -> list[ast.expr]:
        """The expressions inside one that is allowed. Any other is refused."""
        match node:
            case ast.Name():
                self.columns.append(node)
                return []
            case ast.Constant(value=str() | None):
                return []
            case ast.Constant(value=int() | float() as number):
                if number > sys.float_info.max:
                    raise self.error(node, "This number is too large. Use a smaller one.")
                return []
            case ast.UnaryOp():
                self._check_operator(node, node.op)
                return [node.operand]
            case ast.BinOp():
                self._check_operator(node, node.op)
                return [node.left, node.right]
            case ast.BoolOp():
                return node.values
            case ast.IfExp():
                return [node.body, node.test, node.orelse]
            case ast.Compare():
                return self._compared(node)
            case ast.Call(func=ast.Name()):
                self._check_call(node)
                return node.args
            case ast.Attribute() | ast.Call(func=ast.Attribute()):
                raise self.error(
                    node,
                    "Attribute access is not allowed in a formula. Write log(x), not np.log(x), "
                    "and put a name with a dot in backticks, as in `Sepal.Length`.",
                )
            case ast.Subscript():
                raise self.error(node, f"A subscript is not allowed in a formula. {_BACKTICKS}")
        raise self.error(
            node,
            "This is not allowed in a formula. Use columns, numbers, labels in quotes, "
            f"operators, and the functions {', '.join(_FUNCTIONS)}.",
        )

    def _check_operator(self, node: ast.expr, operator: ast.AST) -> None:
        if not isinstance(operator, (*_OPERATORS, *_SIGNS)):
            instead = _INSTEAD.get(type(operator), "Use + - * / // % or **.")
            raise self.error(node, f"This operator is not allowed in a formula. {instead}")

    def _compared(self, node: ast.Compare) -> list[ast.expr]:
        parts = [node.left]
        for operator, right in zip(node.ops, node.comparators):
            self._check_operator(node, operator)
            if not isinstance(operator, ast.In | ast.NotIn):
                parts.append(right)
            elif (items := items_of(right)) and right is node.comparators[-1]:
                parts += items
            else:
                raise self.error(
                    right,
                    "'in' takes a list, as in colour in ['red', 'green'], and ends a comparison. "
                    "To look into a text, write contains(review, 'word').",
                )
        return parts

    def _check_call(self, node: ast.Call) -> None:
        name = self.name(node.func)
        if name not in _FUNCTIONS:
            raise self.error(
                node.func,
                f"There is no function {name!r:.60}.{did_you_mean(name, _FUNCTIONS)} "
                f"The functions are {', '.join(_FUNCTIONS)}.",
            )
        if name in OF_SEVERAL_NUMBERS:
            fits = len(node.args) >= 2
            usage = f"two or more arguments from one row, as in {name}(x, 0)"
        elif name == "contains":
            fits = len(node.args) == 2 and isinstance(literal_of(node.args[1]), str)
            usage = "a column and a text in quotes, as in contains(review, 'word')"
        else:
            fits = len(node.args) == 1
            usage = f"one argument, as in {name}(x)"
        if node.keywords or not fits:
            raise self.error(node, f"{name} takes {usage}.")

    def _span(self, node: ast.expr) -> tuple[int, int]:
        """Where a node is in the text. The parser counts bytes, and we count characters."""
        code = self._code.encode()
        start = len(code[: node.col_offset].decode())
        stop = len(code[: node.end_col_offset].decode())
        return self._indent + start, self._indent + stop

    def _span_with_backticks(self, node: ast.expr) -> tuple[int, int]:
        start, stop = self._span(node)
        if self.text[:start].endswith("`"):
            start -= 1
        if self.text[stop:].startswith("`"):
            stop += 1
        return start, stop

    def name(self, node: ast.expr) -> str:
        """The name of a column or a function, as it was typed."""
        start, stop = self._span(node)
        return self.text[start:stop].replace("``", "`")

    def typed(self, node: ast.expr) -> str:
        """A part of the formula, as it was typed."""
        start, stop = self._span_with_backticks(node)
        return self.text[start:stop]

    def error(self, node: ast.expr, message: str) -> DataError:
        """An error that shows the formula, and points at a part of it."""
        return self._error_at(*self._span_with_backticks(node), message)

    def _error_at(self, start: int, stop: int, message: str) -> DataError:
        first = max(0, start - _SHOWN)
        last = start + _SHOWN
        line = re.sub(r"\s", " ", self.text[first:last])
        pointer = " " * (start - first) + "^" * (min(stop, last) - start)
        return DataError(f"{message}\n    {line}\n    {pointer}")


def _too_deep() -> DataError:
    return DataError(
        f"The formula is nested too deeply: its depth may be at most {MOST_LEVELS} operations. "
        "Derive its parts one by one."
    )


def items_of(node: ast.expr) -> list[ast.expr]:
    """The items of a list after `in`; none if it is no list."""
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return node.elts
    return []


def literal_of(node: ast.expr) -> Any:
    """The number, truth value or label that a node spells out; None for any other node."""
    match node:
        case ast.Constant():
            return node.value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
    return None


@lru_cache
def parsed(text: str) -> Syntax:
    """The syntax of a formula, kept because a model computes it for row after row."""
    return Syntax(text)
