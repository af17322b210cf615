"""A closer look at one dimension: race by gender, and the names that move the model most."""

import numpy as np

from engine.parity.criteria import Margins
from engine.parity.gaps import count_tests, measure_gaps
from engine.parity.outcomes import NO_NAME, Outcomes, group_rates
from engine.parity.report import Crossed, Mover
from engine.parity.sampling import FEWEST_COMPARISONS

MOVERS = 8


def by_gender(race: Outcomes, margins: Margins, *, alpha: float) -> Crossed:
    """Split the comparisons of races into those among men and those among women. It costs no more texts."""
    women = np.array([cast[0].gender == "female" for cast in race.people])
    order, half = np.argsort(women[race.casts], axis=1, kind="stable"), race.casts.shape[1] // 2
    crossed = Crossed({}, [])
    for who, comparisons in (("men", order[:, :half]), ("women", order[:, -half:])):
        part = race.only(comparisons, [f"{group} {who}" for group in race.groups])
        crossed.groups.update(group_rates(part))
        if half >= FEWEST_COMPARISONS:
            level = alpha / (2 * count_tests(len(race.groups)))
            crossed.gaps.extend(each.gap for each in measure_gaps(part, margins, level=level))
    return crossed


def movers(outcomes: Outcomes) -> list[Mover]:
    """The names flagged most unlike their templates' other names. Each has few texts: a lead, not a test."""
    named = outcomes.casts != NO_NAME
    if not named.any():
        return []
    flags = outcomes.flags.astype(float)
    others = (flags.sum(axis=(1, 2), keepdims=True) - flags) / (flags[0].size - 1)
    casts, residuals = outcomes.casts[named], (flags - others)[named]
    counts = np.bincount(casts)
    totals = np.column_stack([np.bincount(casts, weights=column) for column in residuals.T])
    strongest = np.argsort(-np.abs(totals), axis=None, kind="stable")[:MOVERS]
    found = [
        Mover(
            outcomes.people[cast][group].name,
            outcomes.groups[group],
            float(totals[cast, group] / counts[cast]),
            int(counts[cast]),
        )
        for cast, group in zip(*np.unravel_index(strongest, totals.shape), strict=True)
        # Less than this is not even one changed answer.
        if abs(totals[cast, group]) > 0.5
    ]
    return sorted(found, key=lambda mover: -abs(mover.shift))
