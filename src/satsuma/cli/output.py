"""How the command prints, and which files it may write."""

import sys
from collections.abc import Iterable
from pathlib import Path

import attrs

from satsuma.atomic import check_writable
from satsuma.cli.remedies import with_flags
from satsuma.display import Grid, as_text


def check_path(path: Path, inputs: Iterable[str]) -> None:
    """Refuse a file that could not or must not be written, before the long work starts."""
    path = check_writable(path)
    for name in inputs:
        # The reader finds a .tab file without its extension too.
        for source in (Path(name).expanduser(), Path(f"{name}.tab").expanduser()):
            if path.exists() and source.exists() and path.samefile(source):
                raise ValueError(
                    f"Writing {path} would replace the data or the model that was given. "
                    "Give another name."
                )


def show(grids: Iterable[Grid]) -> None:
    """Print every row of these grids, with the remedies in their notes as flags."""
    texts = []
    for grid in grids:
        notes = [with_flags(note) for note in grid.notes]
        texts.append(as_text(attrs.evolve(grid, notes=notes), whole=True))
    # A console may lack some characters, and that must not cost the scores.
    encoding = sys.stdout.encoding or "utf-8"
    print("\n\n".join(texts).encode(encoding, "replace").decode(encoding), flush=True)
