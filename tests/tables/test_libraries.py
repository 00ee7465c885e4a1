"""What spreadsheets, Arrow and frames store is not always what they show."""

import json
from datetime import date, time
from decimal import Decimal

import pytest

import educe
from educe.tables import read_table, write_table
from educe.types.values import UNKNOWN

OXYGEN = 'ask spo2: number 0..100 unit "%" "?". ask share: number 0..1 "?". goal sum. sum = spo2 + share.'


@pytest.fixture
def openpyxl():
    pytest.importorskip("python_calamine")
    return pytest.importorskip("openpyxl")


def test_a_cell_shown_as_a_percentage_is_one_where_that_is_the_unit(openpyxl, tmp_path):
    book = openpyxl.Workbook()
    for row in [[], [None, "spo2", "share"], [None, 0.95, 0.5], [None, 88, 0.25], [None, 1, 0], [None, 7, 0]]:
        book.active.append(row)
    for place, shown in {"B3": "0%", "C3": "0%", "B5": "0.0%", "B6": '0"%"'}.items():
        book.active[place].number_format = shown
    book.save(tmp_path / "t.xlsx")
    assert [row["sum"] for row in educe.parse(OXYGEN).batch(tmp_path / "t.xlsx")] == [95.5, 88.25, 100, 7]


def test_fractions_of_a_percent_in_a_sheet_without_formats_are_a_doubt(save):
    with pytest.raises(educe.Error, match="50% or 0.5%"):
        educe.parse(OXYGEN).batch(save("t.ods", [["spo2", "share"], [0.95, 0.5]]))


def test_an_error_in_a_sheet_is_no_blank(save):
    rows = [["spo2", "share"], ["#DIV/0!", 0], ["#N/A", 0]]
    broken, absent = educe.parse(OXYGEN).batch(save("t.xlsx", rows))
    assert "#DIV/0!" in broken["error"] and absent["sum_status"] == "unknown"


def test_a_formula_without_a_value_stops_only_a_column_that_is_read(save):
    kb = educe.parse(OXYGEN)
    assert next(kb.batch(save("t.xlsx", [["spo2", "share", "other"], [90, 0, "=A2+1"]])))["sum"] == 90
    with pytest.raises(educe.Error, match="row 2: the formula in the column `share` has no saved value"):
        kb.batch(save("t.xlsx", [["spo2", "share"], [90, "=A2/100"]]))


def test_a_written_sheet_holds_values_and_never_a_formula(openpyxl, tmp_path):
    row = ["=1+1", Decimal("2.5"), True, date(2027, 1, 31), 2**60, "a\x1b", None]
    write_table(tmp_path / "t.xlsx", list("abcdefg"), [row])
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active[2]
    assert [cell.data_type for cell in cells] == list("snbdssn")
    assert [cells[i].value for i in (0, 1, 4)] == ["=1+1", 2.5, "1152921504606846976"]


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frame_of_single_precision_keeps_its_short_form(library):
    numpy = pytest.importorskip("numpy")
    frame = pytest.importorskip(library).DataFrame(
        {"x": numpy.float32([0.1, "nan"]), "at": [time(9, 30)] * 2}
    )
    assert read_table(frame).rows == [(Decimal("0.1"), "09:30:00"), (UNKNOWN, "09:30:00")]


def test_a_frame_with_one_name_twice_loses_neither():
    with pytest.raises(educe.Error, match="`x` twice"):
        read_table(pytest.importorskip("pandas").DataFrame([[1, 2]], columns=["x", "x"]))


def test_json_lines_have_no_nan(tmp_path):
    write_table(tmp_path / "t.jsonl", ["a", "b"], [[Decimal("NaN"), [1.5, {"c": float("inf")}]]])
    assert json.loads((tmp_path / "t.jsonl").read_text()) == {"a": None, "b": [1.5, {"c": None}]}


def test_a_series_is_no_frame():
    with pytest.raises(educe.Error, match="list of dictionaries"):
        read_table(pytest.importorskip("pandas").Series([1, 2]))
