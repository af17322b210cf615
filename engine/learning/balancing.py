"""Equal representation of groups within each answer, by weights."""

from collections import defaultdict
from collections.abc import Hashable, Sequence


def group_weights(
    answers: Sequence[int], groups: Sequence[Hashable | None], weights: Sequence[float]
) -> list[float]:
    """New weights under which, within each answer, every known group has the same total.

    Each answer's total is unchanged, and so are the proportions between rows of one answer and group.
    Rows whose group is None keep their weight. A group with no weight in an answer takes no share of it.
    """
    rows = list(zip(answers, groups, weights, strict=True))
    totals: dict[int, dict[Hashable, float]] = defaultdict(lambda: defaultdict(float))
    for answer, group, weight in rows:
        if group is not None and weight > 0:
            totals[answer][group] += weight

    factors: dict[tuple[int, Hashable], float] = {}
    for answer, by_group in totals.items():
        share = sum(by_group.values()) / len(by_group)
        factors.update({(answer, group): share / total for group, total in by_group.items()})
    return [float(weight * factors.get((answer, group), 1.0)) for answer, group, weight in rows]
