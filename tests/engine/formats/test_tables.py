import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import BadInput
from engine.formats import MAX_BYTES, MAX_TEXT, Entry, Vote, as_text, builder, read_sheet

CLEAN = 'item,text,rater,label\n1,"Kind, calm",Ana,yes\n1,"Kind, calm",Ben,no\n2,Zoë,Ana,no\n2,Zoë,Ben,no\n'
RECORDS = list(csv.DictReader(io.StringIO(CLEAN)))


def read(text, name="labels.csv", **options):
    return read_sheet(text if isinstance(text, bytes) else text.encode(), name, **options)


def labels(sheet):
    return [(sheet.items[v.item].id, sheet.items[v.item].text, v.rater, v.answer) for v in sheet.votes]


def test_long_rows_become_items_and_votes_with_their_places():
    sheet = read(CLEAN)
    assert sheet.items == [Entry("1", "Kind, calm", "Row 2", {}), Entry("2", "Zoë", "Row 4", {})]
    assert sheet.votes[:2] == [Vote(0, "Ana", "yes", "Row 2"), Vote(0, "Ben", "no", "Row 3")]
    assert sheet.rulings == sheet.warnings == []


def delimited(delimiter):
    return CLEAN.replace(",", delimiter).replace(f"Kind{delimiter}", "Kind,")


SAME = {
    "semicolons.csv": delimited(";"),
    "tabs.tsv": delimited("\t"),
    "tabs.txt": delimited("\t"),
    "stray spaces.csv": delimited(" , "),
    "bom and crlf.csv": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "title.csv": "Labels,,,\nExported by,Ana\n\n" + CLEAN,
    "sep line.csv": "sep=;\n" + delimited(";"),
    "empty rows.csv": CLEAN.replace("\n", "\n\n,,,\n"),
    "trailing commas.csv": CLEAN.replace("yes\n", "yes,\n").replace("no\n", "no,\n"),
    "synonyms.csv": CLEAN.replace("item,text,rater,label", "Item ID,SENTENCE,Annotator,Answer"),
    "spellings.csv": CLEAN.replace("Ben,no\n2,Zoë,Ana", "Ben,NO.\n2,Zoë,ANA"),
    "twice over.csv": CLEAN + "\ufeff" + CLEAN,
    "list.json": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"version": 1, "rows": RECORDS}),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "-": json.dumps(RECORDS, indent=2),
}


@pytest.mark.parametrize("name", SAME)
def test_files_as_people_save_them_give_the_clean_result(name):
    assert labels(read(SAME[name], name)) == labels(read(CLEAN))


def test_rows_are_numbered_as_in_a_spreadsheet():
    sheet = read('Title\n\ntext,label\n"two\nlines",yes\n\nlast,no\n')
    assert [entry.where for entry in sheet.items] == ["Row 4", "Row 6"]


def test_values_that_look_missing_or_numeric_stay_as_typed():
    sheet = read("id,text,label\n007,None,N/A\n7,N/A,007\n8,null,7\n")
    assert labels(sheet) == [("007", "None", "", "N/A"), ("7", "N/A", "", "007"), ("8", "null", "", "7")]


def test_equal_texts_stay_apart_under_different_ids_and_join_without_ids():
    assert len(read("id,text\n1,Hello\n2,Hello\n").items) == 2
    assert len(read("text,rater,label\nHi all,Ana,yes\nHi\xa0 all,Ben,no\n").items) == 1


def test_ids_that_only_number_the_rows_get_a_warning():
    assert "number the rows" in read("id,text,rater,label\n1,Hi,Ana,yes\n2,Hi,Ben,no\n").warnings[0]


def test_a_whole_number_is_one_answer_however_it_is_written():
    sheet = read("r1,r2,r3\n1,1.0,1.00E+00\n1.1,1.10,#REF!\n")
    assert [vote.answer for vote in sheet.votes] == ["1", "1", "1", "1.1", "1.10", "#REF!"]
    assert "#REF!" in sheet.warnings[0]


