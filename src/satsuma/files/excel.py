"""Excel workbooks."""

from __future__ import annotations

import re
import zipfile
from pathlib import Path

import numpy as np

from satsuma.errors import DataError, NotFound, check_choice, import_extra, listing
from satsuma.files import grid
from satsuma.files.header import HEAD_ROWS
from satsuma.files.options import Options
from satsuma.files.source import Source, as_text, text_array
from satsuma.limits import check_limit


def _inspect(path: Path) -> bool:
    """Check the limits, and tell whether some formula was saved without its result."""
    uncomputed = False
    with zipfile.ZipFile(path) as archive:
        check_limit(path.name, "bytes when unpacked", sum(x.file_size for x in archive.infolist()))
        for member in archive.namelist():
            # A sheet is loaded as a full rectangle, so one far cell could take all memory.
            xml = archive.read(member) if "worksheets/" in member else b""
            letters = set(re.findall(rb'c [^>]*?\br="([A-Z]{1,3})\d+"[^>]*(?<!/)>', xml))
            rows = set(re.findall(rb'c [^>]*?\br="[A-Z]{1,3}(\d+)"[^>]*(?<!/)>', xml))
            widths = (sum((c - 64) * 26**at for at, c in enumerate(x[::-1])) for x in letters)
            cells = max(widths, default=0) * max(map(int, rows), default=0)
            check_limit(path.name, "cells in a sheet or an ARFF file", cells)
            uncomputed |= bool(
                re.search(rb'<c (?![^>]*t="str")[^>]*><f>[^<]*</f>(<v ?/>|<v></v>|</c>)', xml)
            )
    return uncomputed


def _sheet(path: Path, sheet: str | int | None) -> list[list[object]]:
    calamine = import_extra("python_calamine", "excel")
    try:
        uncomputed = _inspect(path)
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
            used = [each for each in sheets if each.height]
            sizes = [each.height * each.width for each in used]
            if used and max(sizes) >= 3 * sizes[0]:
                raise DataError(
                    f"{path.name}: the first sheet, {used[0].name!r}, looks like a cover for a "
                    f"much larger one. Choose among {listing(names)}, as in "
                    f"sheet={used[sizes.index(max(sizes))].name!r}."
                )
            rows: list[list[object]] = used[0].to_python(skip_empty_area=False) if used else []
            if uncomputed and any("" in row for row in rows):
                raise DataError(
                    f"{path.name} has formulas that were never computed. "
                    "Open it in a spreadsheet program, and save it again."
                )
            return rows
    except (DataError, NotFound):
        raise
    except Exception as error:
        raise DataError(
            f"{path.name} is not a whole .xlsx workbook ({error}). Save it again."
        ) from None


def read_excel(path: Path, options: Options) -> Source:
    """The columns of the chosen sheet, or of the first that holds anything."""
    columns = [as_text(column, options.decimal) for column in zip(*_sheet(path, options.sheet))]
    count = HEAD_ROWS + (options.header or 0)
    head = [list(row) for row in zip(*(column[:count] for column in columns))]
    lines = list(range(1, len(head) + 1))
    source, start = grid.start_source(path.name, "row", head, lines, options, is_tab=False)
    arrays = [text_array([cell or None for cell in column[start:]]) for column in columns]
    return grid.finish_source(source, arrays, np.arange(start, len(columns[0])) + 1)
