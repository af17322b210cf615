"""A table row as an item: its features by column, each a number, a category's name, or None if missing."""

import json
from collections.abc import Mapping
from functools import lru_cache

from engine.formats.spelling import fold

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
