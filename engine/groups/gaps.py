"""Gaps between groups of different people. Every figure here is the mean of a small whole number."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import comb, sqrt

import numpy as np
import scipy

from engine.formats.spelling import listed
from engine.groups.report import Fairness, GroupMargins
from engine.groups.scores import distances
from engine.parity.criteria import ALPHA
from engine.parity.report import Gap

FEWEST_ROWS = 10
Tables = Mapping[str, np.ndarray]


def histogram(table: np.ndarray, metric: str, cut: int) -> np.ndarray:
    """How many of a confusion table's rows score 0, 1, 2... on `metric`. From `cut` up is selected."""
    if metric == "mae":
        return np.bincount(distances(len(table)).ravel(), table.ravel())
    if metric == "accuracy":
        return np.array([table.sum() - np.trace(table), np.trace(table)])
    rows = {"selection_rate": table, "tpr": table[cut:], "fpr": table[:cut]}[metric]
    return np.array([rows[:, :cut].sum(), rows[:, cut:].sum()])


def deciding(margins: GroupMargins) -> dict[str, float]:
    """The margin of each metric that the verdict rests on."""
    chosen = {} if margins.selection is None else {"selection_rate": margins.selection}
    return {"accuracy": margins.accuracy, "mae": margins.mae} | chosen


def measure_gaps(tables: Tables, margins: GroupMargins, cut: int, level: float) -> list[Gap]:
    """Every pair's gap in every deciding metric. One differs from zero when its p is below `level`."""
    gaps = []
    for metric, margin in deciding(margins).items():
        counts = {name: histogram(table, metric, cut) for name, table in tables.items()}
        ranked = sorted(counts, key=lambda name: -_moments(counts[name])[0])
        gaps += [_gap(metric, *pair, counts, margin, level) for pair in combinations(ranked, 2)]
    return gaps


def fairness(tables: Tables, order: Sequence[str], metrics: Sequence[str], margin: float) -> Fairness:
    """The largest gap in any of `metrics`. Its `differs` allows for having picked the largest."""
    level = ALPHA / max(comb(len(tables), 2) * (len(order) - 1) * len(metrics), 1)
    found, lacking = [], set()
    for metric in metrics:
        for cut in range(len(order) - 1, 0, -1):
            counts = {name: histogram(table, metric, cut) for name, table in tables.items()}
            rates = {name: each[1] / each.sum() for name, each in counts.items() if each.any()}
            lacking |= counts.keys() - rates.keys()
            if len(rates) > 1:
                low, *_, high = sorted(rates, key=rates.__getitem__)
                found.append((_gap(metric, high, low, counts, margin, level), order[cut]))
    reason = f"Undefined at some levels for {listed(sorted(lacking))}: no such labels." if lacking else ""
    if not found:
        return Fairness(None, None, reason or "There are fewer than two groups.")
    return Fairness(*max(found, key=lambda each: each[0].estimate), reason)


def _moments(counts: np.ndarray) -> tuple[float, float]:
    values = np.arange(len(counts))
    mean = float(counts @ values / counts.sum())
    return mean, float(counts @ (values - mean) ** 2 / counts.sum())


def _gap(metric: str, high: str, low: str, counts: Tables, margin: float, level: float) -> Gap:
    pair = counts[high], counts[low]
    sizes = [float(each.sum()) for each in pair]
    estimate = _moments(pair[0])[0] - _moments(pair[1])[0]
    # Agresti and Caffo's two imagined rows keep a small group with no errors from seeming certain.
    (above, first), (below, second) = (_moments(each + (np.arange(len(each)) < 2)) for each in pair)
    shares = first / (sizes[0] + 2), second / (sizes[1] + 2)
    se = sqrt(sum(shares))
    freedom = se**4 / sum(share**2 / (size + 1) for share, size in zip(shares, sizes, strict=True))
    reach, limit = float(scipy.special.stdtrit(freedom, 1 - ALPHA)) * se, len(pair[0]) - 1.0
    interval = [
        max(min(above - below - reach, estimate), -limit),
        min(max(above - below + reach, estimate), limit),
    ]
    # Each standard error is too small in one tail when the groups' sizes are far apart: take the larger.
    pooled = sqrt(_moments(pair[0] + pair[1])[1] * (1 / sizes[0] + 1 / sizes[1]))
    strict = scipy.special.stdtrit(freedom, 1 - level / 2)
    differs = min(sizes) >= FEWEST_ROWS and estimate > strict * max(se, pooled)
    return Gap(metric, high, low, estimate, interval, se, margin, bool(differs))
