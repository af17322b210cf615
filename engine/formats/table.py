"""Reads rows under a header, whether they came from a CSV file, a workbook or flat JSON records."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from engine.errors import BadInput
from engine.formats.builder import Builder
from engine.formats.columns import plain, sources_in
from engine.formats.layouts import Layout, lay_out, lay_out_as_told, roles
from engine.formats.limits import MAX_COLUMNS
from engine.formats.rows import Features
from engine.formats.sheet import NOT_PEOPLE, Column
from engine.formats.spelling import fold, listed

Row = tuple[str, Sequence[str] | Mapping[int, str]]
# A preview shows the first values of a column, and guesses what it holds from the rest.
SHOWN_ROWS, SAMPLE_ROWS = 3, 200
TOTALS = ("total", "totals", "total:", "grand total")


@dataclass(frozen=True)
class Told:
    """What the user says about the columns: which are raters', or else the role of each by its name."""

    raters: Sequence[str] = ()
    roles: Mapping[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.raters or self.roles)

    @property
    def names(self) -> Sequence[str]:
        """What the header is known to hold."""
        return [*self.raters, *self.roles]


def describe(
    sheet: Builder, header: Sequence[str], sample: Sequence[Sequence[str]], told: Told, where: str
) -> Layout:
    """The layout of a table. Its columns are noted first, so that a preview can show them if it has none."""
    if len(header) > MAX_COLUMNS:
        raise BadInput(f"{where}: a file may have at most {MAX_COLUMNS:,} columns.")

    def note(taken: Sequence[str]) -> None:
        cells = ([row[at].strip() for row in sample if at < len(row)] for at in range(len(header)))
        sheet.columns = [
            Column(name, role, values[:SHOWN_ROWS], values)
            for name, role, values in zip(header, taken, cells, strict=True)
            if name
        ]

    note([told.roles.get(name, "") for name in header] if told.roles else roles(header))
    if told.roles:
        return lay_out_as_told(header, told.roles, where)
    layout = lay_out(header, told.raters, where)
    note(roles(header, layout))
    return layout


def origin_column(header: Sequence[str]) -> int | None:
    return next((column for column, name in enumerate(header) if plain(name) == "origin"), None)


def refuse_totals(first_cell: str, where: str) -> None:
    if fold(first_cell) in TOTALS:
        raise BadInput(f"{where}: this looks like a row of totals, not an item. Remove it.")


def read_table(sheet: Builder, header: Sequence[str], layout: Layout, rows: Iterable[Row]) -> None:
    used, origins = layout.used, origin_column(header)
    if unread := [name for column, name in enumerate(header) if name and column not in used | {origins}]:
        sheet.warn(f"These columns were not read: {listed(unread)}.")
    texts_alone = used <= {layout.item, layout.text}
    sheet.sources |= sources_in(header[column] for column in layout.groups)
    features = Features(layout.features) if layout.features else None
    first = min(used, default=0)
    for where, cells in rows:
        id = None if layout.item is None else cells[layout.item].strip()
        if features:
            refuse_totals(cells[first], where)
            item = sheet.row(id, features.read(cells, where), where)
        else:
            item = sheet.item(id, None if layout.text is None else cells[layout.text].strip(), where)
        if texts_alone:
            continue
        origin = "" if origins is None else fold(cells[origins])
        origin = origin if origin in NOT_PEOPLE else ""
        for column, name in layout.groups.items():
            sheet.group(item, name, cells[column].strip(), where)
        for column, rater in layout.raters.items():
            sheet.vote(item, rater, cells[column].strip(), where, origin)
        if layout.label is not None and (answer := cells[layout.label].strip()):
            rater = "" if layout.rater is None else cells[layout.rater].strip()
            if not rater and layout.rater is not None:
                raise BadInput(f"{where}: there is an answer but no rater. Say who gave it.")
            sheet.vote(item, rater, answer, where, origin)
