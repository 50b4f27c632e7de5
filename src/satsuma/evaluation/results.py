"""What an evaluation found, and how it prints."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Unseen
from satsuma.display import Figure, Grid, Printable, counted
from satsuma.errors import UndefinedScore, check_level, listing
from satsuma.evaluation.scores.answers import Answers
from satsuma.evaluation.scores.base import Score, ScoreLike
from satsuma.evaluation.scores.ranking import against_the_rest, weights_by_rank
from satsuma.evaluation.scoring import default_score, usual_scores
from satsuma.evaluation.splitting.splits import Splits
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
    def _collected(cls, splits: Splits, name: str, given: Sequence[Mapping[str, Array]]) -> Results:
        """One learner's results, from the arrays of each prediction, which include its values."""
        class_var = splits.table.domain.require_class()
        answers = [Prediction.checked(class_var, len(x["values"]), Prediction(**x)) for x in given]
        return cls(splits, [name], [answers], [0.0], [0.0])

    def _only(self, at: int) -> Results:
        """The results of one learner."""
        seconds = [self.training_seconds[at]], [self.prediction_seconds[at]]
        return Results(self._splits, [self.names[at]], [self._predictions[at]], *seconds)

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
        plain, tables = self._grid(chosen), []
        notes = dict.fromkeys(plain.notes)
        for column, score in enumerate(chosen, 1):
            rows = [[row[0], row[column]] for row in plain.rows]
            for at, row in enumerate(rows):
                try:
                    if not isinstance(row[1], Figure):  # which stands for an undefined score
                        row += score._interval_of(self, at, level)
                except UndefinedScore as error:
                    notes[f"An interval is undefined: {error}"] = None
            header = ["learner", plain.header[column], "low", "high"][: max(map(len, rows))]
            blanks = [Figure(np.nan, "")] * 2
            tables.append(Grid("", header, [(row + blanks)[: len(header)] for row in rows]))
        title = plain.title
        if any(table.header[2:] for table in tables):
            title += f"; {100 * level:g}% bootstrap intervals"
        return Summary(title, tables, list(notes))

    def _unseen(self) -> Unseen:
        """Labels and numbers that training never saw: the most for any learner and repeat."""
        most, folds = self._splits.unseen, self._splits.folds
        for each in self._predictions:
            for first in range(0, len(each), folds):
                far = (x._unseen for x in each[first : first + folds] if x._unseen)
                most = most | sum(far, Unseen())
        return most

    def _notes(self, scores: Iterable[Score] = ()) -> list[str]:
        """What a reader of these scores should know about the rows."""
        table, data, notes = self._splits.table, self._splits.data, []
        unknown = int(np.isnan(table.y).sum())
        weightless = len(table) - len(data) - unknown
        for count, cause in ((unknown, "an unknown class"), (weightless, "zero weight")):
            if count:
                notes.append(f"Left out {counted(count, 'row')} with {cause}.")
        if isinstance(class_var := self.class_var, Discrete):
            untested = np.setdiff1d(data.stored(class_var), self.actual)
            if len(untested):
                notes.append(f"No tested row is {listing(class_var.labels(untested).tolist())}.")
        if unseen := self._unseen():
            notes.append(_briefly(unseen))
        return notes + [note for score in scores for note in score._notes(self)]

    def _guesses(self) -> list[str]:
        """A note on the columns that the reader set aside, if there are any."""
        names = [meta.name for meta in self._splits.table.domain.metas if meta._reason]
        return [f"Set aside by a guess, and not learned from: {listing(names)}."] if names else []

    def _grid(self, scores: Iterable[Score]) -> Grid:
        """Learners by these scores."""
        scores, splits = list(scores), self._splits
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


@attrs.frozen(repr=False)
class Summary(Printable):
    """Scores with their intervals: below each other on a screen, and side by side in exports."""

    _title: str
    _tables: list[Grid]
    _notes: list[str]

    def _grids(self) -> list[Grid]:
        grids = [attrs.evolve(self._tables[0], title=self._title), *self._tables[1:]]
        return [*grids[:-1], attrs.evolve(grids[-1], notes=self._notes)]

    def _exported(self) -> list[Grid]:
        header, rows = ["learner"], [[row[0]] for row in self._tables[0].rows]
        for table in self._tables:
            _, label, *ends = table.header
            header += [label, *(f"{label} {end}" for end in ends)]
            rows = [[*row, *more[1:]] for row, more in zip(rows, table.rows)]
        return [Grid(self._title, header, rows, self._notes)]