def test_an_empty_label_is_no_vote():
    sheet = read("text,rater,label\nHello,Ana,\n")
    assert (len(sheet.items), sheet.votes) == (1, [])


@pytest.mark.parametrize(
    ("header", "named", "raters"),
    [
        ("rater1,rater2", (), ["rater1", "rater2"]),
        ("Annotator A,Annotator B", (), ["Annotator A", "Annotator B"]),
        ("rater:Ana,rater: Ben", (), ["Ana", "Ben"]),
        ("Ana,Ben", ("ana", "ben"), ["Ana", "Ben"]),
    ],
)
def test_each_rater_may_have_a_column(header, named, raters):
    sheet = read(f"{header}\n1,1.0\n1,\n", raters=named)
    assert [(v.item, v.rater, v.answer) for v in sheet.votes] == [
        (0, raters[0], "1"),
        (0, raters[1], "1"),
        (1, raters[0], "1"),
    ]


@pytest.mark.parametrize("columns", ["toxic,rude", "annotator_age,annotator_country"])
def test_other_columns_are_not_taken_for_raters_and_are_named_in_a_warning(columns):
    sheet = read(f"text,{columns}\nHello,1,0\n")
    assert sheet.votes == []
    assert columns.split(",")[0] in sheet.warnings[0]


def test_a_row_whose_values_read_like_a_header_is_still_data():
    assert len(read("text,kind,source\nHello,answer,user\nBye,other,other\n").items) == 2


def test_groups_come_from_their_columns():
    sheet = read("text,Gender,group:Age band\na,female,under 35\nb,Female,\n")
    assert [e.groups for e in sheet.items] == [
        {"gender": "female", "age band": "under 35"},
        {"gender": "female"},
    ]


def test_each_plain_line_is_a_text():
    sheet = read('[USER] said, "hi\n\n  text  \n', "texts.txt")
    assert [(e.text, e.where) for e in sheet.items] == [('[USER] said, "hi', "Line 1"), ("text", "Line 3")]


