"""What a file holds, whatever its format. `where` names a place in it, such as "Row 12"."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Entry:
    """An item. Its id or its text is "" when the file has none."""

    id: str
    text: str
    where: str
    groups: dict[str, str]


@dataclass(frozen=True, slots=True)
class Vote:
    """An answer to `Sheet.items[item]`. The rater is "" when the file does not say who gave it."""

    item: int
    rater: str
    answer: str
    where: str


@dataclass(frozen=True)
class Sheet:
    """At most one vote for each item and rater, and one ruling for each item."""

    items: list[Entry]
    votes: list[Vote]
    rulings: list[Vote]
    warnings: list[str]
