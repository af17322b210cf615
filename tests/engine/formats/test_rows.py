import pytest

from engine.errors import BadInput
from engine.formats import preview, read_sheet
from engine.formats.grid import read_grid
from engine.formats.keyed import read_groups
from engine.formats.rows import identity
from engine.formats.suggesting import giveaways, lacks_text, suggest_rows

FEATURES = {"job": "category", "hours": "number"}


def read(text, **columns):
    return read_sheet(text.encode(), "rows.csv", columns=FEATURES | columns)


def test_a_row_has_typed_values_and_no_group_among_them():
    sheet = read(
        'job;hours;sex;mark\n"Nurse";"007";F;3\nnurse ;NA;M;\n?;-1.50;;1\n', sex="group", mark="label"
    )
    assert [(entry.id[-1], entry.values, entry.groups) for entry in sheet.items] == [
        ("1", {"job": "Nurse", "hours": 7}, {"sex": "F"}),
        ("2", {"job": "Nurse", "hours": None}, {"sex": "M"}),
        ("3", {"job": None, "hours": -1.5}, {}),
    ]
    assert sheet.items[0].text == "job: Nurse · hours: 7"
    assert [(vote.item, vote.answer) for vote in sheet.votes] == [(0, "3"), (2, "1")]


def test_a_group_under_another_name_is_not_stored_and_a_telltale_is_named():
    races = ["White", "White", "Black", "Asian"]
    lines = (
        f"{'ab'[n % 7 > 3]},{n},{race},{race.upper()},{n % 4 // 2},{int(race == 'Asian')},t{n % 8}"
        for n, race in enumerate(races * 20)
    )
    roles = {"origin": "category", "code": "number", "asian": "number", "town": "category", "race": "group"}
    sheet = read("\n".join(["job,hours,race,origin,code,asian,town", *lines]), **roles)
    assert sheet.items[0].text == "job: a · hours: 0 · town: t0"
    assert sheet.features == ["job", "hours", "town"]
    assert [each.split()[1] for each in sheet.warnings] == ["is", "is", "is", "gives"]


def test_a_few_rows_are_a_copy_only_in_the_very_same_words():
    assert read("job,hours,sex\nf,1,F\nm,0,M\nf,1,F\n", sex="group").features == ["hours"]


def test_rows_without_ids_keep_theirs_as_the_table_grows_and_share_none_with_another():
    def ids(hours):
        return {entry.id for entry in read("job,hours\n" + "".join(f"x,{n}\n" for n in hours)).items}

    assert ids(range(30)) < ids(range(40)) and not ids(range(30)) & ids([0, *range(29)])


def test_long_form_and_a_column_for_each_rater_give_the_same_rows():
    long = read("n,job,hours,by,a\n7,x,1,Ana,low\n7,x,1.0,Bo,high\n", n="item", by="rater", a="label")
    wide = read("n,job,hours,Ana,Bo\n7,x,1,low,high\n", n="item", Ana="raters", Bo="raters")
    assert long.items == wide.items
    assert (
        [v[:3] for v in long.votes] == [v[:3] for v in wide.votes] == [(0, "Ana", "low"), (0, "Bo", "high")]
    )


@pytest.mark.parametrize(
    "text, columns, message",
    [
        ('job,hours\nx,1\ny,"1,500"\n', {}, 'Row 3: "hours" holds numbers, but here it has "1,500"'),
        ("job;hours\nx;950\ny;1.500\n", {}, '"1.500" could mark decimals or thousands'),
        ("n,job,hours\n7,x,1\nTotal,,1\n", {"n": "item"}, "Row 3: this looks like a row of totals"),
        ("n,job,hours\n7,x,1\n7,x,2\n", {"n": "item"}, 'Row 3: item "7" has different features'),
        ("job,hours,by,a\nx,1,Ana,low\n", {"by": "rater", "a": "label"}, "holds the id"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(text, columns, message):
    with pytest.raises(BadInput, match=message):
        read(text, **columns)


def test_rows_are_the_same_whatever_their_order_and_case_but_not_their_punctuation():
    assert identity({"a": 1.0, "B": "X", "c": None}) == identity({"b": "x", "a": 1})
    assert len({identity({"a": value}) for value in (1.5, 15, -15)}) == 3


def test_roles_are_suggested_from_names_and_values():
    rows = [f"{n},P{n},{['worker', 'clerk'][n % 2]},{n % 4},{'FM'[n % 2]},U,low" for n in range(8)]
    columns = preview("\n".join(["pupil_id,name,job,hours,sex,area,label", *rows]).encode(), "a.csv").columns
    assert lacks_text(columns)
    roles = ["item", "", "category", "number", "group", "group", "label"]
    assert list(suggest_rows(columns, {"area"}).values()) == roles


def test_a_value_that_reads_like_a_column_name_is_not_taken_for_the_header():
    assert [each.name for each in preview(b"job,hours\nclerk,1\nworker,2\n", "a.csv").columns] == [*FEATURES]


def test_prose_under_an_unknown_name_is_not_taken_for_a_table_of_features():
    assert not lacks_text(preview(b"Remark,Stars\nShe is very kind,4\nHe came in late,2\n", "a.csv").columns)


def test_a_feature_that_follows_the_label_is_named():
    rows = "".join(f"x,{n * 7 % 5},{n + n % 3},{n}\n" for n in range(40))
    assert list(giveaways(read(f"job,hours,mock,mark\n{rows}", mock="number", mark="label"))) == ["mock"]


def test_a_table_of_groups_finds_its_ids_and_passes_over_labels():
    sheet = read_groups(b"ID,Area,group:sex (perceived),label\n007,U,F,low\n", "groups.csv")
    assert (sheet.items[0].id, sheet.items[0].groups) == ("007", {"area": "U", "sex": "F"})
    assert sheet.sources == {"sex": "perceived"}


def test_the_commands_read_an_exported_cell_as_the_upload_does():
    assert read_grid(b"job,hours\n'=boss,'-1e-05\n", ["job"]).columns == {
        "job": ["=boss"],
        "hours": ["-1e-05"],
    }


def test_a_copy_is_found_in_a_long_table_whose_groups_alternate():
    lines = (f"{'ab'[n % 2]},{n},{'FM'[n % 2]}" for n in range(3000))
    assert read("\n".join(["job,hours,sex", *lines]), sex="group").features == ["hours"]
