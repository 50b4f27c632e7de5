"""Excel workbooks."""

import posixpath
import re
import zipfile
from pathlib import Path
from xml.etree.ElementTree import fromstring

import numpy as np

from satsuma.errors import DataError, NotFound, check_choice, import_extra, listing
from satsuma.files import grid
from satsuma.files.header import HEAD_ROWS
from satsuma.files.options import Options
from satsuma.files.source import Source, as_text, text_array
from satsuma.labels import label_of
from satsuma.limits import check_limit

# A formula's end, and then no result. One that gives empty text is marked t="str".
_UNCOMPUTED = rb'<c (?![^>]*t="str")[^>]*><f\b[^>]*(/>|>[^<]*</f>)(<v ?/>|<v></v>|</c>)'


def _check_limits(name: str, archive: zipfile.ZipFile) -> None:
    check_limit(name, "bytes when unpacked", sum(x.file_size for x in archive.infolist()))
    for xml in (archive.read(part) for part in archive.namelist() if "worksheets/" in part):
        # A sheet is loaded as a full rectangle, so one far cell could take all memory.
        letters = set(re.findall(rb'c [^>]*?\br="([A-Z]{1,3})\d+"[^>]*(?<!/)>', xml))
        rows = set(re.findall(rb'c [^>]*?\br="[A-Z]{1,3}(\d+)"[^>]*(?<!/)>', xml))
        widths = (sum((c - 64) * 26**at for at, c in enumerate(x[::-1])) for x in letters)
        cells = max(widths, default=0) * max(map(int, rows), default=0)
        check_limit(name, "cells in a sheet or an ARFF file", cells)


def _xml_of(sheet: str, archive: zipfile.ZipFile) -> bytes:
    """A sheet's part of the archive. The workbook gives it an id, and its relations a path."""
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    about = next(x.attrib for x in sheets if x.get("name") == sheet)
    link = next(value for key, value in about.items() if key.endswith("}id"))
    relations = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(x.attrib["Target"] for x in relations if x.get("Id") == link)
    return archive.read(posixpath.join("/xl", target)[1:])


def _chosen(path: Path, sheet: str | int | None) -> tuple[str, list[list[object]]]:
    """The name and the rows of the sheet to read."""
    calamine = import_extra("python_calamine", "excel")
    with calamine.CalamineWorkbook.from_path(str(path)) as book:
        names = book.sheet_names
        if isinstance(sheet, int) and 0 <= sheet < len(names):
            names = [names[sheet]]
        elif sheet is not None:
            check_choice("sheet", str(sheet), names)
            names = [sheet]
        else:
            visible = calamine.SheetVisibleEnum.Visible
            names = [about.name for about in book.sheets_metadata if about.visible == visible]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    first = next((each for each in sheets if each.height), sheets[0])
    largest = max(sheets, key=lambda each: each.height * each.width)
    if largest.height * largest.width >= 3 * first.height * first.width > 0:
        raise DataError(
            f"{path.name}: the first sheet, {first.name!r}, looks like a cover for a much larger "
            f"one. Choose among {listing(names)}, as in sheet={largest.name!r}."
        )
    return first.name, first.to_python(skip_empty_area=False)


def _rows(path: Path, sheet: str | int | None) -> list[list[object]]:
    try:
        with zipfile.ZipFile(path) as archive:
            _check_limits(path.name, archive)
            name, rows = _chosen(path, sheet)
            is_uncomputed = re.search(_UNCOMPUTED, _xml_of(name, archive))
    except (DataError, NotFound, ImportError):
        raise
    except Exception as error:
        raise DataError(
            f"{path.name} is not a whole .xlsx workbook ({error}). Save it again."
        ) from None
    if is_uncomputed:
        raise DataError(
            f"{path.name}: the sheet {name!r} has formulas that were never computed. "
            "Open it in a spreadsheet program, and save it again."
        )
    return rows


def read_excel(path: Path, options: Options) -> Source:
    """The columns of the chosen sheet, or of the first that holds anything."""
    rows = _rows(path, options.sheet)
    head = [list(map(label_of, row)) for row in rows[: HEAD_ROWS + (options.header or 0)]]
    lines = list(range(1, len(head) + 1))
    source, start = grid.start_source(path.name, "row", head, lines, options, is_tab=False)
    columns = (as_text(column[start:], options.decimal) for column in zip(*rows))
    arrays = [text_array([cell or None for cell in column]) for column in columns]
    return grid.finish_source(source, arrays, np.arange(start, len(rows)) + 1)
