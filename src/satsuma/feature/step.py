"""What a preprocessing step is: it learns derived variables from a table's rows."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import attrs

from satsuma.data import Domain, Table, Texts, Variable, as_text
from satsuma.errors import DataError, check_choice
from satsuma.protocol import Configured, name_of, require_table


def one_of(*choices: str) -> Any:
    """An attrs field for a word, with the first choice as its default."""

    def is_a_choice(_: object, field: attrs.Attribute[str], word: str) -> None:
        check_choice(field.name, word, choices)

    return attrs.field(default=choices[0], validator=is_a_choice)


class Preprocessor(Configured):
    """Called with a table, returns it with derived features. A subclass writes `_derive`.

    A model trained on the result computes those features from raw rows by itself, and so does
    `Table(result.domain, raw_rows)`. As with learners, `Impute(data)` means `Impute()(data)`.
    """

    #: True if the step judges how much data it has, so that only the ratios of weights matter.
    weighs_evidence: Any = False

    def __new__(cls, /, *arguments: Any, **settings: Any) -> Any:
        if arguments and isinstance(arguments[0], Table):
            constructor = inspect.getfullargspec(cls.__init__)
            required = len(constructor.args[1:]) - len(constructor.defaults or ())
            # A step that cannot do without a setting may be given a table as that setting.
            if required <= 0:
                return cls(*arguments[1:], **settings)(arguments[0])
        return super().__new__(cls)

    def __call__(self, data: Table) -> Table:
        require_table(data)
        return Table(self.domain_for(data), data)

    def domain_for(self, data: Table) -> Domain:
        """The domain of the result."""
        domain = data.domain
        with_weight = data if data.weights.all() else data[data.weights > 0]
        features = _named_apart(list(self._derive_all(with_weight)), domain)
        names = {feature.name for feature in features}
        metas = [meta for meta in domain.metas if meta.name not in names]
        return Domain(features, domain.class_var, metas)

    def _derive(self, feature: Variable, data: Table) -> Sequence[Variable]:
        """The variables that replace one feature. All rows of `data` have some weight."""
        raise NotImplementedError(f"{name_of(self)} needs a _derive(self, feature, data) method.")

    def _derive_all(self, data: Table) -> Sequence[Variable]:
        """All features of the result. Override it to read several columns at once."""
        return [new for feature in data.domain.features for new in self._derive(feature, data)]


def _named_apart(features: list[Variable], domain: Domain) -> list[Variable]:
    """The features, with a prime after the name of a new one where a column that stays has it."""
    taken = {column.name for column in domain.columns} - {old.name for old in domain.features}
    taken |= {feature.name for feature in features if feature in domain}
    named = []
    for feature in features:
        if feature not in domain:
            while feature.name in taken:
                feature = attrs.evolve(feature, name=f"{feature.name}'")
            taken.add(feature.name)
        named.append(feature)
    return named


def _as_name(column: str | Variable) -> str:
    if isinstance(column, Variable):
        return column.name
    if not isinstance(column, str):
        raise TypeError(
            f"A step takes a column by its name, not as this {type(column).__name__}. "
            "Build the step first, and then call it with the table."
        )
    return column


def _as_names(columns: str | Variable | Iterable[str | Variable] | None) -> list[str] | None:
    if columns is None:
        return None
    if isinstance(columns, str) or not isinstance(columns, Iterable):
        return [_as_name(columns)]
    return list(map(_as_name, columns))


@attrs.frozen(repr=False)
class OnColumns(Preprocessor):
    """A step that replaces the features named in `columns`, or else all that are of its kind."""

    columns: list[str] | None = attrs.field(
        default=None, converter=_as_names, kw_only=True, hash=False
    )

    #: The kind of feature that the step works on.
    _kind: ClassVar[type[Variable]] = Variable

    def _chosen(self, domain: Domain) -> list[Variable]:
        if self.columns is None:
            return [feature for feature in domain.features if isinstance(feature, self._kind)]
        chosen = [domain[name] for name in self.columns]
        features = set(domain.features)
        for column in chosen:
            if column not in features:
                raise DataError(
                    f"{name_of(self)} works on features, but {column.name!r} is the class or a "
                    "meta. Leave it out of columns=, or make it a feature with data.select(...)."
                )
            if not isinstance(column, self._kind):
                kind = self._kind.__name__.lower()
                raise DataError(
                    f"{name_of(self)} works on {kind} features, but {column.name!r} is "
                    f"{type(column).__name__.lower()}. Leave it out of columns=, or read the "
                    f"table with types={{{column.name!r}: {kind!r}}}."
                )
        return chosen

    def _derive_all(self, data: Table) -> list[Variable]:
        chosen = set(self._chosen(data.domain))
        features: list[Variable] = []
        for feature in data.domain.features:
            features += self._derive(feature, data) if feature in chosen else [feature]
        return features


@attrs.frozen(repr=False)
class FromOneColumn(Preprocessor):
    """A step that adds features from the texts in one column, which stays as a meta."""

    column: str = attrs.field(converter=_as_name)

    def domain_for(self, data: Table) -> Domain:
        if data.domain.comes_from_class(data.domain[self.column]):
            raise DataError(
                f"{self!r} would give the class away: {self.column!r} is the class, or is computed "
                "from it. Choose another column, or read the table with another target=."
            )
        return super().domain_for(data.set_aside(self.column, "features"))

    def _derive_all(self, data: Table) -> list[Variable]:
        source = as_text(data.domain[self.column])
        stored = Table(Domain([], None, [source]), data).stored(source)
        added = self._features_from(source, Texts.of(source, stored), data)
        return data.domain.features + [new for new in added if new not in data.domain]

    def _features_from(self, source: Variable, texts: Texts, data: Table) -> list[Variable]:
        """The variables to add. `texts` are those of `source` in the rows of `data`."""
        raise NotImplementedError
