"""Excel workbooks. Each tab becomes CSV text, so that one set of rules finds its header and reads it."""

import csv
import io
import math
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from decimal import Decimal
from itertools import islice, pairwise
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from engine.errors import BadInput
from engine.formats.archives import opened, unpack
from engine.formats.decoding import newlines
from engine.formats.limits import MAX_CELLS, MAX_LINES, MAX_TABS, MAX_WORKBOOK_BYTES, MAX_WORKBOOK_TEXT

MAIN_PART = "xl/workbook.xml"
CELL_COLUMN = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)\d""")
CELL_ROW = re.compile(rb"""\sr\s*=\s*["'][A-Za-z]*(\d{1,12})""")
ROW, CELL, SHARED_TEXT = (re.compile(rb"<(?:\w+:)?%s[\s/>]" % tag) for tag in (b"row", b"c", b"si"))
UNPLACED = re.compile(rb"<(?:\w+:)?(?:c|row)(?![^\s/>]|[^<>]*\sr\s*=)")
SHARED_CELL = re.compile(rb"""t\s*=\s*["']s["'](?:[^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<)?""")
SMALLER = 'Delete the unused rows and columns, or save it as "CSV UTF-8".'


def is_workbook(data: bytes) -> bool:
    with opened(data) as archive:
        return MAIN_PART in archive.namelist()


def tabs(data: bytes) -> dict[str, str]:
    """Each visible tab that holds anything, by name."""
    with opened(data) as archive:
        _refuse_vast(archive)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        loaded: dict[str, Any] = {}
        cells = 0
        for tab in book.sheets_metadata:
            if tab.typ == SheetTypeEnum.WorkSheet and tab.visible == SheetVisibleEnum.Visible:
                if len(loaded) == MAX_TABS:
                    raise BadInput(
                        f"The workbook has more than {MAX_TABS} tabs. Hide those that are not needed."
                    )
                loaded[tab.name] = sheet = book.get_sheet_by_name(tab.name, load_merged_cells=False)
                if (cells := cells + math.prod(last + 1 for last in sheet.end or ())) > MAX_CELLS:
                    raise BadInput(f"Its tabs have more than {MAX_CELLS:,} cells in all. {SMALLER}")
        grids = ((name, _cells(name, sheet)) for name, sheet in loaded.items())
        return {name: _as_csv(rows) for name, rows in grids if rows}
    except CalamineError:
        raise BadInput('The workbook is damaged. Save it again, as .xlsx or "CSV UTF-8".') from None


def _cells(name: str, sheet: CalamineSheet) -> Sequence[Sequence[object]]:
    try:
        return sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except BaseException as error:
        # A panic in Rust is no Exception, and its class cannot be imported.
        if type(error).__name__ not in ("OverflowError", "PanicException"):
            raise
        raise BadInput(
            f'The tab "{name}" has a date or time that is out of range. Correct it, or format it as a number.'
        ) from None


def _as_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(map(_shown, row) for row in rows)
    return newlines(text.getvalue())


def _refuse_vast(archive: zipfile.ZipFile) -> None:
    """A tab is loaded as a full grid, with a copy of each shared text in each cell that uses it.

    So one stray cell far away, or one long text used often, could use up the machine's memory.
    """
    lengths: list[int] = []
    uses: Counter[bytes] = Counter()
    for name, xml in unpack(archive, archive.infolist(), MAX_WORKBOOK_BYTES):
        if name.lower().endswith("sharedstrings.xml"):
            starts = [found.start() for found in islice(SHARED_TEXT.finditer(xml), MAX_CELLS)]
            lengths = [end - start for start, end in pairwise([*starts, len(xml)])]
        if b"sheetData" in xml:
            _refuse_far(xml)
            uses.update(SHARED_CELL.findall(xml))
    longest = max(lengths, default=0)
    sizes = (n * (lengths[int(at)] if at and int(at) < len(lengths) else longest) for at, n in uses.items())
    if sum(sizes) > MAX_WORKBOOK_TEXT:
        raise BadInput(f"The workbook's cells hold more than {MAX_WORKBOOK_TEXT >> 20} MB of text. Split it.")


def _refuse_far(xml: bytes) -> None:
    letters = max({each.upper() for each in CELL_COLUMN.findall(xml)}, key=_number, default=b"")
    rows = max(map(int, set(CELL_ROW.findall(xml))), default=0)
    if _number(letters) * rows > MAX_CELLS:
        raise BadInput(
            f"A tab reaches to cell {letters[:7].decode()}{rows}, and the limit is {MAX_CELLS:,} cells. "
            + SMALLER
        )
    # A row or a cell need not say where it is, and then follows the one before it.
    if UNPLACED.search(xml):
        widths = [len(CELL.findall(row)) for row in ROW.split(xml, MAX_LINES)]
        if max(_number(letters), *widths) * max(rows, len(widths)) > MAX_CELLS:
            raise BadInput(f"A tab has more than {MAX_CELLS:,} cells. {SMALLER}")


def _number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[6::-1]))


def _shown(value: object) -> str:
    """A cell as a spreadsheet shows it: 7 is not 7.0, and a date has no midnight.

    A number has 15 digits, unless it is whole: a script may have written an id of 16.
    """
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        if value.is_integer():
            return str(int(Decimal(repr(value))))
        return format(Decimal(f"{value:.15g}"), "f")
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
