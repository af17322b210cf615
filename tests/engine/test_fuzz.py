"""Whatever the bytes, a reader gives a result that can be stored, or BadInput. FUZZ=20000 searches longer."""

import json
import os
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.errors import BadInput
from engine.formats import own, preview, read_sheet
from engine.formats.records import parse
from engine.language import templates
from engine.language.names import GENDERS
from engine.parity.lists import read_lists
from tests.oversized import workbook, zipped

LONG = int(os.environ.get("FUZZ", 0))
fuzzed = settings(
    max_examples=LONG or 40,
    derandomize=not LONG,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

FIELDS = """
text label item id rater annotator annotations result value choices labels data from_name type start end
completed_by was_cancelled responses fields status user_id answer accept spans _annotator_id _input_hash
gender group:x origin purpose template batch kind ruling label.responses label.responses.users name group
dimension term Count whi bla his asi oth
"""
NAMES = FIELDS.split()
VALUES = ["", "a", "Yes", "No", "1", "0.5", "-1", "1e999", "nan", "²", "M", "[]", "[[0, 1]]", "{", "9" * 5000]
ODD = ['"', "'=", "\n", "\r", ",", ";", "\t", "\ufeff", "\0", "\ud800", "İ", "ß", "<PERSON>", "\u2028", " "]
word = st.sampled_from(NAMES) | st.sampled_from(VALUES) | st.sampled_from(ODD)
cell = st.lists(word, min_size=1, max_size=2).map("".join)
value = st.recursive(
    cell | st.none() | st.booleans() | st.integers(-1, 3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=4),
    max_leaves=8,
)
MARK = {"from_name": "s", "type": "labels", "value": {"start": 0, "end": 1, "labels": ["x"]}}
CHOICE = {"from_name": "label", "type": "choices", "value": {"choices": ["Yes"]}}
RECORDS = [
    {"id": 1, "text": "a b", "rater": "r", "label": "Yes", "gender": "f"},
    {
        "id": 1,
        "data": {"text": "a b"},
        "annotations": [{"completed_by": {"id": 1}, "result": [CHOICE, MARK]}],
    },
    {"id": 1, "text": "a b", "annotator": 1, "annotation_id": 1, "label": "Yes"},
    {"id": "1", "fields": {"text": "a"}, "responses": {"label": [{"value": "Yes", "user_id": "u"}]}},
    {
        "text": "a",
        "label.responses": ["Yes"],
        "label.responses.users": ["u"],
        "label.responses.status": ["submitted"],
    },
    {
        "text": "a b",
        "_input_hash": 1,
        "_annotator_id": "r",
        "answer": "accept",
        "accept": ["Yes"],
        "spans": [],
    },
    {
        **dict.fromkeys(own.COLUMNS, ""),
        "item": "1",
        "text": "a b",
        "rater": "r",
        "label": "Yes",
        "spans": "[[0, 1]]",
    },
]
HEADERS = [
    *(
        "item,text,rater,label",
        "text",
        "text,a,b",
        ",".join(own.COLUMNS),
        "text,annotator,annotation_id,label",
    ),
    *("name,group", "Name,Gender,Count", "name,whi,bla,his,asi,oth", "dimension,group,term"),
    "dimension,group,name,gender",
]


def damaged(draw, part):
    """`part`, with one value somewhere inside it replaced."""
    if not (isinstance(part, dict | list) and part and draw(st.integers(0, 5))):
        return draw(value)
    copy, key = part.copy(), draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
    copy[key] = damaged(draw, part[key])
    return copy


@st.composite
def exports(draw):
    record = draw(st.sampled_from(RECORDS))
    return json.dumps(draw(st.permutations([record, damaged(draw, record)]))[: draw(st.integers(1, 2))])


@st.composite
def tables(draw):
    header = draw(st.sampled_from(HEADERS))
    width = header.count(",") + 1
    rows = draw(st.lists(st.lists(cell, min_size=width, max_size=width).map(",".join), max_size=3))
    return "\n".join([header, *rows]).encode(errors="replace")


def read(data, name):
    preview(data, name)
    with suppress(BadInput):
        sheet = read_sheet(data, name)
        for entry in sheet.items:
            assert (
                b"\0" not in "".join([entry.id, entry.text, *entry.groups, *entry.groups.values()]).encode()
            )
        for vote in sheet.votes:
            assert b"\0" not in (vote.rater + vote.answer).encode()
            assert all(0 <= start < end <= len(sheet.items[vote.item].text) for start, end in vote.spans)


@fuzzed
@given(exports(), st.booleans())
def test_exports(text, packed):
    read(zipped({"ann.jsonl": [text]}) if packed else text.encode(), "a.json")


@fuzzed
@given(tables(), st.sampled_from(["a.csv", "a.txt", "a.tsv"]))
def test_tables_and_name_lists(data, name):
    read(data, name)
    with suppress(BadInput):
        read_lists(data)


XML = st.builds(
    '<row r="{}"><c r="{}" t="{}"><v>{}</v></c></row>'.format,
    st.sampled_from(["1", "2", "0", "x"]),
    st.sampled_from(["A1", "A2", "B2", "A0", "1", "", "A99999999999999"]),
    st.sampled_from(["s", "n", "b", "e", "d", "str", "inlineStr"]),
    st.sampled_from([*VALUES, "0", "text", "_x0000_", "_xD800_", "&#0;", "2020-13-45"]),
)


@fuzzed
@given(st.lists(XML, max_size=3), st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 255)), max_size=2))
def test_workbooks(rows, flips):
    data = bytearray(workbook(['<row r="1"><c r="A1" t="s"><v>0</v></c></row>', *rows], shared="text"))
    for at, byte in flips:
        data[at % len(data)] = byte
    read(bytes(data), "a.xlsx")


BITS = "< > | <is|are> <a|> <person> 's ’s is has does n't and but who , . ? ( ) \\1 {} İ ß s goes WORKS"
PIECES = [*templates.PLACEHOLDERS, *["<PRON_SUBJ> "] * 6, *BITS.split(), *[" "] * 12, "\n"]


@fuzzed
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_templates(text):
    with suppress(BadInput):
        template = templates.parse(text)
        for gender in GENDERS:
            rendered = template.render("\\1 Zoë", gender)
            assert rendered.count("\\1 Zoë") == text.count(templates.PERSON)
            assert not any(slot in rendered for slot in templates.PLACEHOLDERS)


@fuzzed
@given(value, st.integers(95, 105))
def test_brackets_in_strings_are_not_nesting(inner, depth):
    text = json.dumps(["[" * 200 + '\\"' + str(inner)] * 2)
    nested = '[{"text": "a", "more": ' + "[" * (depth - 3) + text + "]" * (depth - 3) + "}]"
    try:
        parse(nested)
    except BadInput:
        assert depth > 100
    else:
        assert depth <= 100