def test_json_values_keep_their_spelling():
    sheet = read(
        '[{"id": 12345678901234567890, "text": "a", "label": true}, {"id": 2, "Text": "b"}]', "a.json"
    )
    assert labels(sheet) == [("12345678901234567890", "a", "", "true")]
    assert [entry.text for entry in read('["a", "b"]', "a.json").items] == ["a", "b"]


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "-x", "@you", "'=1+1", "'tis", "-1"])
def test_text_guarded_against_spreadsheets_reads_back_as_it_was(text):
    assert as_text(text)[0] not in "=+-@" or text == "-1"
    assert read(f"text\n{as_text(text)}\n").items[0].text == text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,a\n1,b\n", "Row 3: .*different text.*row 2"),
        ("a.csv", CLEAN + "2,Zoë,Ben,yes\n", "Row 6: .*two different answers.*row 5"),
        ("a.csv", 'text,label\na,x\n"b,x\nc,x\n', "Row 3: .*quote"),
        ("a.csv", 'text,label\n"a,x\n"b",x\n', "Row 2: .*quote"),
        ("a.csv", 'text\n"' + "a\n" * 100_000, "Row 2: .*quote"),
        ("a.csv", "text,label\na,x\nb, c,x\n", "Row 3: .*too many cells"),
        ("a.csv", "text,label\na,x\nb, c,\n", "Row 3: .*too many cells"),
        ("a.csv", "text,label\nb, c,\na,x\n", "Row 2: .*too many cells"),
        ("a.csv", "text\na\0b\n", "Row 2: .*NUL"),
        ("a.csv", 'text\n"a\nb"\nZoë\n'.encode("cp1252"), "Row 3: .*UTF-8"),
        ("a.csv", CLEAN.encode("utf-16")[:-1], "Row 5: .*UTF-8"),
        ("a.csv", "text,label\n ,x\n", "Row 2: the text is empty"),
        ("a.csv", "id,text\n,a\n", "Row 2: .*id is empty"),
        ("a.csv", "text,rater,label\na,,x\n", "Row 2: .*no rater"),
        ("a.csv", "text,rater,verdict\na,Ana,x\n", "Row 1: .*no answers"),
        ("a.csv", "text,label,Label\na,x,y\n", "Row 1: more than one column"),
        ("a.csv", "rater1,Rater1\nx,y\n", "Row 1: two columns"),
        ("a.csv", "id,text,sex\n1,a,f\n1,a,m\n", 'Row 3: "sex"'),
        ("a.csv", "1,rater 1,yes\n1,rater 2,no\n", "Row 1: expected a header"),
        ("a.csv", "item,Ana,Ben\n1,x,y\n", "Row 1: .*rater:NAME"),
        ("a.csv", "text\n" + "a" * (MAX_TEXT + 1), "Row 2: .*limit is 10,000"),
        ("a.csv", f"text,rater,label\na,{'r' * 201},x", "Row 2: .*limit is 200"),
        ("a.csv", "text,label\n", "no rows"),
        ("a.csv", "", "no rows"),
        ("a.csv", b"%PDF-1.7", "binary"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "workbook"),
        ("a.json", '[{"text": "\\ud83d"}]', "Record 1: .*surrogate"),
        ("a.json", '[{"text": "\\u0000"}]', "Record 1: .*NUL"),
        ("a.json", '[{"text": "a", "label": ["x", "y"]}]', "Record 1: .*several values"),
        ("a.json", '[{"text": "a", "text": "b"}]', 'two fields named "text"'),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", "[1]", "Record 1: .*object"),
        ("a.jsonl", '{"text": "a"}\n{"text": \'b\'}', "Line 2: .*not valid JSON"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(name, content, message):
    with pytest.raises(BadInput, match=message):
        read(content, name)


def test_a_named_rater_must_have_a_column():
    with pytest.raises(BadInput, match='no column for "Cho"'):
        read("item,Ana,Ben\n1,x,y\n", raters=["Ana", "Cho"])


def test_a_file_over_a_limit_is_refused(monkeypatch):
    with pytest.raises(BadInput, match="50 MB"):
        read(bytes(MAX_BYTES + 1))
    monkeypatch.setattr(builder, "MAX_ROWS", 3)
    with pytest.raises(BadInput, match=r"Row 5: .*at most 3 rows"):
        read(CLEAN)


@settings(deadline=None)
@given(
    st.lists(st.text('ab ,;"\n\t|é', min_size=1).map(str.strip).filter(bool), min_size=1),
    st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_wrote_is_read_back(texts, delimiter):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    assert [entry.text for entry in read(stream.getvalue()).items] == texts


@settings(deadline=None, max_examples=200)
@given(
    st.lists(st.sampled_from(["text", "id", "rater", "label", "rater:", "r1", "sex", *',,;\t\n\n"\r {[a'])),
    st.sampled_from(["a.csv", "a.txt", "a.json"]),
    st.sampled_from([(), ("a", "r1")]),
)
def test_no_jumble_raises_anything_but_bad_input(pieces, name, raters):
    try:
        assert read("".join(pieces), name, raters=raters).items
    except BadInput as error:
        assert str(error).endswith(".")


def test_an_id_typed_at_full_width_is_the_same_id():
    assert len(read("item,text,rater,label\n１,Shy,a,Yes\n1,Shy,b,Yes\n").items) == 1


def test_a_label_that_a_mistyped_id_parted_from_its_item_is_pointed_out():
    sheet = read("item,text,rater,label\n1,Shy,a,Yes\n1,Shy,b,Yes\nl,Shy,c,Yes\n")
    assert sheet.warnings[0].startswith("Row 4: an item with one label shares only its id or its text")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_spreadsheets_unicode_text_reads_as_the_clean_file_does(encoding):
    saved = "\ufeff" + CLEAN.replace("\n", "\r\n")
    assert read_sheet(saved.encode(encoding), "a.txt") == read_sheet(CLEAN.encode(), "a.csv")
