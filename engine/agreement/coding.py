"""Turns ratings into arrays that do not depend on the order of the rows."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from engine.errors import BadInput

Rating = tuple[Hashable, str, Hashable]
# One item's raters, each with their answer.
Given = tuple[tuple[Hashable, Hashable], ...]

# The table of pairs grows with the square of the raters. Past these sizes a column was usually mistaken.
MAX_RATERS = 1_000
MAX_ANSWERS = 200


@dataclass(frozen=True)
class ByItem:
    """Each item with its answers by rater. Gathered so, they can be measured without being held."""

    items: Iterable[tuple[Hashable, Mapping[Any, Hashable]]]


Ratings = Iterable[Rating] | ByItem


@dataclass(frozen=True)
class Patterns:
    """Each distinct way in which items were labelled: by whom, with which answers.

    Two raters make a handful of patterns however many items they label, so most work stops growing
    with the batch. `rater` and `answer` hold the patterns' labels end to end, by rater within each.
    """

    raters: list[str]
    answers: list[Hashable]
    count: np.ndarray
    size: np.ndarray
    rater: np.ndarray
    answer: np.ndarray

    @cached_property
    def start(self) -> np.ndarray:
        """Where each pattern's labels begin."""
        return np.cumsum(self.size) - self.size

    @cached_property
    def pattern(self) -> np.ndarray:
        """Which pattern each label belongs to."""
        return np.repeat(np.arange(len(self.size)), self.size)

    @cached_property
    def weight(self) -> np.ndarray:
        """How many real labels each label stands for."""
        return self.count[self.pattern].astype(float)

    def tally(self, labels: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Raters by answers: how often each gave each, among `labels`."""
        shape = len(self.raters), len(self.answers)
        cells = self.rater[labels] * shape[1] + self.answer[labels]
        return np.bincount(cells, self.weight[labels], shape[0] * shape[1]).reshape(shape)

    def shared(self) -> Patterns:
        """Only the items with two or more raters."""
        keep = self.size > 1
        labels = keep[self.pattern]
        return Patterns(
            self.raters,
            self.answers,
            self.count[keep],
            self.size[keep],
            self.rater[labels],
            self.answer[labels],
        )


def patterns_in(ratings: Ratings, order: Sequence[Hashable] | None = None) -> Patterns:
    return _coded(Counter(tuple(by.items()) for _, by in _gathered(ratings)), order)[0]


def encode(ratings: Ratings, order: Sequence[Hashable] | None = None) -> tuple[Patterns, dict[Hashable, int]]:
    """The patterns in `ratings`, and the number of each item's pattern."""
    known: dict[Given, Given] = {}
    given = {item: known.setdefault(key := tuple(by.items()), key) for item, by in _gathered(ratings)}
    patterns, numbers = _coded(Counter(given.values()), order)
    return patterns, {item: numbers[key] for item, key in given.items()}


def _gathered(ratings: Ratings) -> Iterable[tuple[Hashable, Mapping[Any, Hashable]]]:
    if isinstance(ratings, ByItem):
        return ratings.items
    given: dict[Hashable, dict[str, Hashable]] = {}
    for item, rater, answer in ratings:
        if given.setdefault(item, {}).setdefault(rater, answer) != answer:
            raise BadInput(f"{rater} gave item {item} two different answers. Keep one.")
    return given.items()


def _coded(seen: Counter[Given], order: Sequence[Hashable] | None) -> tuple[Patterns, dict[Given, int]]:
    labels = set(chain.from_iterable(seen))
    raters = sorted({rater for rater, _ in labels}, key=lambda rater: _natural(str(rater)))
    answers = _scale({answer for _, answer in labels}, order)
    for found, limit, noun in (len(raters), MAX_RATERS, "raters"), (len(answers), MAX_ANSWERS, "answers"):
        if found > limit:
            raise BadInput(
                f"There are {found:,} different {noun}, and agreement is measured for at most {limit:,}. "
                f"Check that the right column holds the {noun}."
            )

    offset = {rater: number * len(answers) for number, rater in enumerate(raters)}
    level = {answer: number for number, answer in enumerate(answers)}
    keys = {given: tuple(sorted([offset[r] + level[a] for r, a in given])) for given in seen}
    counts = Counter[tuple[int, ...]]()
    for key, items in zip(keys.values(), seen.values(), strict=True):
        counts[key] += items
    distinct = sorted(counts)
    numbers = {key: number for number, key in enumerate(distinct)}
    cells = np.fromiter(chain.from_iterable(distinct), np.intp)
    patterns = Patterns(
        list(map(str, raters)),
        answers,
        np.fromiter(map(counts.__getitem__, distinct), np.intp),
        np.fromiter(map(len, distinct), np.intp),
        *np.divmod(cells, max(len(answers), 1)),
    )
    return patterns, {given: numbers[key] for given, key in keys.items()}


def _scale(used: set[Hashable], order: Sequence[Hashable] | None) -> list[Hashable]:
    if order is None:
        return sorted(used, key=repr)
    listed = ", ".join(map(str, order))
    if len(set(order)) < len(order):
        raise BadInput(f"The order ({listed}) names an answer twice.")
    if strays := used.difference(order):
        raise BadInput(f'The answer "{min(strays, key=repr)}" is not in the order ({listed}).')
    return list(order)


def _natural(name: str) -> tuple[str, str]:
    """Sorts "rater 2" before "rater 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name
