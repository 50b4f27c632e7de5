"""Small files that several of the readers' tests use."""

import pandas

CLEAN = (
    "town,dose,age,outcome\nGenève,1.5,31,yes\nMálaga,2.25,40,no\nGenève,0.125,,no\n"
    "København,3,62,yes\n"
)
SEMICOLONS = CLEAN.replace(",", ";")
TAB = (
    "size\tkind\tjunk\ty\tnote\nc\tvery\\ big small\td\td\tstring\n\t\ti\tclass \tmeta\n"
    "1\tsmall\t\t10\n?\tother\tx\t9\thi\n"
)


def written(**columns):
    return pandas.DataFrame(columns).to_csv(index=False)


def metas(data):
    return [meta.name for meta in data.domain.metas]


def column(read, *cells, **options):
    """The variable and the values that a file with these cells gives."""
    data = read("x,y\n" + "".join(f'"{cell}",a\n' for cell in cells), **options)
    return data.domain["x"], [None if x != x else x for x in data.column("x")]
