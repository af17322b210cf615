"""The gate: it opens when pooled kappa is above the threshold, on enough shared items."""

from collections.abc import Hashable, Sequence

import numpy as np

from engine.agreement import bootstrap
from engine.agreement.coding import Ratings, patterns_in
from engine.agreement.kappa import PairSums, Scale, alpha, expected, kappa, leave_one_out, pair_sums
from engine.agreement.results import Agreement, Cause, Pair, Without
from engine.agreement.suspects import suspects

# Far above rounding error, which must never lift a kappa of exactly the threshold over it.
TOLERANCE = 1e-12


def measure(
    ratings: Ratings,
    *,
    order: Sequence[Hashable] | None = None,
    threshold: float = 0.70,
    min_items: int = 50,
    seed: int = 0,
    peeked: bool = False,
) -> Agreement:
    """Measure agreement on (item, rater, answer) ratings, and decide the gate.

    `order` lists every level of an ordered scale, used or not, and makes the weights quadratic.
    With `peeked`, labelling was stopped early after a look at kappa, so the whole interval must pass.
    Raises BadInput for an answer outside it, for one rater's two different answers to an item, and
    for more than MAX_RATERS or MAX_ANSWERS.
    """
    threshold = float(threshold)
    patterns = patterns_in(ratings, order)
    shared = patterns.shared()
    items = int(shared.count.sum())
    labels = patterns.tally().sum(axis=1)
    scale = Scale.of(len(shared.answers), ordered=order is not None)
    sums = pair_sums(shared, scale)
    by_chance = expected(shared.tally(), sums, scale)
    pooled = kappa(sums.observed.sum(), by_chance.sum())
    cause = _cause(pooled, items, threshold, min_items)
    interval = None if pooled is None else bootstrap.interval(shared, scale, seed)
    if cause == "agreed" and peeked and not (interval and interval[0] > threshold + TOLERANCE):
        cause = "stopped_early"
    without = [
        Without(
            rater,
            int(given),
            value,
            left,
            not peeked and _cause(value, left, threshold, min_items) == "agreed",
        )
        for rater, given, (value, left) in zip(
            shared.raters, labels, leave_one_out(shared, sums, scale), strict=True
        )
    ]
    return Agreement(
        gate="open" if cause == "agreed" else "shut",
        cause=cause,
        reason=_reason(cause, pooled, items, threshold, min_items),
        kappa=pooled,
        interval=interval,
        alpha=alpha(shared, scale) if items else None,
        raw=float(sums.equal.sum() / sums.items.sum()) if items else None,
        items=items,
        labels=int(labels.sum()),
        threshold=threshold,
        min_items=min_items,
        pairs=_pairs(shared.raters, sums),
        without=tuple(sorted(without, key=lambda row: np.inf if row.kappa is None else -row.kappa)),
        suspects=suspects(shared, sums, by_chance),
    )


def _cause(value: float | None, items: int, threshold: float, min_items: int) -> Cause:
    if not items:
        return "no_shared_items"
    if value is None:
        return "one_answer"
    if items < min_items:
        return "too_few_items"
    return "agreed" if value > threshold + TOLERANCE else "low_kappa"


def _reason(cause: Cause, value: float | None, items: int, threshold: float, min_items: int) -> str:
    if cause == "no_shared_items":
        return "No item was labelled by two or more raters, so agreement cannot be measured."
    if value is None:
        return (
            "Raters who shared items only ever gave one answer, "
            "so their agreement cannot be told apart from chance."
        )
    shown = f"{value:z.4f}"
    counted = f"{items:,} item{'' if items == 1 else 's'}"
    needed = f"{threshold:.2f}" if round(threshold, 2) == threshold else str(threshold)
    if cause == "too_few_items":
        return (
            f"Kappa is {shown}, but on only {counted} with two or more raters, "
            f"and the gate needs at least {min_items:,}."
        )
    if cause == "stopped_early":
        return (
            f"Kappa is {shown} on {counted}, but the batch was closed early after a look at it, "
            f"so its whole interval must be above {needed}."
        )
    if cause == "low_kappa":
        return f"The raters do not agree enough: kappa is {shown} on {counted}, and must be above {needed}."
    above = "just above" if shown == f"{threshold:.4f}" else "above"
    return f"The raters agree: kappa is {shown} on {counted}, {above} the {needed} required."


def _pairs(raters: list[str], sums: PairSums) -> tuple[Pair, ...]:
    return tuple(
        Pair(
            raters=(raters[a], raters[b]),
            items=int(sums.items[a, b]),
            kappa=kappa(sums.observed[a, b], sums.chance[a, b]),
            raw=float(sums.equal[a, b] / sums.items[a, b]),
        )
        for a, b in np.argwhere(np.triu(sums.items)).tolist()
    )
