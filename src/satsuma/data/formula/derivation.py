"""A formula as the derivation of a variable, and how `Table.derive` makes one."""

import ast
from collections.abc import Sequence

import attrs
import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.data.conversion import Converter
from satsuma.data.domain import Domain
from satsuma.data.formula.evaluation import Evaluation, Undefined, require_label
from satsuma.data.formula.operands import TRUTH_LABELS, Values
from satsuma.data.formula.syntax import Syntax, literal_of, parsed
from satsuma.data.rows import Rows
from satsuma.data.scope import is_inner
from satsuma.data.texts import Texts
from satsuma.data.variable import (
    NEW_LABEL,
    Computed,
    Continuous,
    Derivation,
    Discrete,
    StoredDerivation,
    Variable,
)
from satsuma.display import counted
from satsuma.errors import DataError, NotFound
from satsuma.labels import has_lost_its_zeros, label_key, label_of
from satsuma.tags import register

#: By function, the condition on its argument under which it is defined.
_DEFINED_IF = {"log": "> 0", "log1p": "> -1", "sqrt": ">= 0"}


@register("formula")
@attrs.frozen
class Formula(StoredDerivation):
    """The text of a formula, with what it meant in the training table. Making one checks it."""

    text: str = attrs.field(validator=attrs.validators.instance_of(str))
    #: The columns that it names.
    columns: tuple[Variable, ...]
    #: For each of those, whether its dates have the day first; None if that is not known.
    day_first: tuple[bool | None, ...]
    #: The variables by which it reads the columns: one may be read as labels, and also as text.
    sources: tuple[Variable, ...] = attrs.field(init=False, eq=False, repr=False)

    @sources.default
    def _read_on_no_rows(self) -> tuple[Variable, ...]:
        syntax = parsed(self.text)
        columns = _named(syntax, Domain([], None, self.columns))
        sources = []

        def read(variable: Variable) -> Array:
            sources.append(variable)
            return np.empty(0, variable._storage)

        if Evaluation(syntax, columns, {}, read, size=0).result.kind == "text":
            raise syntax.error(
                syntax.tree,
                "Text cannot be a feature. Use length, contains or a comparison, a function of "
                "dates, or the step Words.",
            )
        return tuple(dict.fromkeys(sources))

    def _stands_in_for(self, needed: Derivation | None) -> bool:
        """A formula learns nothing, so it means the same in a table that lists other labels."""
        if not (isinstance(needed, Formula) and needed.text == self.text):
            return False
        orders = zip(self.day_first, needed.day_first)
        if any({own, other} == {True, False} for own, other in orders):
            return False
        return all(map(_is_computed_alike, self.columns, needed.columns))

    def evaluate(self, stored: Sequence[Array]) -> Evaluation:
        """The formula on the stored columns of its sources."""
        columns = {column.name: column for column in self.columns}
        day_first = dict(zip(columns, self.day_first))
        read = dict(zip(self.sources, map(read_only, stored))).__getitem__
        return Evaluation(parsed(self.text), columns, day_first, read, len(stored[0]))

    def compute_stored(self, *stored: Array) -> Computed:
        evaluation = self.evaluate(stored)
        faults = [fault.rows for fault in evaluation.undefined]
        undefined = np.count_nonzero(np.any(faults, axis=0))
        return Computed(_stored(evaluation.result)[None], int(undefined))


def _is_computed_alike(column: Variable, needed: Variable) -> bool:
    if column.derivation is None or needed.derivation is None:
        return column.derivation is needed.derivation
    if isinstance(column.derivation, Formula):
        return column.derivation._stands_in_for(needed.derivation)
    return column == needed


def _named(syntax: Syntax, domain: Domain) -> dict[str, Variable]:
    """The columns that a formula names."""
    if not syntax.columns:
        raise syntax.error(
            syntax.tree,
            "The formula uses no column. Write a name without quotes, or in backticks.",
        )
    columns = {}
    for node in syntax.columns:
        name = syntax.name(node)
        try:
            columns[name] = domain[name]
        except NotFound as error:
            raise syntax.error(node, str(error)) from None
        if domain.comes_from_class(columns[name]):
            raise syntax.error(
                node,
                f"{name!r} is the class, or is computed from it, so a row to predict does not "
                "have it. Use other columns. If the table should have another class, or none "
                "yet, read it with target=.",
            )
    return columns


def _labels(result: Values) -> tuple[str, ...]:
    return TRUTH_LABELS if result.kind == "truth" else result.labels


