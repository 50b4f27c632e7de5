"""What the command prints and writes, given one comparison for each score."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import satsuma
from satsuma.atomic import check_writable, replacing
from satsuma.comparison import Comparison
from satsuma.data import Domain, String, Table
from satsuma.display import as_text
from satsuma.errors import check_choice

TABLE_FORMATS = (".csv", ".md", ".tex")
PLOT_FORMATS = (".png", ".pdf", ".svg")


def check_path(path: Path, what: str, formats: Sequence[str], sources: Sequence[str]) -> None:
    """Refuse a file that could not or must not be written, before the long work starts."""
    check_choice(f"{what} format", path.suffix.lower(), formats)
    path = check_writable(path)
    for source in (Path(source).expanduser() for source in sources):
        if path.exists() and source.exists() and path.samefile(source):
            raise ValueError(f"Writing {path} would replace the data. Give another name.")


def show(several: Sequence[Comparison], note: str) -> None:
    """Print a line for each learner on one table, or each score's comparison on several."""
    first = several[0]
    if len(first.tables) == 1:
        grids = [first.results[first.tables[0]]._grid(found.score for found in several)]
    else:
        grids = [grid for found in several for grid in found._grids()]
    text = "\n\n".join(as_text(grid, whole=True) for grid in grids) + f"\n{note}".rstrip()
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))


def write_table(several: Sequence[Comparison], path: Path) -> None:
    """The table for a paper, or all scores as CSV."""
    if path.suffix.lower() == ".csv":
        _long_table(several).save(path)
        return
    papers = several if several[0].tables[1:] else [Comparison._beside(*several)]
    texts = [x.to_latex() if path.suffix.lower() == ".tex" else x.to_markdown() for x in papers]
    with replacing(path) as file:
        file.write(("\n\n".join(texts) + "\n").encode())


def _long_table(several: Sequence[Comparison]) -> Table:
    """A row for each table, learner and score. It is all text, since a score may be infinite."""
    rows = []
    for found in several:
        for (row, column), mean in np.ndenumerate(found.scores):
            table, deviation = found.tables[row], found.deviations[row, column]
            numbers = [None if np.isnan(x) else str(x) for x in (mean, deviation)]
            label = found.score.label(found.results[table])
            rows.append([table, found.learners[column], label, *numbers])
    columns = map(String, ("table", "learner", "score", "mean", "deviation"))
    return Table(Domain([], None, columns), rows)


def write_plot(found: Comparison, path: Path) -> None:
    """The scores on one table, or the ranks on several."""
    plot = satsuma.plot_scores if len(found.tables) == 1 else satsuma.plot_critical_difference
    ax = plot(found)
    with replacing(path) as file:
        ax.figure.savefig(file, format=path.suffix[1:].lower(), dpi=150)  # type: ignore[union-attr]
