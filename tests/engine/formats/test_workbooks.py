import io
from datetime import date

import pytest
from xlsxwriter import Workbook

from engine.errors import BadInput
from engine.formats import preview, read_sheet
from engine.formats.rows import Features
from engine.groups.grouping import is_unknown

TABLE = [["item", "text", "rater", "label"], ["007", "None", "a", 1], [8, "'=1", "a", True]]


def workbook(hidden=(), **tabs):
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in tabs.items():
            tab = book.add_worksheet(name)
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                tab.write_row(number, 0, row)
            if name in hidden:
                tab.hide()
    return file.getvalue()


def test_cells_read_as_shown_under_a_title_and_rows_keep_their_numbers():
    rows = [
        [],
        ["Labels for May"],
        [],
        *([None, *row] for row in [*TABLE, [], [9, date(2026, 5, 1), "a", 2.5]]),
    ]
    sheet = read_sheet(workbook(Notes=[["Ask Ana"]], Labels=rows), "labels.xlsx")
    assert [entry[:3] for entry in sheet.items] == [
        ("007", "None", "Row 5"),
        ("8", "'=1", "Row 6"),
        ("9", "2026-05-01", "Row 8"),
    ]
    assert [vote.answer for vote in sheet.votes] == ["1", "TRUE", "2.5"]
    assert 'These tabs were not read: "Notes".' in sheet.warnings


def one_label(write):
    """A workbook whose only label is written by `write(book, tab)`, to cell B2."""
    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        tab = book.add_worksheet()
        tab.write_row("A1", ["text", "label"])
        tab.write("A2", "Shy")
        write(book, tab)
    return file.getvalue()


@pytest.mark.parametrize(
    ("number", "shown"),
    [
        (0.1 + 0.7, "0.8"),
        (1.23456789012345e18, "1234567890123450000"),
        (-1e23, "-1" + "0" * 23),
        (999_999_999_999_999, "999999999999999"),
        (1_234_567_890_123_451, "1234567890123451"),
        (9_100_000_000_000_002, "9100000000000002"),
        (1e-7, "0.0000001"),
    ],
)
def test_a_number_is_read_as_shown_and_an_exact_id_keeps_every_digit(number, shown):
    sheet = read_sheet(one_label(lambda book, tab: tab.write("B2", number)), "labels.xlsx")
    assert [vote.answer for vote in sheet.votes] == [shown]


@pytest.mark.parametrize("error", ["#REF!", "#NAME?", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#NULL!"])
def test_a_cell_that_shows_an_error_is_read_as_in_a_csv(error):
    data = one_label(lambda book, tab: tab.write_formula("B2", "=X9", None, error))
    sheet, plain = read_sheet(data, "a.xlsx"), read_sheet(f"text,label\nShy,{error}".encode(), "a.csv")
    assert [vote.answer for vote in sheet.votes] == [error]
    assert sheet.warnings == plain.warnings
    assert error in sheet.warnings[0]


@pytest.mark.parametrize(
    ("row", "noun"), [("#REF!,Shy,a", "item's id"), ("2,#NAME?,a", "text"), ("2,Shy,#N/A", "rater's name")]
)
def test_an_error_is_no_id_text_or_rater(row, noun):
    with pytest.raises(BadInput, match=f"Row 3: the {noun} is #.*spreadsheet's error"):
        read_sheet(f"id,text,rater,label\n1,Loud,a,yes\n{row},no".encode(), "a.csv")


def test_an_error_is_no_group_or_category():
    sheet = read_sheet(b"text,group:site\nShy,#REF!\nLoud,Leeds", "a.csv")
    assert [entry.groups for entry in sheet.items] == [{}, {"site": "Leeds"}]
    assert is_unknown("#SPILL!")
    assert Features({0: ("site", "category")}).read(["#VALUE!"], "Row 2") == {"site": None}


@pytest.mark.parametrize(("number", "style"), [(1e12, "[h]:mm"), (-1e12, "[h]:mm"), (-1e12, "yyyy-mm-dd")])
def test_a_date_or_time_out_of_range_is_refused(number, style):
    data = one_label(lambda book, tab: tab.write("B2", number, book.add_format({"num_format": style})))
    with pytest.raises(BadInput, match="date or time that is out of range"):
        read_sheet(data, "labels.xlsx")


def test_two_tabs_of_labels_are_refused_unless_one_is_hidden():
    with pytest.raises(BadInput, match='More than one tab could hold the texts: "May", "June"'):
        read_sheet(workbook(May=TABLE, June=TABLE), "labels.xlsx")
    assert len(read_sheet(workbook(["June"], May=TABLE, June=TABLE), "labels.xlsx").items) == 2


def test_a_stray_cell_far_away_is_refused_before_the_grid_is_built():
    with pytest.raises(BadInput, match="reaches to cell XFD1000000"):
        read_sheet(workbook(Labels={0: ["text"], 999_999: [None] * 16_383 + ["x"]}), "labels.xlsx")


def test_a_damaged_workbook_is_read_or_refused_and_never_crashes():
    whole = workbook(Labels=TABLE)
    for place in range(0, len(whole), 97):
        seen = preview(whole[:place] + b"\xff" + whole[place + 1 :], "labels.xlsx")
        assert seen.problem or len(seen.sheet.items) == 2


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"text": "text", "item": "text"}, "Only one of"),
        ({"text": "text", "rater": "rater"}, "holds their answers"),
        ({"text": "text", "rater": "raters", "label": "label"}, "Not both"),
        ({"words": "text"}, 'no column for "words"'),
        ({"text": "body"}, 'not "body"'),
    ],
)
def test_a_mapping_that_cannot_hold_says_why(columns, message):
    with pytest.raises(BadInput, match=message):
        read_sheet(workbook(Labels=TABLE), "labels.xlsx", columns=columns)
