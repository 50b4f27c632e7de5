"""What an evaluation found, and how it prints."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Unseen
from satsuma.display import Grid, Printable, counted
from satsuma.evaluation.answers import Answers
from satsuma.evaluation.auc import against_the_rest, weights_by_rank
from satsuma.evaluation.score_protocol import Score
from satsuma.evaluation.scoring import default_score, usual_scores
from satsuma.evaluation.splits import Splits
from satsuma.protocol import Classifier, Prediction, in_words

# A screen cuts off notes that are much longer.
_LONGEST_NOTE = 240


def _briefly(unseen: Unseen) -> str:
    """The unseen labels; or, if they are too many for a note, the commonest and a count."""
    if len(whole := in_words(unseen)) <= _LONGEST_NOTE:
        return whole
    commonest = in_words(Unseen(dict(unseen.most_common(1)))).removesuffix(".")
    columns = counted(len({column for column, _ in unseen}), "column")
    return f"{commonest} is the commonest of {len(unseen):,} in {columns}."


@attrs.define(slots=False, eq=False, repr=False)
class Results(Answers, Printable):
    """Every learner's predictions for the tested rows, in table order, repeat after repeat."""

    #: For each learner, the seconds that all folds took.
    training_seconds: list[float]
    prediction_seconds: list[float]
    _classifiers: list[list[Classifier]] = attrs.Factory(list)

    @classmethod
    def _of(
        cls,
        splits: Splits,
        name: str,
        given: Sequence[Mapping[str, Array]],
        training_seconds: float = 0.0,
        prediction_seconds: float = 0.0,
    ) -> Results:
        """One learner's results, from the `given()` arrays of each of its `predictions`."""
        truths = [splits.pooled] if len(given) == 1 and splits.is_by_row else splits.truths
        class_var = splits.table.domain.require_class()
        predictions = [
            Prediction.checked(class_var, len(truth.rows), Prediction(**arrays))
            for truth, arrays in zip(truths, given, strict=True)
        ]
        return cls(splits, [name], [predictions], [training_seconds], [prediction_seconds])

    @classmethod
    def _joined(cls, several: Sequence[Results]) -> Results:
        """The results of several learners on the same splits, as one."""
        return cls(
            several[0]._splits,
            [name for each in several for name in each.names],
            [predictions for each in several for predictions in each._predictions],
            [seconds for each in several for seconds in each.training_seconds],
            [seconds for each in several for seconds in each.prediction_seconds],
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
        """For the folds that hold class `at` and another: their weights from the top rank down,
        summed up for that class and for the rest, and the fold's own weight."""
        parts, curves = [self._pooled[learner]] if pooled else self._parts[learner], []
        for part, weight in zip(parts, self._splits.fold_weights):
            odds = against_the_rest(part.prediction)[:, at]
            ups, downs = weights_by_rank(odds, part.actual == at, part.explicit_weights)
            if ups.any() and downs.any():
                curves.append((ups[::-1].cumsum(), downs[::-1].cumsum(), weight))
        return curves

    def _notes(self, scores: Iterable[Score] = ()) -> list[str]:
        """What a reader of these scores should know about the rows."""
        table, notes = self._splits.table, []
        unknown = int(np.isnan(table.y).sum())
        weightless = len(table) - len(self._splits.data) - unknown
        for count, cause in ((unknown, "an unknown class"), (weightless, "zero weight")):
            if count:
                notes.append(f"Left out {counted(count, 'row')} with {cause}.")
        if self._splits.unseen:
            notes.append(_briefly(self._splits.unseen))
        return notes + [note for score in scores for note in score._notes(self)]

    def _grid(self, scores: Iterable[Score]) -> Grid:
        """Learners by these scores."""
        scores, splits = list(scores), self._splits
        notes = dict.fromkeys(self._notes(scores))
        rows = [
            [name, *(score._cell(self, at, notes) for score in scores)]
            for at, name in enumerate(self.names)
        ]
        tested = sum(len(part.rows) for part in self._parts[0]) // splits.repeats
        noun = "row" if splits.data._explicit_weights is None else "weighted row"
        title = f"{self.table_name or 'Table'}: {self.method}, {counted(tested, noun)}"
        return Grid(title, ["learner", *(x.label(self) for x in scores)], rows, list(notes))

    def _grids(self) -> list[Grid]:
        return [self._grid(usual_scores(self.class_var))]


@attrs.define(slots=False, eq=False, repr=False)
class LearningCurve(Printable):
    """A sequence of `Results`, one for each of the `proportions` of the training rows."""

    proportions: list[float]
    results: list[Results]

    def __getitem__(self, at: int) -> Results:
        return self.results[at]

    def __len__(self) -> int:
        return len(self.results)

    @cached_property
    def sizes(self) -> list[float]:
        """The mean number of training rows at each step."""
        steps = (step._splits for step in self.results)
        return [sum(len(x.tables(at)[0]) for at in range(len(x))) / len(x) for x in steps]

    def _grids(self) -> list[Grid]:
        largest = self.results[int(np.argmax(self.proportions))]
        score = default_score(largest.class_var)
        notes = dict.fromkeys(largest._notes([score]))
        rows = [
            [round(size), *(score._cell(step, at, notes) for at in range(len(step.names)))]
            for size, step in zip(self.sizes, self.results)
        ]
        title = f"{largest.table_name or 'Table'}: {score.label(largest)} in {largest.method}"
        return [Grid(title, ["training rows", *largest.names], rows, list(notes))]
