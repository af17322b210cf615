"""Texts that differ by a typo, or by a word or two in many.

Texts within k word edits share two of their k + 2 rarest words, so only texts that share such a pair are
compared. That keeps the work about linear, and unlike MinHash it leaves nothing to chance.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np

# The number of words from which one more edit is allowed.
EDITS_FROM = (8, 14, 30, 50)
FEWEST_WORDS = 3
FEWEST_LETTERS = 4
# A family reaches this many times the allowed edits from its first text, so that it cannot grow by steps.
REACH = 3
# A pair of words that many texts share is compared with its first and latest few alone.
COMPARED = 12

# Chinese and Japanese have no spaces, so each character is a word. So is an emoji.
_WORD = re.compile(r"[^\W_\u3040-\u9fff]+|[\u3040-\u9fff\u2600-\u27bf\U0001f000-\U0001faff]")
Text = tuple[int, ...]


@dataclass(frozen=True)
class Near:
    """For each text, the place of its family's first; and near pairs whose families were too far to join."""

    firsts: list[int]
    apart: list[tuple[int, int]]


def near_duplicates(texts: Sequence[str]) -> Near:
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    coded = [tuple(map(numbers.__getitem__, _words(text))) for text in texts]
    spellings = list(numbers)
    seen: dict[Text, int] = {}
    firsts = [seen.setdefault(text, place) if text else place for place, text in enumerate(coded)]

    def first(place: int) -> int:
        while firsts[place] != place:
            firsts[place] = firsts[firsts[place]]
            place = firsts[place]
        return place

    apart = []
    for later, candidates in _candidates(coded, sorted(seen.values())):
        for earlier in candidates:
            one, other = sorted((first(earlier), first(later)))
            if one != other and _are_near(coded[earlier], coded[later], spellings):
                reach = REACH * max(1, _allowed(len(coded[one])))
                if all(_unshared(coded[one], coded[place]) <= reach for place in (other, earlier, later)):
                    firsts[other] = one
                else:
                    apart.append((earlier, later))
    return Near(
        [first(place) for place in range(len(texts))], [p for p in apart if first(p[0]) != first(p[1])]
    )


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("'", "").replace("’", ""))


def _allowed(words: int) -> int:
    return sum(words >= fewest for fewest in EDITS_FROM)


def _candidates(coded: list[Text], places: list[int]) -> Iterator[tuple[int, list[int]]]:
    """In order, each text that shares a rare pair of words with earlier ones, and those."""
    counts = Counter(chain.from_iterable(coded[place] for place in places))
    rank = {word: position for position, (word, _) in enumerate(reversed(counts.most_common()))}
    keys, owners = array("q"), array("i")
    for place in places:
        if len(text := coded[place]) >= FEWEST_WORDS:
            rarest = sorted(set(map(rank.__getitem__, text)))[: max(1, _allowed(len(text))) + 2]
            pairs = [one << 32 | other for one, other in combinations(rarest, 2)]
            keys.extend(pairs)
            owners.extend([place] * len(pairs))
    _, buckets, sizes = np.unique(np.asarray(keys), return_inverse=True, return_counts=True)
    shared = sizes[buckets] > 1
    members: dict[int, list[int]] = defaultdict(list)
    current, found = -1, set[int]()
    for place, bucket in zip(np.asarray(owners)[shared].tolist(), buckets[shared].tolist(), strict=True):
        if place != current:
            yield current, sorted(found)
            current, found = place, set()
        earlier = members[bucket]
        found.update(earlier)
        earlier.append(place)
        if len(earlier) > COMPARED:
            del earlier[COMPARED // 2]
    yield current, sorted(found)


def _unshared(one: Text, other: Text) -> int:
    ours, theirs = set(one), set(other)
    return max(len(ours - theirs), len(theirs - ours))


def _are_near(one: Text, other: Text, spellings: list[str]) -> bool:
    if allowed := _allowed(min(len(one), len(other))):
        close = abs(len(one) - len(other)) <= allowed and len(set(one).difference(other)) <= allowed
        return close and _within(one, other, allowed)
    if len(one) != len(other):
        return max(len(one), len(other)) == EDITS_FROM[0] and _within(one, other, 1)
    changed = [(spellings[a], spellings[b]) for a, b in zip(one, other, strict=True) if a != b]
    return len(changed) == 1 and _is_typo(*changed[0])


def _is_typo(one: str, other: str) -> bool:
    if max(len(one), len(other)) < FEWEST_LETTERS or not (one + other).isalpha():
        return False
    return _within(one, other, 1) or (sorted(one) == sorted(other) and _within(one, other, 2))


def _within(one: Sequence[object], other: Sequence[object], edits: int) -> bool:
    """Whether so many insertions, deletions and replacements turn one into the other."""
    if abs(len(one) - len(other)) > edits:
        return False
    same = next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), None)
    if same is None:
        return True
    return edits > 0 and any(
        _within(one[same + a :], other[same + b :], edits - 1) for a, b in ((1, 1), (1, 0), (0, 1))
    )
