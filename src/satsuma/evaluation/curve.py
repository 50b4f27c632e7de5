"""A learning curve: the same folds, with ever more of each training table."""

from functools import cached_property

import attrs
import numpy as np

from satsuma.display import Grid, Printable
from satsuma.evaluation.results import Results
from satsuma.evaluation.scoring import default_score


@attrs.define(slots=False, eq=False, repr=False)
class LearningCurve(Printable):
    """A sequence of `Results`, one for each of the `proportions` of the training rows."""

    proportions: list[float]
    results: list[Results]
    #: For each proportion, the results on the training rows themselves, if they were asked for.
    training: list[Results]

    def __getitem__(self, at: int) -> Results:
        return self.results[at]

    def __len__(self) -> int:
        return len(self.results)

    @cached_property
    def sizes(self) -> list[float]:
        """The mean number of training rows at each step."""
        return [step._splits.training_rows() for step in self.results]

    def _grids(self) -> list[Grid]:
        largest = self.results[int(np.argmax(self.proportions))]
        score, learners = default_score(largest.class_var), range(len(largest.names))
        notes = dict.fromkeys(largest._guesses() + largest._notes([score]))
        header, series = ["training rows", *largest.names], [self.results]
        if self.training:
            header += [f"{name} (training)" for name in largest.names]
            series.append(self.training)
        rows = [
            [round(size), *(score._cell(step, at, notes) for step in steps for at in learners)]
            for size, *steps in zip(self.sizes, *series)
        ]
        title = f"{largest.table_name or 'Table'}: {score.label(largest)} in {largest.method}"
        return [Grid(title, header, rows, list(notes))]
