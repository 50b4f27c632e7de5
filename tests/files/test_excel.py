import datetime
import re
import zipfile

import openpyxl
import pytest
from openpyxl.worksheet.formula import ArrayFormula

from satsuma import DataError, Table
from tests.tables import assert_same

ROWS = [
    ["Title"],
    [],
    ["code", "n", "day", "y"],
    ["007", 0.1, datetime.date(2024, 1, 31), 1],
    [],
    ["12", "#N/A", None, 2],
]


@pytest.fixture
def saved(tmp_path):
    """Saves sheets of rows, by name, as a workbook."""

    def save(hidden=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


@pytest.mark.parametrize("sheet", [None, "data", 1])
def test_a_workbook_reads_like_text(saved, read, sheet):
    expected = read("code,n,day,y\n007,0.1,2024-01-31,1\n12,,,2\n")
    assert_same(Table(saved(empty=[], data=ROWS), sheet=sheet), expected)


def test_a_mistyped_sheet_gets_the_nearest_name(saved):
    with pytest.raises(ValueError, match="Did you mean 'data'"):
        Table(saved(data=ROWS), sheet="dta")


def test_a_truncated_workbook_is_refused(saved, read):
    with pytest.raises(DataError, match="not a whole .xlsx"):
        read(saved(data=ROWS).read_bytes()[:-30], "b.xlsx")


def test_a_cover_sheet_is_asked_about(saved):
    with pytest.raises(DataError, match="Choose among 'Sheet', 'data', as in sheet='data'"):
        Table(saved(Sheet=[["Exported today"]], data=ROWS))


def test_a_hidden_sheet_is_passed_over(saved):
    assert len(Table(saved(hidden=["secret"], secret=[["a"]], data=ROWS))) == 2


def test_one_far_cell_is_refused_before_it_takes_the_memory(saved):
    path = saved(data=ROWS)
    book = openpyxl.load_workbook(path)
    book["data"]["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(DataError, match="cells in a sheet"):
        Table(path)


def test_number_cells_are_never_read_as_thousands(saved):
    path = saved(data=[["x", "y"], [1.234, "a"], ["1,5", "b"]])
    assert Table(path, decimal=",").column("x").tolist() == [1.234, 1.5]
    with pytest.raises(DataError, match="another decimal mark"):
        Table(path)


@pytest.mark.parametrize("formula", ["=1+1", ArrayFormula("A3", "=SUM(A2:A2*2)")])
def test_only_the_read_sheets_uncomputed_formulas_are_refused(tmp_path, formula):
    book = openpyxl.Workbook()
    path = tmp_path / "a.xlsx"
    for sheet in (book.active, book.create_sheet("R&D")):
        for row in (["x", "y"], [1.057, "a"], [312, "b"]):
            sheet.append(row)
    book["R&D"]["A3"] = formula
    book.save(path)
    assert Table(path)["x"].tolist() == [1.057, 312]
    with pytest.raises(DataError, match="'R&D' has formulas that were never computed"):
        Table(path, sheet=1)


def with_results(path, results, asks_for_calculation=True):
    """The workbook with these results saved for its formulas, in their order."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    for result in results:
        parts[sheet] = re.sub("<v></v>|<v ?/>", f"<v>{result}</v>", parts[sheet], count=1)
    if not asks_for_calculation:
        parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace('fullCalcOnLoad="1"', "")
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return path


FORMULAS = [["x", "less", "twice"], [2.5, "=A2-2.5", "=A2*2"], [4.0, "=A3-2.5", "=A3*2"]]


@pytest.mark.parametrize("results", [[], [0, 0, 0, 0], [0, 5, 0, 8]])
def test_formulas_without_results_or_with_placeholders_are_refused(saved, results):
    with pytest.raises(DataError, match="never computed"):
        Table(with_results(saved(data=FORMULAS), results))


def test_a_zero_among_saved_results_is_a_result(saved):
    assert Table(with_results(saved(data=FORMULAS), [0, 5, 1.5, 8]))["less"].tolist() == [0, 1.5]


def test_zeros_are_results_in_a_workbook_that_was_calculated(saved):
    path = with_results(saved(data=FORMULAS), [0, 0, 0, 0], asks_for_calculation=False)
    assert Table(path, types={"less": "continuous"})["less"].tolist() == [0, 0]


def test_a_point_in_text_beside_decimal_commas_is_asked_about(saved):
    path = saved(data=[["dose", "income"], ["6,89", "1.376"], ["2,5", "11.973"]])
    with pytest.raises(DataError, match="'1.376' could be read two ways"):
        Table(path)
    assert Table(path, decimal=",", target=False)["income"].tolist() == [1376, 11973]


def test_number_cells_beside_decimal_commas_are_not_asked_about(saved):
    path = saved(data=[["dose", "ratio"], ["6,89", 1.376], ["2,5", 11.973]])
    assert Table(path)["ratio"].tolist() == [1.376, 11.973]
