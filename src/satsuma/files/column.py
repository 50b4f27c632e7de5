"""What the readers give and the writers take."""

from __future__ import annotations

import attrs

from satsuma.arrays import Array


@attrs.frozen(eq=False)
class Column:
    """A column whose kind and role are settled."""

    name: str
    #: "discrete", "continuous" or "string"; for groups also "whole".
    kind: str
    #: "feature", "class", "meta", "weight" or "group".
    role: str
    #: Positions in `values`, with -1 for unknown; numbers, with NaN; or texts, with None.
    cells: Array
    values: tuple[str, ...] = ()
    #: Why the reader guessed that it is a meta.
    reason: str = ""
    #: For each cell that is unknown because it held one of `MAYBE_LABELS`, which one; or else -1.
    marks: Array | None = None
    #: In a short file, the texts that were guessed to be these numbers. They may be labels.
    written: Array | None = None