def _stored(result: Values) -> Array:
    """The result as a column in stored form."""
    to_blank = result.unknown
    if result.kind == "number":
        numbers = np.require(result.cells, requirements="W")  # a stored column is copied
        if to_blank.any():  # most are NaN already, and looking is quicker than writing
            numbers[np.flatnonzero(to_blank & ~np.isnan(numbers))] = np.nan
        return numbers
    positions: Array = result.cells.astype(Discrete("result", _labels(result))._storage)
    positions[np.flatnonzero(to_blank | (positions == NEW_LABEL))] = Discrete.unknown
    return positions


def derived_column(
    name: str, text: str, day_first: bool | None, domain: Domain, rows: Rows
) -> tuple[Variable, Array]:
    """The variable and the stored column for `Table.derive`."""
    _check_arguments(name, text, day_first, domain)
    syntax = parsed(text)
    columns = tuple(_named(syntax, domain).values())
    formula = Formula(text, columns, (day_first,) * len(columns))
    evaluation = formula.evaluate(Converter(rows, domain).sources_for(formula))
    for column, node in evaluation.sought:
        _refuse_two_codes(syntax, column, node, rows)
        if not is_inner():  # a fold's training rows may well lack a rare label
            _require_text(syntax, column, node, rows)
    if evaluation.undefined:
        raise _undefined_error(name, syntax, evaluation.undefined[0])

    orders = {name: dates.day_first for name, dates in evaluation.dates.items()}
    formula = Formula(text, columns, tuple(orders.get(column.name) for column in columns))
    result = evaluation.result
    if result.kind == "number":
        return Continuous(name, derivation=formula), _stored(result)
    return Discrete(name, _labels(result), derivation=formula), _stored(result)


def _require_text(syntax: Syntax, column: Variable, label: ast.expr, rows: Rows) -> None:
    """Refuse a label that no row has, nor any row of the table that these were chosen from."""
    texts = Texts.of(column, rows.cells.column(column, slice(None)))
    one_spelling_each = {label_key(text): text for text in texts.distinct}
    require_label(syntax, column.name, tuple(one_spelling_each.values()), label)


def _refuse_two_codes(syntax: Syntax, column: Variable, label: ast.expr, rows: Rows) -> None:
    """A text 7 is taken for the code 007 that lost its zeros, so a column cannot have both."""
    code = label_of(literal_of(label))
    for text in Texts.of(column, rows.column(column)).distinct:
        if has_lost_its_zeros(text, code):
            raise syntax.error(
                label,
                f"{column.name!r} holds {text!r}, which may be {code!r} without its zeros. Spell "
                f"them alike, or keep them apart with types={{{column.name!r}: 'discrete'}}.",
            )


def _check_arguments(name: object, text: object, day_first: object, domain: Domain) -> None:
    if not (isinstance(name, str) and isinstance(text, str)):
        raise TypeError(
            "derive takes a name and a formula, both as text, as in derive('bmi', 'weight / "
            "height**2'). To add values that you have computed, use with_column."
        )
    if day_first not in (None, True, False):
        raise ValueError(f"day_first must be True, False or None, but it is {day_first!r:.60}.")
    roots = {root.name for column in domain._derived for root in column.roots()}
    if name in domain or name in roots:
        raise DataError(
            f"There is already a column {name!r}, here or in the raw rows. Give the formula a new "
            f"name. If the model should not also use the old column, follow with .drop({name!r})."
        )


def _as_operand(syntax: Syntax, node: ast.expr) -> str:
    """A part of a formula, in brackets if a comparison would bind more tightly."""
    if isinstance(node, ast.Name | ast.Call | ast.BinOp):
        return syntax.typed(node)
    return f"({syntax.typed(node)})"


def _undefined_error(name: str, syntax: Syntax, fault: Undefined) -> DataError:
    rows = np.flatnonzero(fault.rows)
    where = f"row {rows[0]}"
    if len(rows) > 1:
        where += f" and {counted(len(rows) - 1, 'other row')}"
    typed = syntax.typed(fault.node)
    condition = "..."
    alternative = ""
    match fault.node:
        case ast.BinOp(op=ast.Div() | ast.FloorDiv() | ast.Mod(), right=divisor):
            condition = f"{_as_operand(syntax, divisor)} != 0"
        case ast.Call(func=function, args=[argument]) if syntax.name(function) in _DEFINED_IF:
            condition = f"{_as_operand(syntax, argument)} {_DEFINED_IF[syntax.name(function)]}"
            if syntax.name(function) == "log":
                alternative = " For amounts that may be 0, there is log1p."
    return syntax.error(
        fault.node,
        f"{name!r} is undefined in {where}, where {typed} is no finite number. Say what such rows "
        f"get, a number or None for unknown: ({typed} if {condition} else None).{alternative}",
    )
