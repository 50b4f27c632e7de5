"""What an evaluation found, and how it prints."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.display import Grid, Printable, counted
from satsuma.errors import check_level
from satsuma.evaluation.notes import notes_on_guesses, notes_on_rows
from satsuma.evaluation.scores.answers import Answers
from satsuma.evaluation.scores.base import Score, ScoreLike
from satsuma.evaluation.scores.ranking import against_the_rest, weights_by_rank
from satsuma.evaluation.scoring import default_score, usual_scores
from satsuma.evaluation.splitting.splits import Splits
from satsuma.evaluation.summary import Summary, summarize
from satsuma.protocol import Classifier, Prediction


@attrs.define(slots=False, eq=False, repr=False)
class Results(Answers, Printable):
    """Every learner's predictions for the tested rows, in table order, repeat after repeat."""

    #: For each learner, the seconds that all folds took.
    training_seconds: list[float]
    prediction_seconds: list[float]
    _classifiers: list[list[Classifier]] = attrs.Factory(list)
    #: The metas that some model read, as through `Words`.
    _metas_used: frozenset[str] = frozenset()

    @classmethod
    def _collected(cls, splits: Splits, name: str, given: Sequence[Mapping[str, Array]]) -> Results:
        """One learner's results, from the arrays of each prediction, which include its values."""
        class_var = splits.table.domain.require_class()
        answers = [Prediction.checked(class_var, len(x["values"]), Prediction(**x)) for x in given]
        return cls(splits, [name], [answers], [0.0], [0.0])

    def _only(self, at: int) -> Results:
        """The results of one learner."""
        return Results(
            self._splits,
            [self.names[at]],
            [self._predictions[at]],
            [self.training_seconds[at]],
            [self.prediction_seconds[at]],
            metas_used=self._metas_used,
        )

    @property
    def method(self) -> str:
        """How the rows were split, in words."""
        return self._splits.method

    @property
    def table_name(self) -> str:
        """The name of the tested table, if it has one."""
        return self._splits.table.name

    @property
    def rows(self) -> Array:
        """Each tested row's number in the table."""
        return self._splits.pooled.rows

    @property
    def folds(self) -> Array:
        """Each tested row's fold: its number, which goes on counting in repeats, or its label."""
        return np.asarray(self._splits.pooled.fold)

    @property
    def actual(self) -> Array:
        """Class indices, or numbers in regression."""
        return self._splits.pooled.actual

    @property
    def weights(self) -> Array:
        """Each tested row's weight."""
        return self._pooled[0].weights

    @property
    def predicted(self) -> list[Array]:
        """For each learner, class indices, or numbers in regression."""
        return [tested.predicted for tested in self._pooled]

    @property
    def probabilities(self) -> list[Array]:
        """For each learner, rows by classes. A model without any gives 1 to its value."""
        if self._pooled[0].prediction.probabilities is None:
            raise ValueError("Regression has no probabilities. Use `predicted`.")
        return [tested.prediction.probabilities for tested in self._pooled]

    @property
    def classifiers(self) -> list[list[Classifier]]:
        """For each learner, each fold's model."""
        if not any(self._classifiers):
            raise ValueError("The models were not kept. Pass store_classifiers=True.")
        return self._classifiers

    def _by_rank(self, learner: int, at: int, pooled: bool) -> list[tuple[Array, Array, float]]:
        """A curve for each fold that holds class `at` and another.

        It has the running weight of that class from the top rank down, the same of the other
        classes, and the fold's own weight.
        """
        parts = [self._pooled[learner]] if pooled else self._parts[learner]
        curves = []
        for part, weight in zip(parts, self._splits.fold_weights):
            odds = against_the_rest(part.prediction)[:, at]
            positives, negatives = weights_by_rank(odds, part.actual == at, part.explicit_weights)
            if positives.any() and negatives.any():
                curves.append((positives[::-1].cumsum(), negatives[::-1].cumsum(), weight))
        return curves

    def summary(self, *scores: ScoreLike, level: float = 0.95) -> Summary:
        """These scores of all learners, or the usual ones, with intervals. It prints and exports.

        >>> from satsuma import F1, NaiveLearner, Table, cross_validation
        >>> cross_validation([NaiveLearner()], Table("titanic")).summary(F1)
        titanic: 10-fold cross-validation, 2,201 rows; 95% bootstrap intervals
        learner  F1 (yes)    low   high
        naive       0.591  0.544  0.638
        """
        check_level(level)
        chosen = [default_score(self.class_var, x) for x in scores] or usual_scores(self.class_var)
        return summarize(self, chosen, self._grid(chosen), level)

    def _notes(self, scores: Iterable[Score] = ()) -> list[str]:
        """What a reader of these scores should know about the rows."""
        notes = notes_on_rows(self._splits, self._predictions)
        for score in scores:
            notes += score._notes(self)
        return notes

    def _guesses(self) -> list[str]:
        """Notes on what the reader guessed about the table."""
        return notes_on_guesses(self._splits, self._metas_used)

    def _grid(self, scores: Iterable[Score]) -> Grid:
        """Learners by these scores."""
        scores = list(scores)
        splits = self._splits
        notes = dict.fromkeys(self._guesses() + self._notes(scores))
        rows = [
            [name, *(score._cell(self, at, notes) for score in scores)]
            for at, name in enumerate(self.names)
        ]
        tested = len(self.rows) // splits.repeats
        noun = "row" if splits.data.explicit_weights is None else "weighted row"
        title = f"{self.table_name or 'Table'}: {self.method}, {counted(tested, noun)}"
        return Grid(title, ["learner", *(x.label(self) for x in scores)], rows, list(notes))

    def _grids(self) -> list[Grid]:
        return [self._grid(usual_scores(self.class_var))]
