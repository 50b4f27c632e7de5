import pandas
import pytest

import satsuma as s
from tests.cli.printed import scores_in


@pytest.mark.parametrize(("sheet", "rows"), [("0", 20), ("1", 10), ("2", 30)])
def test_a_sheet_is_found_by_its_name_and_else_by_its_position(run, iris, sheet, rows):
    with pandas.ExcelWriter("book.xlsx") as book:
        for name, size in (("1", 10), ("0", 20), ("last", 30)):
            iris[:size].to_pandas().to_excel(book, sheet_name=name, index=False)
    assert f"{rows} rows" in run(f"book.xlsx --learners majority --sheet {sheet}")[1]


def test_counts_give_the_scores_of_their_rows(run, titanic):
    counts = titanic.to_pandas().value_counts().reset_index(name="n")
    counts.to_csv("counts.csv", index=False)
    out = run("counts.csv --counts n --target survived --learners nbc")[1]
    rows = s.Table("counts.csv", weights="n", target="survived").repeat()
    expected = s.AUC(s.cross_validation(s.NaiveLearner, rows))[0]
    assert "2,201 rows" in out
    assert scores_in(out)["nbc"][0] == f"{expected:.3f}"
    assert expected > 0.7
    assert "Use --counts in place" in run("counts.csv --weights n --target survived")[2]
