"""Each item's answer by majority, median or Dawid-Skene, and how reliable each rater is."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from engine.agreement.coding import Rating, encode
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


@dataclass(frozen=True)
class Combined:
    """A vote's confidence is the share of raters who gave its answer. `tied` items deserve a ruling."""

    rule: Rule
    items: list[Consensus]
    tied: list[Hashable]
    raters: list[Reliability]


def combine(ratings: Iterable[Rating], rule: Rule, order: Sequence[Hashable] | None = None) -> Combined:
    """One answer for each item, always one that somebody gave, whatever the order of the ratings.

    A tie goes to the level nearest the item's mean, if there is an order, and then to the commoner answer.
    """
    if rule == "median" and order is None:
        raise BadInput("A median needs ordered answers. Give their order, or use the majority.")
    ratings = list(ratings)
    patterns, _ = encode(ratings, order)
    level = {answer: at for at, answer in enumerate(patterns.answers)}
    given: dict[Hashable, dict[str, int]] = {}
    for item, rater, answer in ratings:
        given.setdefault(item, {})[rater] = level[answer]
    raters = _reliability(given.values(), patterns.raters, ordered=order is not None)
    if rule == "dawid_skene":
        return Combined(rule, consensus(ratings), [], raters)

    usage, items, tied = patterns.tally().sum(axis=0), [], []
    for item, labels in given.items():
        votes = sorted(labels.values())
        best = (
            _modes(Counter(votes))
            if rule == "majority"
            else {votes[len(votes) // 2], votes[~(len(votes) // 2)]}
        )
        _, _, chosen = min((0 if order is None else abs(at - fmean(votes)), -usage[at], at) for at in best)
        items.append(Consensus(item, patterns.answers[chosen], votes.count(chosen) / len(votes)))
        if len(best) > 1:
            tied.append(item)
    return Combined(rule, items, tied, raters)


def _modes(votes: Counter[int]) -> set[int]:
    most = max(votes.values())
    return {at for at, count in votes.items() if count == most}


def _reliability(
    items: Iterable[dict[str, int]], raters: Sequence[str], *, ordered: bool
) -> list[Reliability]:
    labels: Counter[str] = Counter()
    credit: dict[str, list[float]] = {rater: [] for rater in raters}
    lean: dict[str, list[float]] = {rater: [] for rater in raters}
    for given in items:
        labels.update(given.keys())
        if len(given) < 2:
            continue
        votes, total = Counter(given.values()), sum(given.values())
        for rater, own in given.items():
            best = _modes(votes - Counter([own]))
            credit[rater].append((own in best) / len(best))
            lean[rater].append(own - (total - own) / (len(given) - 1))
    return [
        Reliability(
            rater,
            labels[rater],
            len(credit[rater]),
            fmean(credit[rater]) if credit[rater] else None,
            fmean(lean[rater]) if lean[rater] and ordered else None,
        )
        for rater in raters
    ]
