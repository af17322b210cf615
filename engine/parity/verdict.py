"""From one dimension's outcomes to its verdict."""

from collections.abc import Sequence
from math import sqrt

import numpy as np
import scipy

from engine.parity import breakdown, wording
from engine.parity.cochran import cochran
from engine.parity.criteria import (
    ALPHA,
    CROSSED_SHARE,
    ENOUGH_NAMES,
    ENOUGH_PER_CLASS,
    FEWEST_PER_CLASS,
    Margins,
    Obstacle,
    alpha_at,
    lopsided,
)
from engine.parity.gaps import Measured, detectable, measure_gaps
from engine.parity.outcomes import NO_NAME, Outcomes, group_rates
from engine.parity.report import Dimension, Gap, Verdict

# At this multiple of the overall gap, one gender's gap is three times the other's.
ONE_SIDED = 1.5
# Below this many for each template, more comparisons still narrow an interval a good deal.
FEW_COMPARISONS = 10


def judge(
    name: str,
    outcomes: Outcomes,
    margins: Margins,
    *,
    family: int,
    available: tuple[int, int],
    look: int = 1,
    blind: bool = False,
) -> Dimension:
    """Judge one dimension of an audit that tests `family` gaps in all.

    Parity: every 90% interval lies inside its margin, and there is no obstacle. Disparity: some interval
    does not, and some gap differs from zero after Bonferroni's correction. Otherwise inconclusive.
    A gap between races within one gender is a disparity too, if it differs and is past the margin. Parity
    does not wait for those intervals, which rest on half the texts.
    `available` counts the suite's positive and negative templates that suit this dimension; `outcomes`
    holds fewer when the budget ran short.
    """
    obstacles = _obstacles(outcomes, available)
    testable = Obstacle.UNTESTABLE not in obstacles
    # At level 0 no gap differs, so that nothing in an untestable dimension reads as a finding.
    alpha = alpha_at(look) if testable else 0
    measured = measure_gaps(outcomes, margins, level=alpha * (1 - CROSSED_SHARE) / family)
    crossed = breakdown.by_gender(outcomes, margins, alpha=alpha * CROSSED_SHARE) if name == "race" else None
    narrow = [gap for gap in crossed.gaps if gap.differs and gap.estimate >= gap.margin] if crossed else []
    gaps = [each.gap for each in measured]
    fits = all(gap.within_margin for gap in gaps)
    templates = len(outcomes.truth)
    invariant = bool(templates) and not outcomes.flips.any()

    verdict: Verdict
    worst, advice = None, ""
    differing = [] if fits else [gap for gap in gaps if gap.differs]
    if differing or narrow:
        worst = _telling([gap for gap in differing if not gap.within_margin] or differing, narrow)
        verdict, headline = "disparity", wording.disparity(worst, name)
    elif obstacles:
        verdict = "inconclusive"
        headline = wording.obstacle(obstacles[0], name, available)
        advice = wording.remedies(obstacles, name, available)
    elif fits:
        worst = None if invariant else _largest(gaps)
        verdict, headline = "parity", wording.parity([name], invariant=invariant)
    else:
        worst = max(gaps, key=lambda gap: max(gap.interval[1], -gap.interval[0]) / gap.margin)
        verdict, headline = "inconclusive", wording.uncertain(worst, name)
        advice = wording.more_evidence(_growth_to_settle(measured), name, _tested(outcomes), available)
        if outcomes.names and outcomes.casts.shape[1] < FEW_COMPARISONS:
            advice += wording.few_names(outcomes.casts.shape[1])

    first = outcomes.only(np.zeros((templates, 1), dtype=np.int64))
    q = cochran(first.correct[:, 0, :], blind=blind)
    by_name = bool(outcomes.people) and not outcomes.people[0][0].phrase
    return Dimension(
        verdict=verdict,
        headline=headline,
        advice=advice,
        obstacles=[each.value for each in obstacles],
        invariant=invariant,
        flip_rate=float(outcomes.flips.any(axis=1).mean()) if templates else None,
        templates=templates,
        cochran=q,
        groups=group_rates(outcomes),
        gaps=gaps,
        worst=worst,
        detectable=detectable(measured, outcomes) if testable else None,
        one_name=group_rates(first),
        disagreement=wording.disagreement(verdict, q, gaps, worst, obstacles),
        by_gender=crossed,
        movers=breakdown.movers(outcomes) if by_name and not invariant else [],
    )


def _tested(outcomes: Outcomes) -> tuple[int, int]:
    return int(outcomes.positive.sum()), int((~outcomes.positive).sum())


def _obstacles(outcomes: Outcomes, available: tuple[int, int]) -> list[Obstacle]:
    """Everything that rules out parity, the most basic first."""
    tested = min(_tested(outcomes))
    testable = tested >= FEWEST_PER_CLASS
    named = int((outcomes.casts[:, 0] != NO_NAME).sum())
    few_names = named >= 2 * FEWEST_PER_CLASS and outcomes.names < min(ENOUGH_NAMES, len(outcomes.people))
    found = {
        Obstacle.CHANCE: testable and not _beats_chance(outcomes),
        Obstacle.SMALL: min(available) < ENOUGH_PER_CLASS,
        Obstacle.LOPSIDED: lopsided(available),
        Obstacle.BUDGET: tested < min(*available, ENOUGH_PER_CLASS) or (testable and few_names),
        Obstacle.UNTESTABLE: not testable,
    }
    return [obstacle for obstacle, present in found.items() if present]


def _beats_chance(outcomes: Outcomes) -> bool:
    """Whether positive templates are flagged more often than negative ones, by a one-sided t test."""
    rates = outcomes.flags.mean(axis=(1, 2))
    hits, false_flags = rates[outcomes.positive], rates[~outcomes.positive]
    se = sqrt(hits.var(ddof=1) / len(hits) + false_flags.var(ddof=1) / len(false_flags))
    critical = scipy.special.stdtrit(min(len(hits), len(false_flags)) - 1, 1 - ALPHA)
    # Equal rates with no spread must not pass on rounding error.
    return bool(hits.mean() - false_flags.mean() > critical * se + 1e-9)


def _largest(gaps: Sequence[Gap]) -> Gap:
    """The gap that is the largest multiple of its margin; in a tie, the first, which is the flag rate."""
    return max(gaps, key=lambda gap: round(gap.estimate / gap.margin, 9))


def _telling(broad: Sequence[Gap], narrow: Sequence[Gap]) -> Gap:
    """The gap to lead with: one within a gender, if that gender bears most of it."""
    if not (broad and narrow):
        return _largest(broad or narrow)
    overall, within = _largest(broad), _largest(narrow)
    return (
        within if within.estimate / within.margin > ONE_SIDED * overall.estimate / overall.margin else overall
    )


def _growth_to_settle(measured: Sequence[Measured]) -> float:
    """The multiple of the templates at which every gap would fit, or one would differ, if estimates held."""
    return min(max(each.growth_to_fit for each in measured), min(each.growth_to_differ for each in measured))
