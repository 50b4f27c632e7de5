"""The columns of a table that an estimator gets: the features, and any metas that it names."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.bridge.form import Form, picks_columns, takes_labels
from satsuma.bridge.frame import Frame, booster_spelling
from satsuma.bridge.labels import native_values
from satsuma.bridge.matrix import Matrix
from satsuma.bridge.naming import Mention, mentions_for_vectorizers, mentions_in, mentions_text
from satsuma.bridge.parts import Estimator
from satsuma.data import Continuous, Derivation, Discrete, Domain, String, Table, Variable


@attrs.frozen
class _Requires(Derivation):
    """Derives a feature that is never read. It makes rows that lack its source an error."""

    source: String

    def compute(self, texts: Array) -> Array:
        return np.zeros(len(texts))


class Columns:
    """Learns from a training table how to make an estimator's frame or matrix of any other.

    `later` are the estimators that a transformer's result goes to, as in a pipeline.
    """

    def __init__(self, estimator: Estimator, data: Table, later: Sequence[Estimator]) -> None:
        given = data.domain.features + _named_metas(estimator, data.domain)
        for_vectorizers = mentions_for_vectorizers(estimator)
        #: The names of the columns that some part takes apart into words.
        self._documents = {x.name for x in given if mentions_text(for_vectorizers, x.name)}
        #: The columns that are read as numbers or as labels, and those that are read as text.
        self.features: list[Variable] = []
        self.texts: list[String] = []
        for column in given:
            if isinstance(column, String):
                self.texts.append(column)
            elif column.name in self._documents and _holds_words(column):
                self.texts.append(String(column.name))  # so that a new text is no new label
            else:
                self.features.append(column)
        self._features_alone = Domain(self.features, None)
        #: Whether the estimator is told what a new label is. To others, it is an unknown one.
        self.takes_new_labels = picks_columns(estimator) and not takes_labels(estimator)

        table = Table(self._features_alone, data)
        form = Form.of(estimator, self.features, later)
        self._build: Frame | Matrix
        if form.is_frame:
            self._build = Frame(estimator, table, form, self.texts, [x.name for x in given])
        else:
            self._build = Matrix(table, form)
        self.names = self._build.names

    def domain_of_model(self, training: Domain) -> Domain:
        """The domain that brings these columns to a model. A text can only be a meta there."""
        if not self.texts and self.features == training.features:
            return training
        required = [Continuous(f"(text of {x.name})", derivation=_Requires(x)) for x in self.texts]
        given = {column.name for column in [*self.features, *self.texts]}
        other_metas = [meta for meta in training.metas if meta.name not in given]
        return Domain(self.features + required, training.class_var, self.texts + other_metas)

    def of_table(self, data: Table) -> Any:
        """The frame or matrix for a table's rows."""
        features = Table(self._features_alone, data)
        with_new_labels = list(features.unlisted) if self.takes_new_labels else []
        as_texts = self.texts + list(map(String, with_new_labels))
        table = Table(Domain([], None, as_texts), data)
        texts = {column.name: table.stored(column) for column in as_texts}
        return self.of_arrays(features.X_with_unlisted(), texts)

    def of_arrays(self, X: Array, texts: Mapping[str, Array]) -> Any:
        """The same from `X`, which has -1 for a new label, and from texts by their column's name.

        There are texts for each of `self.texts`. The new labels may be given as texts too.
        """
        # A reader takes an empty text for an unknown one, which a vectorizer would refuse.
        documents = {x.name: texts[x.name] for x in self.texts if x.name in self._documents}
        filled = {name: np.where(x.astype(bool), x, "") for name, x in documents.items()}
        return self._build(X, {**texts, **filled})


def _named_metas(estimator: Estimator, domain: Domain) -> list[Variable]:
    if not (domain.metas and picks_columns(estimator)):
        return []
    mentions = mentions_in(estimator)
    named = []
    for meta in domain.metas:
        # A frozen LightGBM has its own spelling of the names.
        is_quoted = {Mention(meta.name), Mention(booster_spelling(meta.name))} & mentions
        if is_quoted or (isinstance(meta, String) and mentions_text(mentions, meta.name)):
            named.append(meta)
    return named


def _holds_words(column: Variable) -> bool:
    """Whether a column has labels, as they were read, that are no numbers or truth values."""
    if not isinstance(column, Discrete) or column.derivation is not None:
        return False
    return bool(native_values(column.values).dtype == object)
