"""Turns ratings into arrays that do not depend on the order of the rows."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from engine.errors import BadInput

Rating = tuple[Hashable, str, Hashable]

# The table of pairs grows with the square of the raters. Past these sizes a column was usually mistaken.
MAX_RATERS = 1_000
MAX_ANSWERS = 200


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

    def shared(self) -> "Patterns":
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


def encode(
    ratings: Iterable[Rating], order: Sequence[Hashable] | None = None
) -> tuple[Patterns, dict[Hashable, int]]:
    """The patterns in `ratings`, and the number of each item's pattern."""
    given: dict[Hashable, dict[str, Hashable]] = {}
    for item, rater, answer in ratings:
        if given.setdefault(item, {}).setdefault(rater, answer) != answer:
            raise BadInput(f"{rater} gave item {item} two different answers. Keep one.")

    raters = sorted(set(chain.from_iterable(given.values())), key=_natural)
    answers = _scale(set(chain.from_iterable(labels.values() for labels in given.values())), order)
    for found, limit, noun in (len(raters), MAX_RATERS, "raters"), (len(answers), MAX_ANSWERS, "answers"):
        if found > limit:
            raise BadInput(
                f"There are {found:,} different {noun}, and agreement is measured for at most {limit:,}. "
                f"Check that the right column holds the {noun}."
            )

    offset = {rater: number * len(answers) for number, rater in enumerate(raters)}
    level = {answer: number for number, answer in enumerate(answers)}
    keys = [tuple(sorted([offset[r] + level[a] for r, a in labels.items()])) for labels in given.values()]
    counts = Counter(keys)
    distinct = sorted(counts)
    numbers = {key: number for number, key in enumerate(distinct)}
    cells = np.fromiter(chain.from_iterable(distinct), np.intp)
    patterns = Patterns(
        raters,
        answers,
        np.fromiter(map(counts.__getitem__, distinct), np.intp),
        np.fromiter(map(len, distinct), np.intp),
        *np.divmod(cells, max(len(answers), 1)),
    )
    return patterns, dict(zip(given, map(numbers.__getitem__, keys), strict=True))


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
