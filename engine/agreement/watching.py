"""Reading agreement while labels come in. None of this decides the gate."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from statistics import NormalDist
from typing import Any

from engine.agreement.coding import ByItem
from engine.agreement.gate import measure
from engine.agreement.results import Agreement

# Each shared item's answers, as indexes, by rater.
Answers = Sequence[Mapping[Any, int]]

FEWEST_ITEMS = 20
MOST_STRETCHES = 8


@dataclass(frozen=True)
class Stretch:
    """Kappa on the items from the `first` to the `last`, counted from 1."""

    first: int
    last: int
    kappa: float | None
    interval: tuple[float, float] | None


def confusion(items: Answers, size: int, rows: Hashable = None) -> list[list[int]]:
    """Every pair of labels on one item, counted once by its two answers.

    Where the rater `rows` is in the pair, their answer picks the row. Otherwise the lower answer does.
    """
    table = [[0] * size for _ in range(size)]
    for given in items:
        for pair in combinations(given, 2):
            first, second = sorted(pair, key=lambda rater: (rater != rows, given[rater]))
            table[given[first]][given[second]] += 1
    return table


def drift(items: Answers, order: Sequence[Hashable] | None = None) -> list[Stretch]:
    """Kappa on equal stretches of `items`, in the order given. With too few for two, there are none."""
    count = min(len(items) // FEWEST_ITEMS, MOST_STRETCHES)
    if count < 2:
        return []
    stretches = []
    for start, end in pairwise(len(items) * part // count for part in range(count + 1)):
        found = measure(ByItem(enumerate(items[start:end])), order=order)
        stretches.append(Stretch(start + 1, end, found.kappa, found.interval))
    return stretches


def chance_of_passing(so_far: Agreement, planned: int) -> float | None:
    """The chance that kappa ends above the threshold on `planned` items, if the raters go on as they have.

    Given n of N items, the final kappa is about normal round the present one, with its variance times
    1 - n/N. None when there is too little to say.
    """
    if planned < so_far.min_items:
        return 0.0
    if so_far.kappa is None or so_far.interval is None or so_far.items < FEWEST_ITEMS:
        return None
    low, high = so_far.interval
    error = (high - low) / (2 * NormalDist().inv_cdf(0.975))
    spread = error * math.sqrt(max(0.0, 1 - so_far.items / planned))
    if spread == 0:
        return float(so_far.kappa > so_far.threshold)
    return 1 - NormalDist(so_far.kappa, spread).cdf(so_far.threshold)
