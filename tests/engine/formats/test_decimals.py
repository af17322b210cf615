import pytest

from engine.formats import read_sheet
from engine.formats.cells import numbers
from engine.formats.grid import read_grid


@pytest.mark.parametrize(
    ("delimiter", "typed", "meant"),
    [
        (";", ["1,5", "-0,25", "3", "1,5E-03"], [1.5, -0.25, 3, 0.0015]),
        (";", ["1,250", "2"], [1.25, 2]),
        (";", ["1.234,5", "1.000", "950"], [1234.5, 1000, 950]),
        (";", ["1.234.567", "1.234"], [1234567, 1234]),
        (";", ["1\u202f234,5", "1\xa0000"], [1234.5, 1000]),
        (";", ["1.5", "1.250", "1,000"], [1.5, 1.25, 1000]),
        (";", ["1.125", "2.500"], [1.125, 2.5]),
        (";", ["1'234.5", "7"], [1234.5, 7]),
        ("\t", ["1,5", "1,250"], [1.5, 1.25]),
        (",", ['"1,5"', '"0,125"', '"1,250"'], [1.5, 0.125, 1.25]),
        (",", ['"1,234.5"', '"1,000"', "1.250"], [1234.5, 1000, 1.25]),
    ],
)
def test_both_readers_take_numbers_as_a_spreadsheet_wrote_them(delimiter, typed, meant):
    data = "\n".join(f"{value}{delimiter}x" for value in ["pay", *typed]).encode()
    sheet = read_sheet(data, "file.csv", columns={"pay": "number", "x": "category"})
    assert [item.values["pay"] for item in sheet.items] == meant
    assert numbers(read_grid(data, ["pay"]).columns["pay"], "pay") == meant


def test_with_semicolons_one_columns_commas_show_anothers_thousands_and_a_warning_says_so():
    grid = read_grid(b"hours;pay\n1,5;950\n2;1.200\n", ["pay"])
    assert grid.columns == {"hours": ["1.5", "2"], "pay": ["950", "1200"]}
    assert grid.warnings == ['Row 3: going by the rest of the file, "1.200" is 1200.']


def test_ids_texts_and_categories_stay_as_typed_while_answers_and_groups_are_numbers():
    roles = {"id": "item", "codes": "category", "grade": "label", "age": "group"}
    sheet = read_sheet(b"id;codes;grade;age\n1,1;1,2;2,5;30,5\n", "file.csv", columns=roles)
    [item], [vote] = sheet.items, sheet.votes
    assert (item.id, item.values, item.groups, vote.answer) == (
        "1,1",
        {"codes": "1,2"},
        {"age": "30.5"},
        "2.5",
    )
    assert read_sheet(b"text;label\n1,5;2,0\n", "file.csv").items[0].text == "1,5"
