"""Equal representation of groups within each answer, by weights or by resampling."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

from engine.learning.splitting import draw

RAKING_ROUNDS = 300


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


def column_weights(
    answers: Sequence[int], groups: Sequence[Mapping[str, str]], weights: Sequence[float]
) -> list[float]:
    """New weights under which, within each answer, the groups of every column have the same total.

    The combinations of groups are evened out first. Where one is missing, that leaves the columns uneven, and
    raking mends them. If no weights can, as when all women are of one race of three, the first step stands.
    """
    columns = sorted({column for row in groups for column in row})
    cells = [(answer, tuple(map(row.get, columns))) for answer, row in zip(answers, groups, strict=True)]
    before: dict[tuple[int, tuple[str | None, ...]], float] = defaultdict(float)
    for cell, weight in zip(cells, weights, strict=True):
        before[cell] += weight
    factors = {}
    for answer in set(answers):
        totals = {values: total for (given, values), total in before.items() if given == answer and total}
        for (values, total), after in zip(totals.items(), _raked(totals), strict=True):
            factors[answer, values] = after / total
    return [weight * factors.get(cell, 1.0) for cell, weight in zip(cells, weights, strict=True)]


def _raked(totals: Mapping[tuple[str | None, ...], float]) -> list[float]:
    same = [0] * len(totals)
    complete = [None if None in values else values for values in totals]
    start = weights = group_weights(same, complete, list(totals.values()))
    for _ in range(RAKING_ROUNDS):
        moved = 0.0
        for column in zip(*totals, strict=True):
            earlier, weights = weights, group_weights(same, column, weights)
            moved = max(moved, *(abs(new / old - 1) for new, old in zip(weights, earlier, strict=True)))
        if moved < 1e-9:
            return weights
        if min(weights) < 1e-9:
            break
    return start


def copies(cells: Sequence[Hashable], names: Sequence[str], weights: Sequence[float]) -> list[int]:
    """How often to take each row, so that a cell has as many names as it has weight, and one at least.

    Rows of one name in a cell go together. Names are taken in turn, in the order of their hashes, so none is
    repeated until all are in, and the draw is the same every time.
    """
    totals: dict[Hashable, float] = defaultdict(float)
    members: dict[Hashable, set[str]] = defaultdict(set)
    for cell, name, weight in zip(cells, names, weights, strict=True):
        totals[cell] += weight
        members[cell].add(name)
    counts = {}
    for cell, inside in members.items():
        # Equal totals must round alike, whatever their floating-point error.
        each, extra = divmod(max(1, round(round(totals[cell], 5))), len(inside))
        lucky = draw(dict.fromkeys(inside, 0), {0: extra}, salt="resampling")
        counts.update({(cell, name): each + (name in lucky) for name in inside})
    return [counts[pair] for pair in zip(cells, names, strict=True)]
