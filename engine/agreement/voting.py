"""Each item's answer by majority, median or Dawid-Skene, and how reliable each rater is."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import Literal

from engine.agreement.coding import Patterns, Ratings, encode, patterns_in
from engine.agreement.dawid_skene import Consensus, consensus
from engine.errors import BadInput

Rule = Literal["majority", "median", "dawid_skene"]


@dataclass(frozen=True)
class Reliability:
    """A rater beside the others on the same items, so that nobody is credited for agreeing with themselves.

    `agreement` is how often they gave the others' commonest answer; ties share the credit. `lean` is how many
    levels above the others' mean they rate. Both are None with no `shared` items, and `lean` with no order.
    """

    rater: str
    labels: int
    shared: int
    agreement: float | None
    lean: float | None


def combine(ratings: Ratings, rule: Rule, order: Sequence[Hashable] | None = None) -> list[Consensus]:
    """One answer for each item, always one that somebody gave, whatever the order of the ratings.

    A vote's confidence is the share of raters who gave its answer. A tie is marked, and goes to the level
    nearest the item's mean, if there is an order, and then to the commoner answer.
    """
    if rule == "median" and order is None:
        raise BadInput("A median needs ordered answers. Give their order, or use the majority.")
    if rule == "dawid_skene":
        return consensus(ratings)
    patterns, numbers = encode(ratings, order)
    usage, found = patterns.tally().sum(axis=0).tolist(), []
    for _, given in _each(patterns):
        votes, middle = sorted(given.values()), len(given) // 2
        best = _modes(Counter(votes)) if rule == "majority" else {votes[middle], votes[~middle]}
        _, _, chosen = min((0 if order is None else abs(at - fmean(votes)), -usage[at], at) for at in best)
        found.append((patterns.answers[chosen], votes.count(chosen) / len(votes), len(best) > 1))
    return [Consensus(item, *found[number]) for item, number in numbers.items()]


def reliability(ratings: Ratings, order: Sequence[Hashable] | None = None) -> list[Reliability]:
    patterns = patterns_in(ratings, order)
    labels, shared, credit, lean = ([0.0] * len(patterns.raters) for _ in range(4))
    for count, given in _each(patterns):
        votes, total = Counter(given.values()), sum(given.values())
        best = {own: _modes(votes - Counter([own])) for own in votes} if len(given) > 1 else {}
        for rater, own in given.items():
            labels[rater] += count
            if best:
                shared[rater] += count
                credit[rater] += count * (own in best[own]) / len(best[own])
                lean[rater] += count * (own - (total - own) / (len(given) - 1))
    return [
        Reliability(
            name,
            int(labels[at]),
            int(shared[at]),
            credit[at] / shared[at] if shared[at] else None,
            lean[at] / shared[at] if shared[at] and order is not None else None,
        )
        for at, name in enumerate(patterns.raters)
    ]


def _each(patterns: Patterns) -> Iterator[tuple[int, dict[int, int]]]:
    """How many items have each pattern, and its answers by rater."""
    labels = zip(patterns.rater.tolist(), patterns.answer.tolist(), strict=True)
    for count, size in zip(patterns.count.tolist(), patterns.size.tolist(), strict=True):
        yield count, dict(islice(labels, size))


def _modes(votes: Counter[int]) -> set[int]:
    most = max(votes.values())
    return {at for at, count in votes.items() if count == most}
