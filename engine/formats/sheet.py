"""What a file holds, whatever its format. `where` names a place in it, such as "Row 12"."""

from dataclasses import dataclass, field
from typing import NamedTuple

Spans = tuple[tuple[int, int], ...]
# Origins that a label keeps through any import, so that it never passes for a person's.
NOT_PEOPLE = ("model", "simulation")


class Entry(NamedTuple):
    """An item. Its id or its text is "" when the file has none; only Evenhand's export gives a purpose.

    A table row has `values`: see `engine.formats.rows`.
    """

    id: str
    text: str
    where: str
    groups: dict[str, str]
    purpose: str = ""
    values: dict[str, float | str | None] | None = None


class Vote(NamedTuple):
    """An answer to `Sheet.items[item]`. The rater is "" when the file does not say who gave it.

    `origin` is one of NOT_PEOPLE, or "". `part` is a key of `Sheet.parts`, or "".
    """

    item: int
    rater: str
    answer: str
    where: str
    origin: str = ""
    spans: Spans = ()
    part: str = ""


class Part(NamedTuple):
    """A batch in Evenhand's own export. Its labels were judged together, and apart from the others'."""

    name: str
    purpose: str


@dataclass(frozen=True)
class Column:
    """A column of a table, what it was taken to hold (see `columns.ROLES`), and its first values."""

    name: str
    role: str
    values: list[str]
    sample: list[str] = field(default_factory=list, compare=False)


@dataclass(frozen=True)
class Sheet:
    """Within a part, at most one vote for each item and rater, and one ruling for each item.

    `sources` has "self_reported" or "perceived" for each group of which the file says so.
    """

    items: list[Entry]
    votes: list[Vote]
    rulings: list[Vote]
    warnings: list[str]
    parts: dict[str, Part] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    # An export has the labels of recordings, but not the recordings.
    recordings: bool = False

    @property
    def features(self) -> list[str]:
        """The columns of its table rows, if it has any."""
        return list(next((entry.values for entry in self.items if entry.values is not None), ()))

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(name for entry in self.items if entry.groups for name in entry.groups))


@dataclass(frozen=True)
class Preview:
    """A sheet or the reason why there is none. Only a plain table has columns that can be mapped."""

    columns: list[Column]
    sheet: Sheet | None
    problem: str = ""
