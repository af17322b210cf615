"""Writes a table piece by piece, in forms that `read_sheet` reads and in which text stays text."""

import csv
import io
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from engine.formats.formulas import as_text

# Rows come in runs, each of which is written and sent before the next is fetched.
Runs = Iterable[Sequence[Sequence[str]]]
ROWS_IN_A_TAB = 1_048_575


def _csv(header: Sequence[str], runs: Runs) -> Iterator[bytes]:
    # Without a byte-order mark, Excel does not read the file as UTF-8.
    yield "\ufeff".encode()
    for rows in chain([[header]], runs):
        text = io.StringIO()
        guarded = {cell: safe for cell in set(chain.from_iterable(rows)) if (safe := as_text(cell)) != cell}
        csv.writer(text).writerows(
            (map(guarded.get, row, row, strict=True) for row in rows) if guarded else rows
        )
        yield text.getvalue().encode()


def _json_lines(header: Sequence[str], runs: Runs) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for rows in runs:
        text = "".join([encode(dict(zip(header, row, strict=True))) + "\n" for row in rows])
        # Many programs end a line at these too.
        for separator in "\x85\u2028\u2029":
            text = text.replace(separator, f"\\u{ord(separator):04x}")
        yield text.encode()


def _xlsx(header: Sequence[str], runs: Runs) -> Iterator[bytes]:
    """A workbook is a ZIP that is whole only at its end, so it is built on disk before it is sent."""
    from xlsxwriter import Workbook

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile(dir=folder) as file:
        with Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book:
            for number, row in enumerate(chain.from_iterable(runs)):
                if number % ROWS_IN_A_TAB == 0:
                    tab = book.add_worksheet()
                    tab.write_row(0, 0, header, book.add_format({"bold": True}))
                    tab.freeze_panes(1, 0)
                    tab.set_column(1, 1, 70)
                for column, cell in enumerate(row):
                    if cell:
                        tab.write_string(number % ROWS_IN_A_TAB + 1, column, cell)
        file.seek(0)
        yield from iter(lambda: file.read(1 << 16), b"")


class Format(NamedTuple):
    name: str
    content_type: str
    write: Callable[[Sequence[str], Runs], Iterator[bytes]]


FORMATS = {
    "csv": Format("CSV", "text/csv; charset=utf-8", _csv),
    "xlsx": Format("Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _xlsx),
    "jsonl": Format("JSON Lines", "application/jsonl", _json_lines),
}
