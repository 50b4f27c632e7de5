"""The results of a learning curve."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.display import Grid, Printable
from satsuma.evaluation.results import Results
from satsuma.evaluation.scoring import usual_scores


@attrs.frozen(eq=False, repr=False)
class LearningCurve(Printable):
    """A sequence of `Results`, one for each of the `proportions` of the training rows."""

    proportions: list[float]
    results: list[Results]

    def __getitem__(self, at: int) -> Results:
        return self.results[at]

    def __len__(self) -> int:
        return len(self.results)

    @property
    def sizes(self) -> list[float]:
        """The mean number of training rows at each step."""
        return [float(np.mean([p.training_rows for p in r.parts[0]])) for r in self.results]

    def _grids(self) -> list[Grid]:
        first = self.results[0]
        score, notes = usual_scores(first.class_var)[0], dict.fromkeys(first.notes())
        rows = [
            [f"{size:,.0f}", *(score.shown(step, at, notes) for at in range(len(step.names)))]
            for size, step in zip(self.sizes, self.results)
        ]
        title = f"{first.table_name or 'Table'}: {score.name} in {first.method}"
        return [Grid(title, ["training rows", *first.names], rows, list(notes))]
