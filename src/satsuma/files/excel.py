"""Excel workbooks. calamine reads the cells; what it does not show is looked up in the XML."""

import posixpath
import re
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import numpy as np

from satsuma.errors import DataError, NotFound, check_choice, import_extra, listing
from satsuma.files import grid
from satsuma.files.header import HEAD_ROWS
from satsuma.files.numbers import has_decimal_commas
from satsuma.files.options import Options
from satsuma.files.source import Source, as_text, text_array
from satsuma.labels import label_of
from satsuma.limits import check_limit

# A first sheet is taken for a cover if another has this many times its cells.
_MUCH_LARGER = 3
# A formula's end, and then no result. One that gives empty text is marked t="str".
_UNCOMPUTED = rb'<c (?![^>]*t="str")[^>]*><f\b[^>]*(/>|>[^<]*</f>)(<v ?/>|<v></v>|</c>)'
# A cell with a formula: the letters of its column, and its saved result.
_FORMULA_AND_RESULT = rb'<c [^>]*?\br="([A-Z]+)\d+"[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)<v>([^<]*)</v>'
_FULL_CALCULATION = rb'fullCalcOnLoad="(1|true)"'
# The letters, and the digits, in the address of a cell that holds something.
_COLUMN_OF_CELL = rb'c [^>]*?\br="([A-Z]{1,3})\d+"[^>]*(?<!/)>'
_ROW_OF_CELL = rb'c [^>]*?\br="[A-Z]{1,3}(\d+)"[^>]*(?<!/)>'


def read_excel(path: Path, options: Options) -> Source:
    """The columns of the chosen sheet, or of the first that holds anything."""
    rows = _rows(path, options.sheet)
    head_size = HEAD_ROWS + (options.header or 0)
    head = [list(map(label_of, row)) for row in rows[:head_size]]
    lines = list(range(1, len(head) + 1))
    source, start = grid.start_source(path.name, "row", head, lines, options, is_tab=False)
    columns = [cells[start:] for cells in zip(*rows)]
    source.has_decimal_commas = any(map(_has_text_with_decimal_commas, columns))
    arrays = []
    for cells in columns:
        texts = as_text(cells, options.decimal, source.has_decimal_commas)
        arrays.append(text_array([text or None for text in texts]))
    return grid.finish_source(source, arrays, np.arange(start, len(rows)) + 1)


def _has_text_with_decimal_commas(cells: tuple[object, ...]) -> bool:
    return has_decimal_commas(text_array([cell for cell in cells if isinstance(cell, str)]))


def _rows(path: Path, sheet: str | int | None) -> list[list[object]]:
    try:
        with ZipFile(path) as archive:
            _check_limits(path.name, archive)
            chosen = _chosen_sheet(path, sheet)
            rows: list[list[object]] = chosen.to_python(skip_empty_area=False)
            lacks_results = _lacks_results(chosen.name, archive)
    except (DataError, NotFound, ImportError):
        raise
    except Exception as error:
        raise DataError(
            f"{path.name} is not a whole .xlsx workbook ({error}). Save it again."
        ) from None
    if lacks_results:
        raise DataError(
            f"{path.name}: the sheet {chosen.name!r} has formulas that were never computed. "
            "Open it in a spreadsheet program, and save it again."
        )
    return rows


def _check_limits(name: str, archive: ZipFile) -> None:
    check_limit(name, "bytes when unpacked", sum(part.file_size for part in archive.infolist()))
    for part in archive.namelist():
        if "worksheets/" not in part:
            continue
        # A sheet is loaded as a full rectangle, so one far cell could take all memory.
        xml = archive.read(part)
        width = max(map(_column_number, set(re.findall(_COLUMN_OF_CELL, xml))), default=0)
        height = max(map(int, set(re.findall(_ROW_OF_CELL, xml))), default=0)
        check_limit(name, "cells in a sheet or an ARFF file", width * height)


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26, and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _chosen_sheet(path: Path, sheet: str | int | None) -> Any:
    calamine = import_extra("python_calamine", "excel")
    with calamine.CalamineWorkbook.from_path(str(path)) as book:
        if sheet is None:
            visible = calamine.SheetVisibleEnum.Visible
            names = [about.name for about in book.sheets_metadata if about.visible == visible]
        elif isinstance(sheet, int) and 0 <= sheet < len(book.sheet_names):
            names = [book.sheet_names[sheet]]
        else:
            check_choice("sheet", str(sheet), book.sheet_names)
            names = [sheet]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    first = next(filter(_area, sheets), sheets[0])
    largest = max(sheets, key=_area)
    is_a_cover = _area(first) > 0 and _area(largest) >= _MUCH_LARGER * _area(first)
    if is_a_cover:
        raise DataError(
            f"{path.name}: the first sheet, {first.name!r}, looks like a cover for a much larger "
            f"one. Choose among {listing(names)}, as in sheet={largest.name!r}."
        )
    return first


def _area(sheet: Any) -> int:
    return int(sheet.height * sheet.width)


def _lacks_results(sheet: str, archive: ZipFile) -> bool:
    """Whether a formula has no result, or a column has only placeholders for them.

    XlsxWriter saves 0 for each formula, and asks the program that opens the file to compute them.
    """
    xml = _xml_of(sheet, archive)
    if re.search(_UNCOMPUTED, xml):
        return True
    if not re.search(_FULL_CALCULATION, archive.read("xl/workbook.xml")):
        return False
    results = re.findall(_FORMULA_AND_RESULT, xml)
    with_formulas = {column for column, _ in results}
    computed = {column for column, result in results if result != b"0"}
    return with_formulas != computed


def _xml_of(sheet: str, archive: ZipFile) -> bytes:
    """A sheet's part of the archive. The workbook gives it an id, and its relations a path."""
    entries = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    entry = next(entry for entry in entries if entry.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    relations = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in relations if each.get("Id") == link)
    return archive.read(posixpath.join("/xl", target).removeprefix("/"))
