"""Gaps between groups, with templates and names both treated as samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import hypot, inf, sqrt

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.parity.criteria import ALPHA, POWER, Margins
from engine.parity.outcomes import METRICS, NO_NAME, Outcomes
from engine.parity.report import Gap


@dataclass(frozen=True)
class Measured:
    """A gap, and how many times the templates it would take, at the same estimate, to settle it.

    `critical` is how many standard errors the gap must be from zero to differ.
    """

    gap: Gap
    critical: float
    growth_to_fit: float
    growth_to_differ: float


def count_tests(groups: int) -> int:
    """How many gaps a dimension with this many groups has."""
    return len(METRICS) * groups * (groups - 1) // 2


def measure_gaps(outcomes: Outcomes, margins: Margins, *, level: float) -> list[Measured]:
    """Every pair's gap in every metric. A gap differs from zero when its two-sided p is below `level`."""
    measured = []
    for metric in METRICS:
        events, casts = outcomes.events(metric)
        if len(events) < 2:
            continue
        totals = events.sum(axis=(0, 1))
        for pair in combinations(range(len(outcomes.groups)), 2):
            high, low = sorted(pair, key=lambda column: -totals[column])
            differences = events[:, :, high].astype(float) - events[:, :, low]
            between = outcomes.groups[high], outcomes.groups[low]
            measured.append(_measure(differences, casts, metric, between, margins.of(metric), level))
    return measured


def detectable(measured: Sequence[Measured], outcomes: Outcomes) -> float:
    """The smallest gap in flag rate that would differ from zero with probability POWER, in the noisiest pair.

    A gap brings noise of its own, on top of today's. It is taken to fall on the templates whose answers
    already move, or, if too few do to carry it, to be scattered over all of them.
    """
    noisiest = max(
        (each for each in measured if each.gap.metric == "flag_rate"), key=lambda each: each.gap.se
    )
    z2 = (noisiest.critical + float(scipy.special.ndtri(POWER))) ** 2
    templates, moving = len(outcomes.truth), int(outcomes.flips.any(axis=1).sum())
    # Solves g^2 = z^2 (se^2 + g / comparisons + g^2 (1 / moving - 1 / templates)).
    a = 1 - z2 * (1 / moving - 1 / templates) if moving > 2 * z2 else 1.0
    b = z2 / outcomes.casts.size
    return min((b + sqrt(b * b + 4 * a * z2 * noisiest.gap.se**2)) / (2 * a), 1.0)


def _measure(
    differences: NDArray[np.float64],
    casts: NDArray[np.int64],
    metric: str,
    between: tuple[str, str],
    margin: float,
    level: float,
) -> Measured:
    by_template = differences.mean(axis=1)
    estimate = float(differences.mean())
    from_templates = float(by_template.var(ddof=1)) / len(by_template)
    from_names = _name_variance(differences, casts)
    se = sqrt(from_templates + from_names)

    freedom = len(by_template) - 1
    if from_names:
        freedom = min(freedom, max(len(np.unique(casts)) - 1, 1))
    usual, strict = (
        float(scipy.special.stdtrit(freedom, 1 - ALPHA)),
        float(scipy.special.stdtrit(freedom, 1 - level / 2)),
    )
    below, above = _reach(by_template, se, usual)
    interval = [max(estimate - below, -1.0), min(estimate + above, 1.0)]

    def growth(shrink: float) -> float:
        """The multiple of the templates that takes `se` down to `shrink` of itself. Names stay as noisy."""
        room = (shrink * se) ** 2 - from_names
        return from_templates / room if shrink > 0 and room > 0 else inf

    gap = Gap(metric, *between, estimate, interval, se, margin, differs=estimate > strict * se)
    if not se:
        return Measured(gap, strict, 1.0 if gap.within_margin else inf, 1.0 if gap.differs else inf)
    shrink_to_fit = min((margin - estimate) / above, (margin + estimate) / below)
    return Measured(
        gap,
        strict,
        growth_to_fit=1.0 if gap.within_margin else growth(shrink_to_fit),
        growth_to_differ=1.0 if gap.differs else growth(estimate / (strict * se)),
    )


def _name_variance(differences: NDArray[np.float64], casts: NDArray[np.int64]) -> float:
    """What the draw of names adds to the variance of the mean difference.

    The spread between templates misses it, because templates share names. It is the summed covariance
    of comparisons with the same cast, as in two-way clustered errors, and is never taken below zero.
    """
    comparisons = differences.shape[1]
    if comparisons < 2:
        raise ValueError("Telling names from templates takes two comparisons a template.")
    named = casts != NO_NAME
    # Centring within a template also removes 1/comparisons of each cast's own effect: put that back.
    centred = differences - differences.mean(axis=1, keepdims=True)
    residuals = centred[named] * comparisons / (comparisons - 1)
    by_cast = np.bincount(casts[named], weights=residuals)
    return max(float((by_cast**2).sum() - (residuals**2).sum()), 0.0) / differences.size**2


def _reach(by_template: NDArray[np.float64], se: float, critical: float) -> tuple[float, float]:
    """How far the interval reaches below and above the estimate.

    When a gap comes from a few templates, a sample that happens to hold fewer of them has a low estimate
    and a low standard error together, and a symmetric interval grants parity too often. So on the skewed
    side the variance grows with the supposed gap, as in Wilson's interval for a proportion.
    """
    centred = by_template - by_template.mean()
    spread = float((centred**2).sum())
    slope = float((centred**3).sum()) / spread / len(centred) if spread else 0.0
    shift = critical**2 * abs(slope) / 2
    plain, widened = critical * se, shift + hypot(shift, critical * se)
    return (plain, widened) if slope > 0 else (widened, plain)
