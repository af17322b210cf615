"""Reproducible draws of whole families, for gold sets, suites and validation data."""

import hashlib
from collections.abc import Mapping


def draw(families: Mapping[str, int], wanted: Mapping[int, int], *, salt: str) -> set[str]:
    """Pick `wanted[answer]` families of each answer, or all there are; none of an answer not in `wanted`.

    `families` maps a name to its answer. Families are taken in the order of a salted hash of the name, so
    the choice ignores input order, and a larger draw with the same salt contains the smaller one.
    """
    chosen: set[str] = set()
    for answer, count in wanted.items():
        names = [name for name, given in families.items() if given == answer]
        names.sort(key=lambda name: hashlib.sha256(f"{salt}\0{name}".encode()).digest())
        chosen.update(names[: max(count, 0)])
    return chosen
