"""A weekly rate against its limits, and the drift of a week's scores. Each week is judged on those before."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

from engine.monitoring import baseline

HISTORY = 8
# Three standard deviations, as on any control chart.
CHART_CHANCE = 0.0027
FEWEST = 30
# A change in prevalence must be this share of the expected rate, after this many weeks with limits.
MATERIAL, SETTLED = 0.2, 2
BINS = 10
# The customary mark of a shift that matters, in the population stability index.
MATERIAL_DRIFT = 0.1
FEWEST_SCORES = 200


@dataclass(frozen=True)
class Point:
    """With too little history there are no limits. `judged` counts the earlier weeks that had them."""

    trials: int
    value: float
    expected: float | None = None
    low: float | None = None
    high: float | None = None
    judged: int = 0

    @property
    def outside(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= self.value <= self.high

    @property
    def material(self) -> bool:
        if self.expected is None or self.judged < SETTLED:
            return False
        return self.outside and abs(self.value - self.expected) >= MATERIAL * self.expected


def rates(weeks: Sequence[Mapping[str, baseline.Count]], chance: float = CHART_CHANCE) -> list[Point | None]:
    """Each week's rate, from each company's hits and trials. None where there are too few.

    The centre is what that week's mix of companies would ordinarily give. The limits are binomial, widened by
    the variation seen between earlier weeks (Laney's p' chart) and for how few of those there are.
    """
    points: list[Point | None] = []
    surprises: list[float] = []
    history: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    z = NormalDist().inv_cdf(1 - chance / 2)
    for index, week in enumerate(weeks):
        hits, trials = (sum(count[side] for count in week.values()) for side in (0, 1))
        if trials < FEWEST:
            points.append(None)
        elif sum(count[1] for count in history.values()) < FEWEST:
            points.append(Point(int(trials), hits / trials))
        else:
            expected, variance = _expect(week, history)
            earlier = surprises[-HISTORY:]
            spread = max(1.0, sum(earlier) / len(earlier)) if earlier else 1.0
            # Student's quantile, to first order. Half a hit is the correction for continuity.
            reach = z * (1 + (z * z + 1) / (4 * (len(earlier) + 3))) * math.sqrt(variance * spread) + 0.5
            low, high = max(0.0, expected - reach) / trials, min(trials, expected + reach) / trials
            points.append(Point(int(trials), hits / trials, expected / trials, low, high, len(surprises)))
            # A week far outside would otherwise widen the limits enough to hide the next ones.
            surprises.append(min((hits - expected) ** 2 / variance, 9 * spread if earlier else math.inf))
        for sign, counts in ((1, week), (-1, weeks[index - HISTORY] if index >= HISTORY else {})):
            for company, count in counts.items():
                history[company][0] += sign * count[0]
                history[company][1] += sign * count[1]
    return points


def _expect(week: Mapping[str, baseline.Count], history: Mapping[str, baseline.Count]) -> tuple[float, float]:
    """The mean and variance of the week's hits, with each company's rate as uncertain as its history."""
    prior, mean, variance = baseline.fit(history.values()), 0.0, 0.0
    for company, (_, trials) in week.items():
        count = history.get(company, (0, 0))
        rate, known = prior.rate(count), prior.strength + count[1]
        mean += trials * rate
        variance += trials * rate * (1 - rate) * (known + trials) / (known + 1)
    return mean, variance


def score_bin(score: float) -> int:
    return min(BINS - 1, int(score * BINS))


def drift(weeks: Sequence[Sequence[int]], chance: float = CHART_CHANCE) -> list[Point | None]:
    """Each week's population stability index, from its histogram of scores and those of the weeks before.

    Its limit is a shift that matters, plus the most that sampling alone would add.
    """
    # Chi-squared's quantile, by Wilson and Hilferty.
    degrees, z = BINS - 1, NormalDist().inv_cdf(1 - chance)
    critical = degrees * (1 - 2 / (9 * degrees) + z * math.sqrt(2 / (9 * degrees))) ** 3
    points: list[Point | None] = []
    for index, week in enumerate(weeks):
        before = [sum(column) for column in zip(*weeks[max(0, index - HISTORY) : index], strict=True)]
        if min(sum(week), sum(before)) < FEWEST_SCORES:
            points.append(None)
            continue
        now, then = ([(n + 0.5) / (sum(bins) + BINS / 2) for n in bins] for bins in (week, before))
        shift = sum((a - b) * math.log(a / b) for a, b in zip(now, then, strict=True))
        noise = 1 / sum(week) + 1 / sum(before)
        points.append(Point(sum(week), shift, degrees * noise, 0.0, MATERIAL_DRIFT + critical * noise))
    return points
