"""Excel workbooks."""

from __future__ import annotations

import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from satsuma.data.files import grid
from satsuma.data.files.limits import check_limit
from satsuma.data.files.options import Options
from satsuma.data.files.source import Source, text_array
from satsuma.data.labels import label_of
from satsuma.errors import DataError, NotFound, check_choice, import_extra, listing


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        check_limit(path.name, "bytes when unpacked", sum(x.file_size for x in archive.infolist()))
        for member in archive.namelist():
            # A sheet is loaded as a full rectangle, so one far cell could take all memory.
            xml = archive.read(member) if "worksheets/" in member else b""
            letters = set(re.findall(rb'c [^>]*?\br="([A-Z]{1,3})\d+"[^>]*(?<!/)>', xml))
            rows = set(re.findall(rb'c [^>]*?\br="[A-Z]{1,3}(\d+)"[^>]*(?<!/)>', xml))
            widths = (sum((c - 64) * 26**at for at, c in enumerate(x[::-1])) for x in letters)
            cells = max(widths, default=0) * max(map(int, rows), default=0)
            check_limit(path.name, "cells in a sheet", cells)


def _sheet(path: Path, sheet: str | int | None) -> list[list[Any]]:
    calamine = import_extra("python_calamine", "excel")
    try:
        _check_size(path)
        with calamine.CalamineWorkbook.from_path(str(path)) as book:
            names = book.sheet_names
            if isinstance(sheet, int) and 0 <= sheet < len(names):
                names = [names[sheet]]
            elif sheet is not None:
                check_choice("sheet", str(sheet), names)
                names = [sheet]
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
            used = [each for each in sheets if each.height]
            sizes = [each.height * each.width for each in used]
            if used and max(sizes) >= 3 * sizes[0]:
                raise DataError(
                    f"{path.name}: the first sheet, {used[0].name!r}, looks like a "
                    f"cover for a much "
                    f"larger one. Choose among {listing(names)} with sheet=."
                )
            rows: list[list[Any]] = used[0].to_python(skip_empty_area=False) if used else []
            return rows
    except (DataError, NotFound):
        raise
    except Exception as error:
        raise DataError(
            f"{path.name} is not a whole .xlsx workbook ({error}). Save it again."
        ) from None


def read_excel(path: Path, options: Options) -> Source:
    """The columns of the chosen sheet, or of the first that holds anything."""
    columns = [list(map(label_of, column)) for column in zip(*_sheet(path, options.sheet))]
    count = grid.HEAD_ROWS + (options.header or 0)
    head = [list(row) for row in zip(*(column[:count] for column in columns))]
    numbers = list(range(1, len(head) + 1))
    source, start = grid.start_source(path.name, "row", head, numbers, options, is_tab=False)
    source.has_decimal_commas = False  # number cells have no spelling
    arrays = [text_array(column[start:]) for column in columns]
    return grid.finish_source(source, arrays, np.arange(start, len(columns[0])) + 1)
