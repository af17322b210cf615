"""Pooled kappa, its parts for each pair of raters, and Krippendorff's alpha.

Pooled kappa is 1 - observed / expected. Observed adds up the disagreement of every pair of labels on
one item. Expected adds up, over the same pairs, what the two raters' own shares of each answer would
give by chance. With two raters it is Cohen's kappa.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.agreement.coding import Patterns


@dataclass(frozen=True)
class Scale:
    """Answers as points in space. Two answers disagree by the square of the distance between them."""

    points: np.ndarray
    distance: np.ndarray

    @classmethod
    def of(cls, answers: int, *, ordered: bool) -> Scale:
        # Points on a line give quadratic weights; the corners of a simplex are all equally far apart.
        points = np.arange(answers, dtype=float)[:, None] if ordered else np.eye(answers)
        squares = (points**2).sum(axis=1)
        return cls(points, squares[:, None] + squares - 2 * points @ points.T)


@dataclass(frozen=True)
class PairSums:
    """Symmetric tables of raters by raters, each summed over the items that both labelled.

    `chance` is the disagreement expected from the pair's shares on those items alone.
    """

    items: np.ndarray
    equal: np.ndarray
    observed: np.ndarray
    observed_squares: np.ndarray
    chance: np.ndarray


def pair_sums(shared: Patterns, scale: Scale) -> PairSums:
    raters, answers = len(shared.raters), len(shared.answers)
    sums = np.zeros((5, raters, raters))
    later = (shared.start + shared.size)[shared.pattern] - np.arange(len(shared.rater)) - 1
    # One rater at a time: all pairs of labels at once would not fit in memory for a large panel.
    for rater, own in enumerate(_labels_by_rater(shared)):
        others = later[own]
        theirs = np.repeat(own + 1 - (np.cumsum(others) - others), others) + np.arange(others.sum())
        weight, partner = shared.weight[theirs], shared.rater[theirs]
        mine, yours = np.repeat(shared.answer[own], others), shared.answer[theirs]
        row, given = partner * answers, raters * answers
        my_counts = np.bincount(row + mine, weight, given).reshape(raters, answers)
        your_counts = np.bincount(row + yours, weight, given).reshape(raters, answers)
        items = my_counts.sum(axis=1)

        differ = np.flatnonzero(mine != yours)
        weight, partner, gap = weight[differ], partner[differ], scale.distance[mine[differ], yours[differ]]
        sums[:, rater] = (
            items,
            items - np.bincount(partner, weight, raters),
            np.bincount(partner, weight * gap, raters),
            np.bincount(partner, weight * gap**2, raters),
            (my_counts @ scale.distance * your_counts).sum(axis=1) / np.maximum(items, 1),
        )
    return PairSums(*(table + table.T for table in sums))


def expected(tally: np.ndarray, sums: PairSums, scale: Scale) -> np.ndarray:
    """Each pair's part of the pooled expected disagreement, given every rater's `tally` of answers."""
    shares = tally / np.maximum(tally.sum(axis=1, keepdims=True), 1)
    return sums.items * (shares @ scale.distance @ shares.T)


def kappa(observed: float, by_chance: float) -> float | None:
    # A sum of terms that are never negative, so zero is exact.
    return float(1 - observed / by_chance) if by_chance > 0 else None


def leave_one_out(shared: Patterns, sums: PairSums, scale: Scale) -> Iterator[tuple[float | None, int]]:
    """Pooled kappa, and the items left with two or more raters, without each rater in turn."""
    tally, observed, items = shared.tally(), sums.observed.sum(), shared.count.sum()
    for rater, own in enumerate(_labels_by_rater(shared)):
        # An item that had two raters is no longer shared, so it leaves the other rater's shares too.
        patterns = shared.pattern[own]
        lost = patterns[shared.size[patterns] == 2]
        left = tally - shared.tally(np.concatenate([shared.start[lost], shared.start[lost] + 1]))
        left[rater] = 0
        yield (
            kappa(observed - 2 * sums.observed[rater].sum(), expected(left, sums, scale).sum()),
            int(items - shared.count[lost].sum()),
        )


def disagreement(shared: Patterns, scale: Scale) -> np.ndarray:
    """For each pattern, the disagreement summed over its pairs of labels."""
    total = np.zeros(len(shared.size))
    for axis in scale.points.T:
        place = axis[shared.answer]
        total += shared.size * np.add.reduceat(place**2, shared.start)
        total -= np.add.reduceat(place, shared.start) ** 2
    return total


def alpha(shared: Patterns, scale: Scale) -> float | None:
    """Krippendorff's alpha on the same distances as kappa: nominal, or interval over an order's ranks."""
    totals = shared.tally().sum(axis=0)
    observed = (2 * shared.count * disagreement(shared, scale) / (shared.size - 1)).sum()
    return kappa(observed * (totals.sum() - 1), totals @ scale.distance @ totals)


def _labels_by_rater(shared: Patterns) -> Iterator[np.ndarray]:
    return (np.flatnonzero(shared.rater == rater) for rater in range(len(shared.raters)))
