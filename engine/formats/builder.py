"""Collects a Sheet. Every format goes through here, so all are held to the same rules."""

import hashlib
import unicodedata
from collections import Counter

from engine.errors import BadInput
from engine.formats.cells import CELL_ERRORS
from engine.formats.copies import by_column, likeness, sampled
from engine.formats.limits import MAX_LABELS, MAX_ROWS, MAX_TEXT
from engine.formats.notes import Notes
from engine.formats.rows import NO_VALUES, Value, identity, readable
from engine.formats.sheet import Column, Entry, Part, Sheet, Spans, Vote
from engine.formats.spelling import Spellings, check, fold, listed, quoted, wording

LOOK_MISSING = ("na", "n/a", "nan", "null", "-", *sorted(map(fold, CELL_ERRORS)))
MARKED_ROWS = 20

# By item, rater, origin and part: the answer, its place and its spans.
Answers = dict[tuple[int, str, str, str], tuple[str, str, Spans]]


def _refuse_error(value: str, noun: str, where: str) -> None:
    """Rows that show the same error would pass for one item, or one rater."""
    if value in CELL_ERRORS:
        raise BadInput(f"{where}: the {noun} is {value}, a spreadsheet's error. Mend that cell.")


class Builder(Notes):
    """Takes values that are already stripped."""

    def __init__(self) -> None:
        super().__init__()
        self.sources: dict[str, str] = {}
        self.recordings = False
        self.columns: list[Column] = []
        self.parts: dict[str, Part] = {}
        self._items: list[Entry] = []
        self._numbers: dict[str | tuple[str, str], int] = {}
        self._votes: Answers = {}
        self._rulings: Answers = {}
        self._raters = Spellings("rater's name")
        self._answers = Spellings("answer")
        self._groups: dict[str, Spellings] = {}
        self._rows = 0
        self._numbered: list[int] = []

    def item(
        self, id: str | None, text: str | None, where: str, *, purpose: str = "", ids_repeat: bool = False
    ) -> int:
        """The number of the item on this row. None means that the file has no such column."""
        self._rows += 1
        if self._rows > MAX_ROWS:
            raise BadInput(f"{where}: a file may have at most {MAX_ROWS:,} rows. Split it.")
        if text == "":
            raise BadInput(f"{where}: the text is empty. Fill it in, or remove the row.")
        if id == "":
            raise BadInput(f"{where}: the item's id is empty. Give every row an id, or remove that column.")
        # Some keyboards type the digits of an id at full width.
        same = id if not id or id.isascii() else unicodedata.normalize("NFKC", id)
        key = (same or "", text or "") if ids_repeat else same or ("", wording(text or where))
        number = self._numbers.setdefault(key, len(self._items))
        if number == len(self._items):
            if id:
                check(id, "item's id", where)
                _refuse_error(id, "item's id", where)
            check(text or "", "text", where, MAX_TEXT)
            _refuse_error(text or "", "text", where)
            self._items.append(Entry(id or "", text or "", where, {}, purpose))
        elif (first := self._items[number]).text != (text or "") and wording(first.text) != wording(
            text or ""
        ):
            raise BadInput(
                f"{where}: item {quoted(first.id)} has a different text from the one in "
                f"{first.where.lower()}. Give each text its own id."
            )
        return number

    def row(
        self,
        id: str | None,
        values: dict[str, Value],
        where: str,
        purpose: str = "",
        ids_repeat: bool = False,
    ) -> int:
        """The number of a table row's item. Without ids, rows are numbered: two people can be alike."""
        if id is None:
            self._numbered.append(len(self._items))
            id = str(self._rows + 1)
        known = None if ids_repeat else self._numbers.get(id)
        if known is not None and (first := self._items[known]).values != values:
            raise BadInput(
                f"{where}: item {quoted(id)} has different features from those in {first.where.lower()}. "
                "Give each row its own id, or leave out the columns that describe the rater."
            )
        if (text := readable(values)) == NO_VALUES:
            self.warn("Every feature is missing.", where)
        number = self.item(id, text, where, purpose=purpose, ids_repeat=ids_repeat)
        if self._items[number].values is None:
            self._items[number] = self._items[number]._replace(values=values)
        return number

    def group(self, item: int, name: str, value: str, where: str) -> None:
        if not value or value in CELL_ERRORS:
            return
        if name not in self._groups:
            check(name, "group's name", where)
            self._groups[name] = Spellings(f"value of {quoted(name)}")
        key = self._groups[name].key(value, where)
        if (earlier := self._items[item].groups.setdefault(name, key)) != key:
            raise BadInput(
                f"{where}: {quoted(name)} is {quoted(value)} here, but {quoted(earlier)} earlier for the "
                "same item. Keep one value, or rename the column if it describes the rater."
            )

    def vote(
        self,
        item: int,
        rater: str,
        answer: str,
        where: str,
        origin: str = "",
        spans: Spans = (),
        part: str = "",
    ) -> None:
        if answer:
            self._add(self._votes, Vote(item, rater, answer, where, origin, spans, part))

    def ruling(self, item: int, rater: str, answer: str, where: str, part: str = "") -> None:
        self._add(self._rulings, Vote(item, rater, answer, where, part=part))

    def finish(self) -> Sheet:
        if not self._items:
            raise BadInput("The file has no rows to read.")
        # An export's rows stay as they were stored.
        if self.columns and self._groups and self._items[0].values:
            self._drop_copies(list(self._items[0].values))
        self._name_numbered()
        raters, answers = self._raters.usual(), self._answers.usual()
        groups = {name: values.usual() for name, values in self._groups.items()}
        for entry in self._items if groups else ():
            entry.groups.update({name: groups[name][key] for name, key in entry.groups.items()})
        votes, rulings = (
            [
                Vote(item, raters[who], answers[key], where, origin, spans, part)
                for (item, who, origin, part), (key, where, spans) in given.items()
            ]
            for given in (self._votes, self._rulings)
        )
        if odd := [answers[key] for key in LOOK_MISSING if key in answers]:
            self.warn(f"Counted as an answer: {listed(odd)}. Leave a cell empty where none was given.")
        if len(raters) > 1 and self._ids_look_like_row_numbers():
            self.warn(
                "Equal texts have different ids, and no id has two raters. "
                "If the ids only number the rows, remove that column."
            )
        elif len(raters) > 1:
            for entry in self._strays():
                self.warn(
                    "An item with one label shares only its id or its text with another. They count as two.",
                    entry.where,
                )
        return Sheet(self._items, votes, rulings, self.warnings(), self.parts, self.sources, self.recordings)

    def _drop_copies(self, features: list[str]) -> None:
        """Raters read the features, so a group that stands among them under another name is not stored."""
        some = sampled(self._items)
        alike = likeness(by_column([e.values or {} for e in some]), by_column([e.groups for e in some]))
        if len(alike.copies) == len(features):
            raise BadInput(" ".join([*alike.warnings, "Choose another column as a feature."]))
        for warning in alike.warnings:
            self.warn(warning)
        for at, entry in enumerate(self._items if alike.copies else ()):
            kept = {name: value for name, value in (entry.values or {}).items() if name not in alike.copies}
            self._items[at] = entry._replace(text=readable(kept), values=kept)

    def _name_numbered(self) -> None:
        """Put a mark of the table before each row's number, so that another table's row 7 is another item.

        The same table has the same mark with other labels, or with more rows at its end.
        """
        first = "".join(identity(self._items[at].values or {}) for at in self._numbered[:MARKED_ROWS])
        mark = hashlib.sha256(first.encode()).hexdigest()[:6]
        for at in self._numbered:
            self._items[at] = self._items[at]._replace(id=f"t{mark}-{self._items[at].id}")

    def _add(self, given: Answers, vote: Vote) -> None:
        item, rater, answer, where, origin, spans, part = vote
        _refuse_error(rater, "rater's name", where)
        slot = item, self._raters.key(rater, where), origin, part
        new = self._answers.key(answer, where), where, spans
        earlier = given.setdefault(slot, new)
        if earlier is new:
            if len(given) > MAX_LABELS:
                raise BadInput(f"{where}: a file may have at most {MAX_LABELS:,} labels. Split it.")
        elif earlier[0] == new[0]:
            self.warn("A repeated label was counted once.", where)
        else:
            who = f"rater {quoted(rater)} gives this item" if rater else "this item has"
            mend = "Keep one." if rater else 'Keep one, or say who gave each in a column named "rater".'
            raise BadInput(
                f"{where}: {who} two different answers, {quoted(answer)} here and "
                f"{quoted(self._answers.usual()[earlier[0]])} in {earlier[1].lower()}. {mend}"
            )

    def _strays(self) -> list[Entry]:
        """Items that a slip in an id or a text may have parted from their other labels."""
        given = Counter(item for item, *_ in self._votes)
        lone = [self._items[item] for item, count in given.items() if count == 1]
        ids, texts = (Counter(entry[field] for entry in self._items if lone) for field in (0, 1))
        return [e for e in lone if (e.id and ids[e.id] > 1) or (e.text and texts[e.text] > 1)]

    def _ids_look_like_row_numbers(self) -> bool:
        return len({item for item, *_ in self._votes}) == len(self._votes) and 0 < len(
            {entry.text for entry in self._items if entry.text}
        ) < len(self._items)
