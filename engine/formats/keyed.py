"""A table of groups, keyed by id."""

from collections.abc import Sequence

from engine.errors import BadInput
from engine.formats.columns import find
from engine.formats.reader import preview, read_sheet
from engine.formats.sheet import Sheet
from engine.formats.spelling import fold, listed


def read_groups(data: bytes, name: str, *, id_column: str = "", columns: Sequence[str] = ()) -> Sheet:
    """Ids with their groups. Unless told, the id's column is found by its name and the rest are groups."""
    if not (id_column and columns):
        seen = preview(data, name)
        if not (header := [column.name for column in seen.columns]):
            raise BadInput(seen.problem or "Give a plain table, with a column of ids and one for each group.")
        if not id_column:
            if (found := find(header, "item", "The header")) is None:
                raise BadInput(f"Say which column holds the items' ids. The columns are {listed(header)}.")
            id_column = header[found]
        # Labels and texts that came along are no groups.
        columns = columns or [column.name for column in seen.columns if column.role in ("", "group")]
    groups = {column: "group" for column in columns if fold(column) != fold(id_column)}
    return read_sheet(data, name, columns={id_column: "item", **groups})
