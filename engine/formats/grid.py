"""Any table as named columns of text, for features, groups and predictions."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import BadInput
from engine.formats import archives, workbook
from engine.formats.builder import Builder
from engine.formats.decoding import decode
from engine.formats.delimited import _rows, find_header
from engine.formats.limits import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from engine.formats.spelling import fold, listed, quoted

# How programs and people write a gap among numbers. "None" is left out: it is often a real category.
GAPS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "?", "-", ".", "<na>"})
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)
LARGEST = 1e30


@dataclass(frozen=True)
class Grid:
    """Columns of equal length, by name. `where` has each row's place in the file."""

    columns: dict[str, list[str]]
    where: list[str]
    warnings: list[str]

    def name(self, wanted: str) -> str:
        """The column's name as the file spells it."""
        for name in self.columns:
            if fold(name) == fold(wanted):
                return name
        raise BadInput(f"There is no column {quoted(wanted)}. The columns are {listed(self.columns)}.")


class _Notes(Builder):
    """Keeps each of the row reader's warnings, with the first place where it arose."""

    def __init__(self) -> None:
        super().__init__()
        self.first: dict[str, str] = {}

    def warn(self, message: str, where: str = "") -> None:
        self.first.setdefault(message, f"{where}: {message}")


def read_grid(data: bytes, needed: Sequence[str]) -> Grid:
    """The table in a CSV, TSV or xlsx file. The `needed` column names tell its header from a title."""
    if len(data) > MAX_BYTES:
        raise BadInput(f"The file is larger than the limit of {MAX_BYTES >> 20} MB.")
    book = data.startswith(archives.SIGNATURES) and workbook.is_workbook(data)
    texts = workbook.tabs(data).values() if book else [decode(data, "Row")]
    found = [(header, text) for text in texts if (header := find_header(text, needed))]
    if not found:
        raise BadInput("The file has no header and no rows.")
    fitting = [each for each in found if set(map(fold, needed)) <= set(map(fold, each[0].names))]
    if len(fitting) > 1:
        raise BadInput("More than one tab has these columns. Hide the others, or save one as its own file.")
    header, text = (fitting or found)[0]
    if len(header.names) > MAX_COLUMNS:
        raise BadInput(f"Row {header.row}: a file may have at most {MAX_COLUMNS:,} columns.")
    names = [fold(name) for name in header.names if name]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise BadInput(f"Row {header.row}: two columns are named {quoted(repeated[0])}. Rename one.")

    notes, where, rows = _Notes(), list[str](), list[list[str]]()
    for place, row in _rows(notes, text, header):
        if len(rows) >= min(MAX_ROWS, MAX_CELLS // len(names)):
            raise BadInput(f"A table may have at most {MAX_ROWS:,} rows and {MAX_CELLS:,} cells.")
        where.append(place)
        rows.append(row)
    if not rows:
        raise BadInput("The file has a header but no rows.")
    columns = {name: [row[at].strip() for row in rows] for at, name in enumerate(header.names) if name}
    return Grid(columns, where, list(notes.first.values()))


def cell(value: object) -> str:
    """A value from a file or from JSON, folded for comparing; "" if it is missing."""
    folded = "" if value is None else fold(str(value))
    return "" if folded in GAPS else folded


def number(value: object) -> float | None:
    """The value as a number: NaN if it is missing, None if it is something else."""
    text = cell(value).replace("\u2212", "-")
    if text in ("", "none"):
        return math.nan
    return float(text) if NUMBER.fullmatch(text) and abs(float(text)) < LARGEST else None


def numbers(values: Sequence[object], column: str, where: Sequence[str] = ()) -> list[float]:
    """A column of numbers, with NaN for each gap."""
    parsed = {text: number(text) for text in set(map(str, values))}
    found = []
    for row, value in enumerate(map(str, values)):
        if (each := parsed[value]) is None:
            raise BadInput(
                f"{place(where, row)}: {quoted(column)} holds numbers, but here it has {quoted(value)}. "
                "Write a plain number such as 1234.5, or leave the cell empty."
            )
        found.append(each)
    return found


def place(where: Sequence[str], row: int) -> str:
    return where[row] if where else f"Row {row + 1}"
