"""A rubric is a grid: a row for each dimension to look at, and in it a description of each answer."""

import csv
import io
from collections.abc import Sequence
from typing import TypedDict

from accounts.errors import Refused
from engine.formats import fold

MOST_DIMENSIONS = 20
LONGEST_NAME = 100
LONGEST_CELL = 1_000


class Dimension(TypedDict):
    dimension: str
    levels: list[str]


def _tidy(cell: str) -> str:
    return "\n".join(cell.splitlines()).strip()


def is_blank(row: Dimension) -> bool:
    return not "".join([row["dimension"], *row["levels"]]).strip()


def checked(rubric: Sequence[Dimension], answers: Sequence[str]) -> list[Dimension]:
    """The rubric as it is stored, without its empty rows. A cell may be empty."""
    rows: dict[str, Dimension] = {}
    for number, row in enumerate(rubric, 1):
        if is_blank(row):
            continue
        name, levels = " ".join(row["dimension"].split()), [_tidy(cell) for cell in row["levels"]]
        if not 0 < len(name) <= LONGEST_NAME:
            raise Refused(f"Row {number} of the rubric needs a name, of up to {LONGEST_NAME} characters.")
        if len(levels) != len(answers):
            raise Refused(f"{name} needs a description for each of: {', '.join(answers)}.")
        if not any(levels):
            raise Refused(f"Describe at least one level of {name}, or remove its row.")
        if max(map(len, levels)) > LONGEST_CELL:
            raise Refused(f"A description of {name} has over {LONGEST_CELL:,} characters. Shorten it.")
        if fold(name) in rows:
            raise Refused(f"The rubric has two rows named {name}. Give each a name of its own.")
        rows[fold(name)] = {"dimension": name, "levels": levels}
    if len(rows) > MOST_DIMENSIONS:
        raise Refused(f"A rubric can have at most {MOST_DIMENSIONS} dimensions.")
    return list(rows.values())


def joined(row: Dimension, members: Sequence[Sequence[int]]) -> Dimension:
    """The row on a scale whose levels are those groups of the present ones."""
    cells = [dict.fromkeys(filter(None, (row["levels"][old] for old in group))) for group in members]
    return {"dimension": row["dimension"], "levels": ["\nOr: ".join(cell) for cell in cells]}


def pasted(text: str, choices: Sequence[tuple[int, str]]) -> list[Dimension]:
    """Cells as a spreadsheet copies them.

    A first row or column of the answers' names says which is which. Without one, they are as in `choices`.
    """
    reader = csv.reader(io.StringIO(text, newline=""), "excel-tab", strict=True)
    try:
        rows = [row for row in reader if "".join(row).strip()]
    except csv.Error:
        raise Refused(
            "A pasted cell starts with a quotation mark that is not closed where the cell ends. "
            "Remove that mark, and paste again."
        ) from None
    width = max((at + 1 for row in rows for at, cell in enumerate(row) if cell.strip()), default=0)
    names, order = {fold(name): index for index, name in choices}, [index for index, _ in choices]
    if width > MOST_DIMENSIONS + 1 or len(rows) > MOST_DIMENSIONS + 1:
        raise Refused(f"A rubric can have at most {MOST_DIMENSIONS} dimensions.")
    rows = [(row + [""] * width)[:width] for row in rows]
    for grid in rows, [list(column) for column in zip(*rows, strict=True)]:
        if grid and sorted(map(fold, grid[0][1:])) == sorted(names):
            order, rows = [names[fold(name)] for name in grid[0][1:]], grid[1:]
            break
    if not rows or len(rows[0]) != len(order) + 1:
        raise Refused(
            f"Copy {len(order) + 1} columns from the spreadsheet: the dimension, then "
            f"{', '.join(name for _, name in choices)}. What was pasted has {width}."
        )
    return [
        {"dimension": name, "levels": [cell for _, cell in sorted(zip(order, cells, strict=True))]}
        for name, *cells in rows
    ]
