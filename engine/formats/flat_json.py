"""JSON records whose fields are the columns of a table."""

from collections.abc import Iterator

from engine.errors import BadInput
from engine.formats.builder import Builder
from engine.formats.records import Record, names_in, scalar
from engine.formats.spelling import fold, quoted
from engine.formats.table import SAMPLE_ROWS, Row, Told, describe, origin_column, read_table


def read_records(sheet: Builder, records: list[Record], told: Told) -> None:
    spelt = names_in(fields for _, fields in records)
    # "Label" in one record and "label" in the next are one column.
    names: dict[str, str] = {}
    for name in spelt:
        names.setdefault(fold(name), name)
    positions = {key: column for column, key in enumerate(names)}
    header = [name.strip() for name in names.values()]
    sample = [[str(fields.get(name) or "") for name in names.values()] for _, fields in records[:SAMPLE_ROWS]]
    layout = describe(sheet, header, sample, told, records[0][0])
    used, origins = layout.used, origin_column(header)
    columns = {name: positions[fold(name)] for name in spelt}

    def rows() -> Iterator[Row]:
        for where, fields in records:
            cells = dict.fromkeys(used if origins is None else {*used, origins}, "")
            for name, value in fields.items():
                column = columns[name]
                if column not in used and not (column == origins and isinstance(value, str)):
                    continue
                if cells[column]:
                    raise BadInput(f"{where}: two fields are named {quoted(name)}. Keep one.")
                cells[column] = scalar(value, name, where)
            yield where, cells

    read_table(sheet, header, layout, rows())
