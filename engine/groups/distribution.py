"""How labels fall across groups, and across the scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from engine.formats.spelling import listed, quoted
from engine.groups.grouping import Grouping
from engine.parity.criteria import ALPHA

SMALL_CELL = 5
SHUFFLES = 9_999
# A scale is skewed when one level takes more than CROWDED of the labels, or less than RARE of an even share.
CROWDED = 0.8
RARE = 0.15
FEWEST_LABELS = 30


@dataclass(frozen=True)
class Distribution:
    """`counts` has each group's labels by level. `p` tests that labels do not depend on the group.

    It is None if there is nothing to compare. `small` lists the [group, level] cells under SMALL_CELL.
    """

    attribute: str
    levels: list[str]
    counts: dict[str, list[int]]
    unknown: int
    test: Literal["chi-squared", "permutation"] | None
    statistic: float | None
    p: float | None
    headline: str
    small: list[list[str]]
    warning: str

    @property
    def differs(self) -> bool:
        return self.p is not None and self.p < ALPHA

    @property
    def contrast(self) -> str:
        """Where labels differ, the widest gap between two groups that are not tiny."""
        sized = {name: row for name, row in self.counts.items() if sum(row) >= 2 * SMALL_CELL}
        if not self.differs or len(sized) < 2:
            return ""
        shares = np.array([np.divide(row, sum(row)) for row in sized.values()])
        # Of equal gaps, as with yes and no, the higher level's.
        level = len(self.levels) - 1 - int(np.ptp(shares, axis=0).round(9)[::-1].argmax())
        most, least = (
            f"{shares[at, level]:.0%} of {quoted(list(sized)[at])}"
            for at in (shares[:, level].argmax(), shares[:, level].argmin())
        )
        return f"{quoted(self.levels[level])} goes to {most}, and to {least}."


@dataclass(frozen=True)
class Skew:
    """`warning` is empty for a scale that is well used. `merge` suggests two neighbours to join, if any."""

    counts: dict[str, int]
    warning: str
    merge: list[str]


def distribution(labels: np.ndarray, order: Sequence[str], grouping: Grouping) -> Distribution:
    """Pearson's test, with p from shuffled tables where expected counts are too small for chi-squared."""
    used = (labels >= 0) & (grouping.codes >= 0)
    shape = len(grouping.names), len(order)
    cells = grouping.codes[used] * len(order) + labels[used]
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    small = [[grouping.names[g], order[level]] for g, level in np.argwhere(counts < SMALL_CELL).tolist()]
    warning = small and (
        f"Fewer than {SMALL_CELL} labels in {listed(': '.join(each) for each in small)}. "
        "A model has little to learn from there: collect more, or merge groups or levels."
    )
    table = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    test: Literal["chi-squared", "permutation"] | None = None
    statistic = p = None
    headline = (
        f"Labels cannot be compared by {grouping.attribute}: that takes two groups and two levels in use."
    )
    if min(table.shape) > 1:
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
        statistic = float(((table - expected) ** 2 / expected).sum())
        if expected.min() >= SMALL_CELL:
            freedom = (len(table) - 1) * (table.shape[1] - 1)
            test, p = "chi-squared", float(scipy.special.chdtrc(freedom, statistic))
        else:
            test, p = "permutation", _shuffled(table, expected, statistic)
        finding = "differ" if p < ALPHA else "show no clear difference"
        headline = (
            f"Labels {finding} by {grouping.attribute} ({'p < 0.001' if p < 0.001 else f'p = {p:.3f}'})."
        )
    by_group = dict(zip(grouping.names, counts.tolist(), strict=True))
    unknown = int(((labels >= 0) & ~used).sum())
    return Distribution(
        grouping.attribute, list(order), by_group, unknown, test, statistic, p, headline, small, warning or ""
    )


def _shuffled(table: np.ndarray, expected: np.ndarray, statistic: float) -> float:
    drawn = scipy.stats.random_table(table.sum(axis=1), table.sum(axis=0), seed=0).rvs(SHUFFLES)
    as_large = ((drawn - expected) ** 2 / expected).sum(axis=(1, 2)) >= statistic - 1e-9
    return float(as_large.sum() + 1) / (SHUFFLES + 1)


def skew(labels: np.ndarray, order: Sequence[str]) -> Skew:
    """Whether a scale's use is so uneven that kappa and models will suffer. Few labels get no warning."""
    counts = np.bincount(labels[labels >= 0], minlength=len(order))
    named = dict(zip(order, counts.tolist(), strict=True))
    shares, most, least = counts / max(int(counts.sum()), 1), int(counts.argmax()), int(counts.argmin())
    crowded = shares[most] > CROWDED
    if counts.sum() < FEWEST_LABELS or not (crowded or shares[least] < RARE / len(order)):
        return Skew(named, "", [])
    level = most if crowded else least
    warning = f"The scale is badly skewed: {quoted(order[level])} has {shares[level]:.0%} of the labels."
    if len(order) == 2:
        return Skew(named, f"{warning} Add items that are likely to be {quoted(order[least])}.", [])
    neighbour = min((at for at in (least - 1, least + 1) if 0 <= at < len(order)), key=lambda at: counts[at])
    pair = [order[at] for at in sorted((least, neighbour))]
    advice = f"Sharpen the rubric, add more varied items, or merge {quoted(pair[0])} with {quoted(pair[1])}."
    return Skew(named, f"{warning} {advice}", pair)
