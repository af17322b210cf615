"""JSON records whose fields are the columns of a table."""

from collections.abc import Iterator, Sequence

from engine.errors import BadInput
from engine.formats.builder import Builder
from engine.formats.columns import lay_out
from engine.formats.records import Record, names_in, scalar
from engine.formats.spelling import fold, quoted
from engine.formats.table import Row, read_table


def read_records(sheet: Builder, records: list[Record], raters: Sequence[str]) -> None:
    spelt = names_in(fields for _, fields in records)
    # "Label" in one record and "label" in the next are one column.
    names: dict[str, str] = {}
    for name in spelt:
        names.setdefault(fold(name), name.strip())
    positions = {key: column for column, key in enumerate(names)}
    header = list(names.values())
    layout = lay_out(header, raters, records[0][0])
    used = layout.used
    columns = {name: column for name in spelt if (column := positions[fold(name)]) in used}

    def rows() -> Iterator[Row]:
        for where, fields in records:
            cells = dict.fromkeys(used, "")
            for name, value in fields.items():
                if (column := columns.get(name)) is None:
                    continue
                if cells[column]:
                    raise BadInput(f"{where}: two fields are named {quoted(name)}. Keep one.")
                cells[column] = scalar(value, name, where)
            yield where, cells

    read_table(sheet, header, layout, rows())
