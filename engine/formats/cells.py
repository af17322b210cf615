"""A table's cells as numbers, categories and gaps."""

import math
import re
from collections.abc import Mapping, Sequence

from engine.errors import BadInput
from engine.formats.spelling import fold, quoted

CELL_ERRORS = frozenset(
    {"#N/A", "#CALC!", "#DIV/0!", "#ERROR!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!"}
)
# How programs and people write a gap among numbers. "None" is left out: it is often a real category.
GAPS = frozenset({"", "na", "n/a", "nan", "null", "?", "-", ".", "<na>", *map(fold, CELL_ERRORS)})
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)
LARGEST = 1e30
# A column is of numbers when this share of its values look like them. The rest are then mistakes.
MOSTLY = 0.9
NUMERAL = re.compile(r"[-+(]?[$€£]?\s?\d[\d.,\s']*[%€)]?")
IDENTIFIER = re.compile(r"(.*[ _.-])?(id|uuid)|item|index|row|unnamed: \d+")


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


def mostly_numbers(uses: Mapping[str, int]) -> bool:
    """Whether a column is of numbers, given how often it has each folded value."""
    given = {value: count for value, count in uses.items() if value not in ("", "none")}
    numeric = sum(n for value, n in given.items() if number(value) is not None or NUMERAL.fullmatch(value))
    return bool(given) and numeric >= MOSTLY * sum(given.values())


def place(where: Sequence[str], row: int) -> str:
    return where[row] if where else f"Row {row + 1}"
