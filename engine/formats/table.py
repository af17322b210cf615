"""Reads rows under a header, whether they came from a CSV file or from flat JSON records."""

from collections.abc import Iterable, Mapping, Sequence

from engine.errors import BadInput
from engine.formats.builder import Builder
from engine.formats.columns import Layout
from engine.formats.spelling import listed

Row = tuple[str, Sequence[str] | Mapping[int, str]]


def read_table(sheet: Builder, header: Sequence[str], layout: Layout, rows: Iterable[Row]) -> None:
    used = layout.used
    if unread := [name for column, name in enumerate(header) if name and column not in used]:
        sheet.warn(f"These columns were not read: {listed(unread)}.")
    for where, cells in rows:
        item = sheet.item(
            None if layout.item is None else cells[layout.item].strip(),
            None if layout.text is None else cells[layout.text].strip(),
            where,
        )
        for column, name in layout.groups.items():
            sheet.group(item, name, cells[column].strip(), where)
        for column, rater in layout.raters.items():
            sheet.vote(item, rater, cells[column].strip(), where)
        if layout.label is not None and (answer := cells[layout.label].strip()):
            rater = "" if layout.rater is None else cells[layout.rater].strip()
            if not rater and layout.rater is not None:
                raise BadInput(f"{where}: there is an answer but no rater. Say who gave it.")
            sheet.vote(item, rater, answer, where)
