"""A learning curve: the same folds, with ever more of each training table."""

from functools import cached_property

import attrs
import numpy as np

from satsuma.display import Cell, Grid, Printable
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
        score = default_score(largest.class_var)
        notes = dict.fromkeys(largest._guesses() + largest._notes([score]))
        header = ["training rows", *largest.names]
        series = [self.results]
        if self.training:
            header += [f"{name} (training)" for name in largest.names]
            series.append(self.training)
        rows = []
        for step, size in enumerate(self.sizes):
            row: list[Cell] = [round(size)]
            for results in series:
                row += [score._cell(results[step], at, notes) for at in range(len(largest.names))]
            rows.append(row)
        title = f"{largest.table_name or 'Table'}: {score.label(largest)} in {largest.method}"
        return [Grid(title, header, rows, list(notes))]
