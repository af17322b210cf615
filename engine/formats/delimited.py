"""CSV and TSV as people save them: finds the delimiter and the header, and numbers the rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

from engine.errors import BadInput
from engine.formats import decimals, label_studio, own
from engine.formats.builder import Builder
from engine.formats.cells import NUMBER
from engine.formats.columns import recognised
from engine.formats.formulas import GUARD, as_typed
from engine.formats.layouts import Layout
from engine.formats.limits import MAX_CELLS, MAX_COLUMNS, MAX_TEXT
from engine.formats.notes import Notes
from engine.formats.spelling import listed
from engine.formats.table import SAMPLE_ROWS, Told, describe, read_table

DELIMITERS = ",;\t|"
ROWS_SEARCHED = 20
CHARACTERS_SEARCHED = 200_000
QUOTED = r'"(?:[^"]++|"")*+"'


@dataclass(frozen=True)
class Header:
    names: list[str]
    row: int
    delimiter: str
    known: int


def find_header(text: str, raters: Sequence[str], delimiters: str = DELIMITERS) -> Header | None:
    """The first row with two known names, or else the first with one. Rows above it are a title."""
    found = []
    for delimiter in delimiters:
        widest = above = 0
        with suppress(csv.Error):
            rows = enumerate(_reader(text[:CHARACTERS_SEARCHED], delimiter, strict=False), 1)
            for number, row in islice(((n, row) for n, row in rows if "".join(row).strip()), ROWS_SEARCHED):
                names = [cell.strip() for cell in row]
                # Under a header, a row that is no wider is data, even if its values read like names.
                if (filled := sum(map(bool, names))) > widest:
                    known = recognised(names[:MAX_COLUMNS], raters)
                    # So is one with numbers and a lone "worker", under a header of names that are not known.
                    if known == 1 and filled <= above and any(map(NUMBER.fullmatch, names[:MAX_COLUMNS])):
                        known = 0
                    found.append(Header(names, number, delimiter, known))
                    widest, above = filled if known else widest, max(above, filled)
    if not found:
        return None
    if any(header.known for header in found):
        return min(found, key=lambda h: (-min(h.known, 2), h.row, -h.known, -len(h.names)))
    # No name is known. A table shows as a width that most rows share, and starts at the first of them.
    shapes = Counter((h.delimiter, len(h.names)) for h in found)
    rows_seen = len({h.row for h in found})
    table = [
        h for h in found if sum(map(bool, h.names)) > 1 and shapes[h.delimiter, len(h.names)] > rows_seen / 2
    ]
    return min(table or found, key=lambda h: (h.row, -len(h.names)))


def rows_under(
    header: Header, text: str, notes: Notes, *, guarded: bool, numeric: Collection[int] = ()
) -> Iterator[tuple[str, list[str]]]:
    """Each row's place and cells. Every reader of a table gets its rows here.

    `guarded` says that an apostrophe may stand before a cell to keep it from running as a formula.
    `numeric` has the columns that may be of numbers, and so are neither ids nor texts.
    """
    # A row is split whole, before its cells can be counted.
    if text.count(header.delimiter) > MAX_CELLS:
        raise BadInput(f"The file has more than {MAX_CELLS:,} cells. Delete its unused columns, or split it.")
    if numeric and decimals.may_need_reading(text, header.delimiter):
        again = partial(rows_under, header, text, guarded=guarded)
        return decimals.plain_numbers(again, numeric, header.delimiter, notes)
    rows = _rows(notes, text, header)
    return _without_guards(notes, rows) if guarded and GUARD.search(text) else rows


def read_delimited(sheet: Builder, text: str, header: Header, told: Told, *, guarded: bool = True) -> None:
    where, rows = f"Row {header.row}", rows_under(header, text, sheet, guarded=guarded)
    records = ((where, dict(zip(header.names, cells, strict=False))) for where, cells in rows)
    if own.is_export(header.names) and not told:
        own.read_export(sheet, header.names, records)
    elif label_studio.is_flat(header.names) and not told:
        label_studio.read_flat(sheet, header.names, records, where)
    else:
        layout = _layout(sheet, text, header, told)
        rows = rows_under(header, text, sheet, guarded=guarded, numeric=layout.numeric)
        read_table(sheet, header.names, layout, rows)


def _layout(sheet: Builder, text: str, header: Header, told: Told) -> Layout:
    where, sample = f"Row {header.row}", []
    with suppress(csv.Error):
        below = islice(_reader(text[:CHARACTERS_SEARCHED], header.delimiter, strict=False), header.row, None)
        sample = list(islice((row for row in below if "".join(row).strip()), SAMPLE_ROWS))
    try:
        return describe(sheet, header.names, sample, told, where)
    except BadInput:
        if header.known or told:
            raise
        raise BadInput(
            f'{where}: expected a header such as "item,text,rater,label" or "text", but found '
            f"{listed(header.names)}. Add one or, if each rater has a column, name those columns as the "
            "raters. A file with one text on each line needs no header if its name ends in .txt."
        ) from None


def _reader(text: str, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    # A strict reader takes spaces after a closing quote for a broken cell.
    if re.search(rf'" +(?:[{delimiter}\n]|\Z)', text):
        text = re.sub(rf"(?m)(?:^|(?<=[{delimiter}])) *+({QUOTED}) *+", r"\1", text)
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _numbered(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, row in enumerate(_reader(text, delimiter, strict=True), 1):
            yield number, row
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"a quote is never closed, or a cell is far over the limit of {MAX_TEXT:,} characters."
        else:
            cause = "a cell opens with a quote that is not closed where the cell ends."
        raise BadInput(
            f'Row {number + 1}: {cause} Put the whole cell in quotes, and write each quote inside it as "".'
        ) from None


def _rows(sheet: Notes, text: str, header: Header) -> Iterator[tuple[str, list[str]]]:
    width = max(column for column, name in enumerate(header.names) if name) + 1
    first: tuple[str, int] | None = None
    for number, row in _numbered(text, header.delimiter):
        if number == header.row or not "".join(row).strip():
            continue
        where = f"Row {number}"
        if number < header.row:
            sheet.warn("Text above the header was not read.", where)
            continue
        if width > 1 and row[0].strip() == header.names[0] and list(map(str.strip, row)) == header.names:
            sheet.warn("A repeat of the header was not read.", where)
            continue
        # Some programs end every row with a delimiter. In one row alone, it shows that cells have shifted.
        first = first or (where, max(len(row), len(header.names)))
        if len(row) > width and (len(row) > first[1] or "".join(row[width:]).strip()):
            raise _too_many(where, len(row), width, header.delimiter)
        if len(row) < first[1] and first[1] > len(header.names):
            raise _too_many(*first, width, header.delimiter)
        if len(row) < width:
            sheet.warn("There are fewer cells than in the header; the last were taken as empty.", where)
            row += [""] * (width - len(row))
        yield where, row


def _without_guards(sheet: Notes, rows: Iterator[tuple[str, list[str]]]) -> Iterator[tuple[str, list[str]]]:
    for where, row in rows:
        typed = [as_typed(cell) for cell in row]
        if typed != row:
            sheet.warn("An apostrophe that keeps a cell from running as a formula was removed.", where)
        yield where, typed


def _too_many(where: str, cells: int, width: int, delimiter: str) -> BadInput:
    name = {",": "a comma", ";": "a semicolon", "\t": "a tab", "|": "a bar"}[delimiter]
    lines = ", or remove the header and save the texts as a .txt file" if width == 1 else ""
    return BadInput(
        f"{where}: there are too many cells, {cells:,} where the header names {width:,}. "
        f"Put quotes round any text that contains {name}{lines}."
    )
