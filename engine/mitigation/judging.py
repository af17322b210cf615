"""Whether a method's gain is more than the noise between splits, and what to recommend."""

from collections.abc import Iterator, Sequence
from math import sqrt

import numpy as np
import scipy

from engine.formats.spelling import quoted
from engine.mitigation.methods import MAJORITY, METHODS, UNMITIGATED, Method
from engine.mitigation.results import Change, MethodResult
from engine.parity.criteria import ALPHA

NEEDS_GROUP = "It needs each person's group at prediction time, which the law may forbid."


def eligible(method: Method) -> bool:
    return method.name not in (UNMITIGATED, MAJORITY)


def change(differences: np.ndarray, ratio: float, tries: int, rows: int) -> Change:
    """The mean of each split's difference on `rows` test rows. `ratio` is test rows over training rows.

    Splits share rows, so Nadeau and Bengio add `ratio` to the usual 1 / splits in the variance. A gain beats
    the noise by a one-sided test with Bonferroni's correction for `tries`.
    """
    estimate, freedom = float(differences.mean()), len(differences) - 1
    # Errors move a row at a time, so splits can agree exactly by luck. That is not certainty.
    variance = max(differences.var(ddof=1), 1 / (2 * rows) ** 2) if differences.any() else 0
    se = sqrt(variance * (1 / len(differences) + ratio))
    reach, strict = (
        float(scipy.special.stdtrit(freedom, 1 - ALPHA / share)) * se for share in (2, max(tries, 2))
    )
    return Change(estimate, [estimate - reach, estimate + reach], estimate + strict < -1e-12)


def recommend(results: Sequence[MethodResult]) -> MethodResult | None:
    """Of the methods that beat the noise and the baseline, the best for the worst group.

    One that needs the group at prediction time is recommended only if no other qualifies.
    """
    winners = [
        each
        for each in results
        if eligible(METHODS[each.name]) and each.change.beats_noise and _beats_baseline(each, results)
    ]
    return min(winners, key=lambda each: (each.needs_group, each.worst_group_mae), default=None)


def headline(results: Sequence[MethodResult], best: MethodResult | None) -> str:
    plain = results[0]
    if best is None and not _beats_baseline(plain, results):
        return (
            "No method is recommended, and the unmitigated model is no better than always giving one answer. "
            "Add features that tell the levels apart, or more labels, and compare again."
        )
    if best is None:
        return (
            "No method is recommended, since none clearly helps the group that is served worst. That group "
            f"is {quoted(plain.worst_group)}: the unmitigated model is off by {plain.worst_group_mae:.2f} "
            f"of a level for it on average, and by {plain.overall.mae:.2f} for everyone. Keep to that model "
            "and audit it, or label more of the group and compare again."
        )
    return (
        f"{best.title} is recommended: it lowers the worst group's mean error from "
        f"{plain.worst_group_mae:.2f} to {best.worst_group_mae:.2f} of a level, and overall error goes from "
        f"{plain.overall.mae:.2f} to {best.overall.mae:.2f}.{f' {NEEDS_GROUP}' if best.needs_group else ''}"
    )


def cautions(results: Sequence[MethodResult], best: MethodResult | None) -> Iterator[str]:
    if best and not _beats_baseline(results[0], results):
        yield "The unmitigated model is no better than always giving one answer. Find better features."


def _beats_baseline(result: MethodResult, results: Sequence[MethodResult]) -> bool:
    return all(result.overall.mae < each.overall.mae for each in results if each.name == MAJORITY)
