"""Whether a model does worse on newly reviewed texts than it did on its gold set.

Served texts hold fewer flags than a gold set, which moves accuracy and F1 by itself. So misses and wrong
flags are compared, each within its own class.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import comb

CHANCE = 0.05
MATERIAL = 0.05


@dataclass(frozen=True)
class Errors:
    wrong: int
    of: int

    @property
    def rate(self) -> float | None:
        return self.wrong / self.of if self.of else None


def errors(pairs: Iterable[tuple[bool, bool]]) -> tuple[Errors, Errors]:
    """Misses and wrong flags, from each text's (should be flagged, was flagged)."""
    pairs = list(pairs)
    misses, wrong_flags = ([said != side for truth, said in pairs if truth == side] for side in (True, False))
    return Errors(sum(misses), len(misses)), Errors(sum(wrong_flags), len(wrong_flags))


def rose(before: Errors, now: Errors) -> bool:
    """By five points or more, and by Fisher's exact test, one-sided, with the chance shared by both kinds."""
    if before.rate is None or now.rate is None or now.rate - before.rate < MATERIAL:
        return False
    wrong = before.wrong + now.wrong
    ways = sum(comb(now.of, k) * comb(before.of, wrong - k) for k in range(now.wrong, min(wrong, now.of) + 1))
    return ways / comb(before.of + now.of, wrong) < CHANCE / 2
