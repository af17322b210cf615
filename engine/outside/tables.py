"""Small tables with named columns: uploaded scores, and lists of terms or names."""

import csv
import io
from collections.abc import Collection, Iterator

from engine.errors import BadInput
from engine.formats import MAX_BYTES, fold
from engine.formats.decoding import decode


def read_rows(data: bytes, *needed: Collection[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place and cells, by folded column name. The header must have one of each of `needed`."""
    if len(data) > MAX_BYTES:
        raise BadInput(f"The file is larger than the limit of {MAX_BYTES >> 20} MB.")
    text, number, found = decode(data, "Row").lstrip("\n"), 0, False
    try:
        for delimiter in ",;\t":
            rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            header = [fold(name) for name in next(rows, [])]
            if all(set(names) & set(header) for names in needed):
                break
        else:
            wanted = ", ".join(" or ".join(f'"{name}"' for name in names) for names in needed)
            raise BadInput(f"Row 1: expected a header with the columns {wanted}.")
        if repeated := [name for name in header if name and header.count(name) > 1]:
            raise BadInput(f'Row 1: two columns are named "{repeated[0]}". Rename or remove one.')
        for number, row in enumerate(rows, 2):
            if "".join(row[len(header) :]).strip():
                raise BadInput(f"Row {number}: there are more cells than columns. Check its quotes.")
            if "".join(row).strip():
                cells, found = [*map(str.strip, row), *[""] * len(header)], True
                yield f"Row {number}", dict(zip(header, cells, strict=False))
    except csv.Error:
        raise BadInput(f"Row {number + 1}: a quote is never closed, or a cell is far too long.") from None
    if not found:
        raise BadInput("The file has no rows to read.")
