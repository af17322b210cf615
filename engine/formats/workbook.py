"""Excel workbooks. Each tab becomes CSV text, so that one set of rules finds its header and reads it."""

import csv
import io
import re
import zipfile
from datetime import datetime, time

from engine.errors import BadInput
from engine.formats.archives import opened, unpack
from engine.formats.decoding import newlines
from engine.formats.limits import MAX_CELLS, MAX_WORKBOOK_BYTES

MAIN_PART = "xl/workbook.xml"
CELL_COLUMN = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)\d""")
CELL_ROW = re.compile(rb"""\sr\s*=\s*["'][A-Za-z]*(\d{1,12})""")


def is_workbook(data: bytes) -> bool:
    with opened(data) as archive:
        return MAIN_PART in archive.namelist()


def tabs(data: bytes) -> dict[str, str]:
    """Each visible tab that holds anything, by name."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with opened(data) as archive:
        _refuse_vast(archive)
    found = {}
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for tab in book.sheets_metadata:
            if tab.typ == SheetTypeEnum.WorkSheet and tab.visible == SheetVisibleEnum.Visible:
                rows = book.get_sheet_by_name(tab.name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                text = io.StringIO()
                writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
                writer.writerows(map(_shown, row) for row in rows)
                if rows:
                    found[tab.name] = newlines(text.getvalue())
    except CalamineError:
        raise BadInput('The workbook is damaged. Save it again, as .xlsx or "CSV UTF-8".') from None
    return found


def _refuse_vast(archive: zipfile.ZipFile) -> None:
    """A tab is loaded as a full grid, so one stray cell far away could use up the machine's memory."""
    for _, xml in unpack(archive, archive.infolist(), MAX_WORKBOOK_BYTES):
        if b"sheetData" not in xml:
            continue
        letters = max({each.upper() for each in CELL_COLUMN.findall(xml)}, key=_number, default=b"A")
        rows = max(map(int, set(CELL_ROW.findall(xml))), default=0)
        if _number(letters) * rows > MAX_CELLS:
            raise BadInput(
                f"A tab reaches to cell {letters[:7].decode()}{rows}, and the limit is {MAX_CELLS:,} cells. "
                'Delete the unused rows and columns, or save it as "CSV UTF-8".'
            )


def _number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[6::-1]))


def _shown(value: object) -> str:
    """A cell as a spreadsheet shows it: 7 is not 7.0, and a date has no midnight."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
