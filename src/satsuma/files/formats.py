"""The table of file formats, and the way from a name or a frame to its reader and writer."""

import gzip
from collections.abc import Callable
from functools import partial
from io import BufferedIOBase
from os import PathLike
from pathlib import Path
from typing import Any

from satsuma.atomic import replacing
from satsuma.errors import DataError, check_choice, did_you_mean, listing
from satsuma.files.arff import read_arff
from satsuma.files.assembly import assemble
from satsuma.files.delimited import read_delimited
from satsuma.files.excel import read_excel
from satsuma.files.frames import read_frame
from satsuma.files.groups import GroupGuess, with_guessed_groups
from satsuma.files.options import Options
from satsuma.files.parquet import read_parquet, write_parquet
from satsuma.files.source import Column, Source
from satsuma.files.text import split_name
from satsuma.files.writing import check_readable, write_csv, write_tab
from satsuma.limits import check_limit

#: By extension. A file with any other is read as a text table.
_READERS = {".arff": read_arff, ".parquet": read_parquet, ".xlsx": read_excel, ".xlsm": read_excel}
_UNREAD = (".xls", ".ods", ".zip", ".json", ".jsonl", ".xml", ".html")
_WRITERS: dict[str, Callable[[list[Column], BufferedIOBase], None]] = {
    ".tab": write_tab,
    ".csv": partial(write_csv, delimiter=","),
    ".tsv": partial(write_csv, delimiter="\t"),
    ".parquet": write_parquet,
}
# The gzip command's default. Python's, 9, is much slower and hardly smaller.
_COMPRESSION_LEVEL = 6


def bundled() -> dict[str, Path]:
    """The data sets that come with Satsuma: inside the installed package, or in its checkout."""
    package = Path(__file__).parents[1]
    folder = package / "datasets"
    if not folder.is_dir():
        folder = package.parents[1] / "datasets"
    return {path.stem: path for path in sorted(folder.glob("*.tab"))}


def _find(name: str | PathLike[str]) -> Path:
    """The user's own file of this name, or else the bundled data set."""
    path = Path(name).expanduser()
    for candidate in (path, Path(f"{path}.tab")):
        if candidate.exists() and not candidate.is_dir():
            return candidate
    data_sets = bundled()
    bare_name = str(name).removesuffix(".tab")
    if bare_name in data_sets:
        return data_sets[bare_name]
    neighbours = [other.name for other in path.parent.glob("*") if other.is_file()]
    hint = did_you_mean(path.name, [*neighbours, *data_sets])
    raise FileNotFoundError(
        f"There is no file or data set {str(name)!r}.{hint} The data sets are {listing(data_sets)}."
    )


def read_columns(
    origin: object, given: dict[str, Any]
) -> tuple[list[Column], str, GroupGuess | None]:
    """The columns of a data set, a file or a frame; its name; and what its recurring ids gave."""
    options = Options.of(given)
    if isinstance(origin, str | PathLike):
        path = _find(origin)
        name = split_name(path).stem
        source = _reader_for(path, options)(path, options)
    else:
        name = ""
        source = read_frame(origin, options)
    columns, guess = with_guessed_groups(assemble(source, options), source, options)
    return columns, name, guess


def _reader_for(path: Path, options: Options) -> Callable[[Path, Options], Source]:
    extension = split_name(path).extension
    if extension in _UNREAD:
        raise DataError(
            f"{path.name} is not a format that Satsuma reads. "
            "Save it as .csv, .tsv, .tab, .xlsx, .arff or .parquet."
        )
    read = _READERS.get(extension, read_delimited)
    if options.sheet is not None and read is not read_excel:
        raise DataError(f"{path.name} has no sheets. Leave out sheet={options.sheet!r}.")
    return read


def write_columns(columns: list[Column], path: str | PathLike[str]) -> None:
    """Write in the format that the extension names."""
    name = split_name(Path(path))
    extensions = list(_WRITERS)
    if name.is_packed:
        extensions.remove(".parquet")
    check_choice("table format", name.extension, extensions)
    check_readable(columns)
    write = _WRITERS[name.extension]
    with replacing(path) as file:
        if name.is_packed:
            with gzip.GzipFile("", "wb", _COMPRESSION_LEVEL, file) as unpacked:
                write(columns, unpacked)
                check_limit(str(path), "bytes when unpacked", unpacked.tell())
        else:
            write(columns, file)
