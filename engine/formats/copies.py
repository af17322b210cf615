"""Features that are a group under another name, and those that give one away."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from engine.formats.cells import cell, number
from engine.formats.spelling import quoted

Columns = Mapping[str, Sequence[object]]
MOST_COMPARED = 2_000
# A column settles another when it leaves at most this share of the mistakes that guessing makes,
SLIPS = 0.05
# and guessing makes at least this many, so that a handful of rows cannot do it by luck.
FEWEST_MISTAKES = 8


@dataclass(frozen=True)
class Likeness:
    """Features, each with the grouping that it is like.

    A copy says nothing but the group: it is the same column, a recoding, or a yes/no for one of its values.
    A telltale says more, as a town does beside a region, so whether to keep it is for a person to judge.
    """

    copies: dict[str, str] = field(default_factory=dict)
    telltales: dict[str, str] = field(default_factory=dict)

    @property
    def warnings(self) -> Iterator[str]:
        for name, group in self.copies.items():
            yield f"{quoted(name)} is left out: it only repeats {quoted(group)}, and no group is a feature."
        for name, group in self.telltales.items():
            yield (
                f"{quoted(name)} gives away {quoted(group)} to raters and models. Leave it out, unless it is "
                "fair to judge by."
            )


def likeness(features: Columns, groups: Columns) -> Likeness:
    found = Likeness()
    members = {name: _sample(values) for name, values in groups.items()}
    for name, given in features.items() if members else ():
        values = _sample(given)
        for group, theirs in members.items():
            pairs = Counter(pair for pair in zip(theirs, values, strict=True) if all(pair))
            if _same_words(pairs) or _settles(pairs):
                found.copies[name] = group
                found.telltales.pop(name, None)
                break
            if _settles(Counter({pair[::-1]: count for pair, count in pairs.items()})):
                found.telltales.setdefault(name, group)
    return found


def by_column(rows: Sequence[Mapping[str, object]]) -> dict[str, list[object]]:
    return {name: [row.get(name) for row in rows] for name in dict.fromkeys(chain.from_iterable(rows))}


def sampled[T](rows: Sequence[T]) -> Sequence[T]:
    """Drawn at random, since a sorted or alternating table has groups that even steps would miss."""
    return rows if len(rows) <= MOST_COMPARED else random.Random(0).sample(rows, MOST_COMPARED)


def _sample(values: Sequence[object]) -> list[str]:
    return [cell(value) for value in sampled(values)]


def _same_words(pairs: Counter[tuple[str, str]]) -> bool:
    return len(pairs) > 1 and all(first == second and number(first) is None for first, second in pairs)


def _settles(pairs: Counter[tuple[str, str]]) -> bool:
    """Whether the first of each pair tells the second: Goodman and Kruskal's lambda, near 1."""
    sizes, best, seconds = Counter[str](), Counter[str](), Counter[str]()
    for (first, _), count in pairs.items():
        sizes[first] += count
    for (first, second), count in pairs.items():
        if sizes[first] > 1:
            best[first] = max(best[first], count)
            seconds[second] += count
    if not (rows := seconds.total()):
        return False
    # Each value's first row is right for free.
    guessing = (rows - len(best)) * (1 - max(seconds.values()) / rows)
    return guessing >= FEWEST_MISTAKES and rows - best.total() <= SLIPS * guessing
