"""A table row as an item: its features by column, each a number, a category's name, or None if missing."""

import json
import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from engine.formats.cells import cell, numbers
from engine.formats.spelling import check, fold, quoted

Value = float | str | None
LONGEST_FORM = 2_000
NO_VALUES = "No values"
_folded = lru_cache(maxsize=8192)(fold)


def written(value: Value) -> str:
    """A value as a cell that reads back as the same value."""
    return "" if value is None else str(whole(value) if isinstance(value, float) else value)


def whole(number: float) -> float:
    """18, not 18.0."""
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def readable(values: Mapping[str, Value]) -> str:
    """Such as "age: 18 · school: GP", for lists and searches."""
    text = " · ".join([f"{name}: {written(value)}" for name, value in values.items() if value is not None])
    return text[: LONGEST_FORM - 1] + "…" if len(text) > LONGEST_FORM else text or NO_VALUES


def identity(values: Mapping[str, Value]) -> str:
    """Equal for rows that differ only in the order of columns, in empty ones, or in case and spacing."""
    pairs = [
        (_folded(name), _folded(value) if isinstance(value, str) else written(value))
        for name, value in values.items()
        if value is not None
    ]
    return json.dumps(sorted(pairs))


class Features:
    """Reads rows' values. `columns` has each one's name and kind, by its place or key in a row of cells."""

    def __init__(self, columns: Mapping[Any, tuple[str, str]]) -> None:
        for name, _ in columns.values():
            check(name, "feature's name", "The header")
        self._columns = [(at, name, kind, dict[str, Value]()) for at, (name, kind) in columns.items()]
        self._spellings: dict[tuple[str, str], str] = {}

    def read(self, cells: Any, where: str) -> dict[str, Value]:
        values: dict[str, Value] = {}
        for at, name, kind, known in self._columns:
            if (text := cells[at]) not in known:
                known[text] = self._value(text, name, kind, where)
            # An export has two columns for a feature that one file gave as numbers and another as categories.
            if values.get(name) is None:
                values[name] = known[text]
        return values

    def _value(self, text: str, name: str, kind: str, where: str) -> Value:
        if kind == "number":
            (number,) = numbers([text], name, [where])
            return None if math.isnan(number) else whole(number)
        check(text, f"value of {quoted(name)}", where)
        key = cell(text)
        return self._spellings.setdefault((name, key), " ".join(text.split())) if key else None
