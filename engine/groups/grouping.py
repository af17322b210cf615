"""From values as people gave them to one group for each row. None is a missing value throughout."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import Literal

import numpy as np

from engine.errors import BadInput
from engine.formats.cells import cell, numbers, place
from engine.formats.rows import written
from engine.formats.spelling import Spellings, fold, listed, quoted

UNKNOWN = "unknown"
MAX_GROUPS = 50
MAX_LEVELS = 20
Values = Sequence[str | None]


@dataclass(frozen=True, eq=False)
class Grouping:
    """One attribute, such as sex. `codes` holds each row's place in `names`, or -1 if it is unknown."""

    attribute: str
    names: list[str]
    codes: np.ndarray

    @property
    def unknown(self) -> int:
        return int((self.codes < 0).sum())

    @property
    def values(self) -> list[str | None]:
        return [self.names[code] if code >= 0 else None for code in self.codes]


@dataclass(frozen=True)
class Perceived:
    """Several people's perceptions as one value: None if nobody answered, or if the mode is tied.

    `agreement` is the share of the `raters` who gave the commonest answer.
    """

    value: str | None
    raters: int
    agreement: float | None


def perceive(ratings: Values, how: Literal["mode", "mean"] = "mode", order: Sequence[str] = ()) -> Perceived:
    """Combine one item's ratings. A mean is of numbers or, given their `order`, of bands such as 26-35."""
    rated = group("rating", ratings)
    given = [value for value in rated.values if value is not None]
    if not given:
        return Perceived(None, 0, None)
    (first, most), *rest = Counter(given).most_common(2)
    value: str | None
    if how == "mode":
        value = None if rest and rest[0][1] == most else first
    elif order:
        value = order[math.floor(levels(given, order, "rating").mean() + 0.5)]
    else:
        known = [each for each in numbers(given, "rating") if not math.isnan(each)]
        value = f"{fmean(known):g}" if known else None
    return Perceived(value, len(given), most / len(given))


def merge(values: Values, into: Mapping[str, str], *, others: str | None = None) -> list[str | None]:
    """Rename values by `into`, old to new. Given `others`, every known value not in `into` becomes that."""
    renamed = {fold(old): new for old, new in into.items()}
    merged = (renamed.get(_key(value), others or value) if _key(value) else None for value in values)
    return [None if is_unknown(value) else value for value in merged]


def band(
    values: Values,
    cuts: Sequence[float],
    names: Sequence[str] = (),
    *,
    column: str = "value",
    where: Sequence[str] = (),
) -> list[str | None]:
    """Bin numbers. Each cut is the lowest value of the band above it."""
    if not cuts or not all(map(math.isfinite, cuts)) or any(a >= b for a, b in pairwise(cuts)):
        raise BadInput(f"The cuts for {quoted(column)} must be numbers that rise, such as 10,15.")
    edges = list(map(written, cuts))
    middle = [f"{low} to under {high}" for low, high in pairwise(edges)]
    names = names or [f"under {edges[0]}", *middle, f"{edges[-1]} and over"]
    if len(names) != len(cuts) + 1:
        raise BadInput(
            f"The cuts make {len(cuts) + 1} bands of {quoted(column)}, but {len(names)} levels are named. "
            "Give one cut fewer than there are levels."
        )
    parsed = numbers([value if _key(value) else None for value in values], column, where)
    return [None if math.isnan(each) else names[bisect_right(cuts, each)] for each in parsed]


def group(attribute: str, values: Values) -> Grouping:
    """Spellings that differ only in case or spacing are one group. Blank, NA and "unknown" are unknown."""
    keys = {value: _key(value) for value in set(values)}
    spellings = Spellings("group")
    for value in values:
        if keys[value]:
            spellings.key(str(value), quoted(attribute))
    usual = spellings.usual()
    _limit(attribute, len(usual))
    code = {key: at for at, key in enumerate(sorted(usual))}
    codes = np.array([code.get(keys[value], -1) for value in values], dtype=np.intp)
    return Grouping(attribute, [usual[key] for key in code], codes)


def cross(groupings: Sequence[Grouping]) -> Grouping:
    """The intersections that occur, named like "F, urban". A row is unknown if any of its values is."""
    attribute = " and ".join(each.attribute for each in groupings)
    parts = np.column_stack([each.codes for each in groupings])
    known = (parts >= 0).all(axis=1)
    cells, found = np.unique(parts[known], axis=0, return_inverse=True)
    _limit(attribute, len(cells))
    codes = np.full(len(parts), -1, dtype=np.intp)
    codes[known] = found.ravel()
    names = [", ".join(each.names[at] for each, at in zip(groupings, row, strict=True)) for row in cells]
    if len(set(names)) < len(names):
        raise BadInput(
            f"Two intersections of {quoted(attribute)} share a name. Remove commas from the groups."
        )
    return Grouping(attribute, names, codes)


def levels(values: Values, order: Sequence[str], column: str, where: Sequence[str] = ()) -> np.ndarray:
    """Each answer's place in `order`, or -1 where there is none."""
    code = {fold(level): at for at, level in enumerate(order)}
    if not 2 <= len(code) == len(order) <= MAX_LEVELS:
        raise BadInput(f"A scale needs from 2 to {MAX_LEVELS} different levels.")
    found = {value: code.get(fold(value or ""), None if cell(value) else -1) for value in set(values)}
    for row, value in enumerate(values):
        if found[value] is None:
            raise BadInput(
                f"{place(where, row)}: {quoted(column)} has {quoted(str(value))}, which is not one of the "
                f"levels ({listed(order)}). Correct it, add it to the levels, or cut numbers into bands."
            )
    return np.array([found[value] for value in values], dtype=np.intp)


def is_unknown(value: str | None) -> bool:
    return not _key(value)


def _key(value: str | None) -> str:
    return "" if (key := cell(value)) == UNKNOWN else key


def _limit(attribute: str, groups: int) -> None:
    if groups > MAX_GROUPS:
        raise BadInput(
            f"{quoted(attribute)} has {groups:,} groups, and the limit is {MAX_GROUPS}. "
            "Merge some, cut numbers into bands, or cross fewer columns."
        )
