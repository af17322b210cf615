"""Any table as named columns of text, for features, groups and predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from engine.errors import BadInput
from engine.formats import archives, workbook
from engine.formats.cells import IDENTIFIER
from engine.formats.decoding import decode
from engine.formats.delimited import find_header, rows_under
from engine.formats.limits import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from engine.formats.notes import Notes
from engine.formats.spelling import fold, listed, quoted
from engine.formats.table import refuse_totals


@dataclass(frozen=True)
class Grid:
    """Columns of equal length, by name. `where` has each row's place in the file."""

    columns: dict[str, list[str]]
    where: list[str]
    warnings: list[str]

    def find(self, *wanted: str) -> str | None:
        """The first of these columns that the file has, as the file spells it."""
        spelt = {fold(name): name for name in self.columns}
        return next((spelt[key] for key in map(fold, wanted) if key in spelt), None)

    def name(self, *wanted: str) -> str:
        """The same, for a column that must be there."""
        if found := self.find(*wanted):
            return found
        either = " or ".join(map(quoted, wanted))
        # A wide table's list is cut short, so the likeliest come first.
        near = sorted(
            self.columns, key=lambda name: -SequenceMatcher(None, fold(name), fold(wanted[0])).ratio()
        )
        raise BadInput(f"There is no column {either}. The columns are {listed(near)}.")

    def rows(self, *names: str | None) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each row's place, and its cells in these columns. None stands for a column of empty cells."""
        columns = (self.columns[name] if name else [""] * len(self.where) for name in names)
        return zip(self.where, zip(*columns, strict=True), strict=True)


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

    notes, where, rows = Notes(), list[str](), list[list[str]]()
    numeric = [at for at, name in enumerate(header.names) if name and not IDENTIFIER.fullmatch(fold(name))]
    for at, row in rows_under(header, text, notes, guarded=not book, numeric=numeric):
        if len(rows) >= min(MAX_ROWS, MAX_CELLS // len(names)):
            raise BadInput(f"A table may have at most {MAX_ROWS:,} rows and {MAX_CELLS:,} cells.")
        where.append(at)
        rows.append(row)
    if not rows:
        raise BadInput("The file has a header but no rows.")
    refuse_totals(rows[-1][0], where[-1])
    columns = {name: [row[at].strip() for row in rows] for at, name in enumerate(header.names) if name}
    return Grid(columns, where, notes.warnings())
