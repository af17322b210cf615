"""Files that are just past a limit, or built to cost far more than their size. Each has its refusal."""

import io
import zipfile

from engine.formats import limits

NEARLY = limits.MAX_BYTES - 1_000
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(members):
    """Each member is a list of pieces, so that a vast one is never in memory."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, pieces in members.items():
            with archive.open(name, "w") as member:
                for piece in pieces:
                    member.write(piece.encode())
    return file.getvalue()


def workbook(rows, tabs=1, shared=""):
    sheets = "".join(f'<sheet name="Tab {n}" sheetId="{n + 1}" r:id="r"/>' for n in range(tabs))
    return zipped(
        {
            "_rels/.rels": [
                f'<Relationships><Relationship Id="w" Type="{LINKS}/officeDocument" '
                'Target="xl/workbook.xml"/></Relationships>'
            ],
            "xl/workbook.xml": [
                f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}"><sheets>{sheets}</sheets></workbook>'
            ],
            "xl/_rels/workbook.xml.rels": [
                f'<Relationships><Relationship Id="r" Type="{LINKS}/worksheet" '
                'Target="worksheets/sheet1.xml"/></Relationships>'
            ],
            "xl/sharedStrings.xml": [f'<sst xmlns="{MAIN}"><si><t>{shared}</t></si></sst>'],
            "xl/worksheets/sheet1.xml": [
                f'<worksheet xmlns="{MAIN}"><sheetData>',
                *rows,
                "</sheetData></worksheet>",
            ],
        }
    )


def _cell(place):
    return f'<row><c r="{place}"><v>1</v></c></row>'


def _list_of(value):
    return b"[" + (value + b",") * (NEARLY // (len(value) + 1)) + value + b"]"


def _nested(depth):
    return b'[{"text": "a", "more": ' + b"[" * depth + b"]" * depth + b"}]"


FILES = {
    "bytes.csv": (lambda: b"text\n" + b"a" * limits.MAX_BYTES, "50 MB"),
    "rows.csv": (lambda: b"text\n" + b"some text\n" * (limits.MAX_LINES - 1), "500,000 rows"),
    "rows.txt": (lambda: b"some text\n" * (limits.MAX_LINES - 1), "500,000 rows"),
    "rows.jsonl": (lambda: b'{"text": "a"}\n' * (limits.MAX_ROWS + 1), "500,000 rows"),
    "blank-rows.csv": (lambda: b"text\n" + b"\n" * NEARLY, "lines"),
    "text.csv": (lambda: b"text\n" + b"a" * (limits.MAX_TEXT + 1), "10,000"),
    "text.txt": (lambda: b"a" * NEARLY, "10,000"),
    "columns.csv": (lambda: b"text," + b",".join(b"c%d" % n for n in range(2_000)) + b"\na\n", "2,000"),
    "cells.csv": (lambda: b"text,label\n" + b"ab," * (NEARLY // 3), "cells"),
    "nesting.json": (lambda: _nested(99), "nested"),
    "deep-nesting.json": (lambda: _nested(1_000_000), "nested"),
    "numbers.json": (lambda: _list_of(b"1"), "5,000,000 values"),
    "lists.json": (lambda: _list_of(b"[[[[]]]]"), "5,000,000 values"),
    "unpacked.zip": (lambda: zipped({"ann.jsonl": [" " * 2**20] * 51}), "more than 50 MB"),
    "unpacked.xlsx": (lambda: workbook([" " * 2**20] * 251), "more than 250 MB"),
    "far-cell.xlsx": (lambda: workbook([_cell("A1"), _cell("XFD1048576")]), "10,000,000 cells"),
    "unplaced-cells.xlsx": (
        lambda: workbook(
            ["<row>" + "<c><v>1</v></c>" * 16_000 + "</row>", "<row><c><v>1</v></c></row>" * 50_000]
        ),
        "10,000,000 cells",
    ),
    "many-tabs.xlsx": (lambda: workbook([_cell("A1"), _cell("CV90000")], tabs=90), "10,000,000 cells"),
    "tabs.xlsx": (lambda: workbook([_cell("A1")], tabs=201), "200 tabs"),
    "shared-text.xlsx": (
        lambda: workbook(['<row><c t="s"><v>0</v></c></row>' * 100_000], shared="a" * 30_000),
        "100 MB of text",
    ),
}
