"""Examples from a suite's open part, for people to look at and relabel."""

import numpy as np
from numpy.typing import NDArray

from engine.parity.outcomes import Outcomes
from engine.parity.renderings import Renderings
from engine.parity.report import Gap, Mismatch, Variant


def find_mismatches(renderings: Renderings, outcomes: Outcomes, worst: Gap | None) -> list[Mismatch]:
    """The templates that flip or are always wrong, those that best show the `worst` gap first.

    Each is shown in one comparison: one that flips, in the direction of that gap if any does, and among
    those the one most like the template's other comparisons.
    """
    flipped = outcomes.flips.sum(axis=1) > 0
    always_wrong = outcomes.correct.sum(axis=(1, 2)) == 0
    support = _support(outcomes, worst)
    agreement = (outcomes.answers[:, :, None, :] == outcomes.answers[:, None, :, :]).sum(axis=(2, 3))
    shown = np.lexsort((agreement, support, outcomes.flips))[:, -1]
    return [
        Mismatch(
            key=renderings.cases[row].key,
            dimension=renderings.axis.name,
            flipped=bool(flipped[row]),
            answer=renderings.cases[row].answer,
            variants=[
                Variant(group, text, int(answer))
                for group, text, answer in zip(
                    outcomes.groups,
                    renderings.texts[row][shown[row]],
                    outcomes.answers[row, shown[row]],
                    strict=True,
                )
            ],
        )
        for row in np.lexsort((-outcomes.flips.sum(axis=1), -support.sum(axis=1), ~flipped))
        if flipped[row] or always_wrong[row]
    ]


def _support(outcomes: Outcomes, gap: Gap | None) -> NDArray[np.int64]:
    """For each comparison: 1 if it goes the way of `gap`, -1 if it goes against it, else 0."""
    if gap is None:
        return np.zeros_like(outcomes.casts)
    events = {"accuracy": outcomes.correct, "fnr": ~outcomes.flags}.get(gap.metric, outcomes.flags)
    # A gap within one gender names its groups as "Asian women".
    high, low = (
        outcomes.groups.index(group if group in outcomes.groups else group.rpartition(" ")[0])
        for group in (gap.high, gap.low)
    )
    return events[:, :, high].astype(np.int64) - events[:, :, low]
