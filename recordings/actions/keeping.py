"""Making items of files, each with its row of the table. Call these with the project locked."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from accounts.models import Project
from catalog.items import draft_item, store_items
from catalog.models import Item, Purpose, Recording
from engine.errors import BadInput
from engine.formats import Entry, Vote, fold
from engine.formats.spelling import listed
from recordings.attributes import Attributes, is_withheld, name_key, stem_key
from recordings.models import Arrival
from recordings.queries import kept_in


def keep(project: Project, *, name: str, groups: dict[str, str], sha256: str, **fields: Any) -> Recording:
    """A new item. Its text, which is all that a rater reads of it, says nothing of the file's name."""
    entry = Entry(name, f"Recording {sha256[:10]}", name, groups)
    draft = draft_item(entry, Purpose.TRAINING)._replace(kind=Item.Kind.RECORDING.value)
    return Recording.objects.create(item_id=store_items(project, {0: draft})[0], sha256=sha256, **fields)


class Pairing:
    """Pairs files with the table's rows, and gathers the items that the upload is about."""

    def __init__(self, project: Project, table: Attributes) -> None:
        self.project, self.table = project, table
        self.refused: list[tuple[str, str]] = []
        self.warnings: list[str] = []
        self.rows = {entry.id: row for row, entry in enumerate(table.sheet.items)}
        self.items: dict[int, tuple[Item, int | None]] = {}
        self.new: list[int] = []
        self.repeats: Counter[str] = Counter()

    def row_of(self, name: str) -> int | None:
        """A table may leave the ending out."""
        return self.rows.get(name_key(name), self.rows.get(stem_key(name)))

    def entry(self, row: int | None) -> Entry:
        return Entry("", "", "", {}) if row is None else self.table.sheet.items[row]

    def take(self, arrivals: Sequence[Arrival], usual_consent: str) -> None:
        claims = Counter(row for row, _ in {(self.row_of(a.name), a.facts["sha256"]) for a in arrivals})
        unlisted = []
        # Of two copies, the one that the table names comes first.
        for arrival in sorted(arrivals, key=lambda each: self.row_of(each.name) is None):
            row = self.row_of(arrival.name)
            entry = self.entry(row)
            consent = self.table.consents.get(entry.id, usual_consent)
            recording = kept_in(self.project).filter(sha256=arrival.facts["sha256"]).first()
            if row is not None and claims[row] > 1:
                self.refuse(arrival, "Another file fits the same row of the table. Rename one, and its row.")
            elif recording:
                self.again(recording.item, row, arrival.name)
            elif is_withheld(consent):
                self.refuse(arrival, f"Its consent is given as “{consent}”, so it was not kept.")
            elif not consent:
                raise BadInput(
                    f"{arrival.name} has no consent basis. Give one for the upload, or in the table’s "
                    'column "consent".'
                )
            else:
                fields = {"file": arrival.file, "consent": consent, **arrival.facts}
                item = keep(self.project, name=arrival.name, groups=entry.groups, **fields).item
                # The file is the recording's from here on.
                Arrival.objects.filter(pk=arrival.pk).delete()
                self.items[item.pk] = item, row
                self.new.append(item.pk)
                unlisted += [arrival.name] * (row is None and bool(self.rows))
        if unlisted:
            self.warnings.append(f"These have no row in the table, so no groups: {listed(unlisted)}.")

    def refuse(self, arrival: Arrival, problem: str) -> None:
        self.refused.append((arrival.name, problem))

    def again(self, item: Item, row: int | None, name: str) -> None:
        """A recording that the project has already."""
        entry = self.entry(row)
        if is_withheld(consent := self.table.consents.get(entry.id, "")):
            self.refused.append(
                (name, f"Its consent is given as “{consent}”, but it is here already. Erase it.")
            )
            return
        if item.pk in self.items:
            self.repeats["repeated another file"] += 1
            if row not in (None, self.items[item.pk][1]):
                self.warnings.append(f"{name} is a copy of {item.source_id}, so its row was not read.")
            return
        self.items[item.pk] = item, row
        if any(fold(item.groups.get(group, "")) != fold(value) for group, value in entry.groups.items()):
            self.warnings.append(
                f"{name} was here already, and keeps the groups that it came with. To change them, erase it "
                "and upload it again."
            )

    def recall(self, sent: set[str]) -> None:
        """Rows whose files were not sent may be about recordings from an earlier upload."""
        lacking = {row: key for key, row in self.rows.items() if key not in sent}
        earlier: dict[int | None, list[Item]] = {}
        for recording in kept_in(self.project) if lacking else ():
            earlier.setdefault(self.row_of(recording.item.source_id), []).append(recording.item)
        for row in [row for row in lacking if len(earlier.get(row, ())) == 1]:
            self.again(earlier[row][0], row, lacking.pop(row))
        if lacking:
            names = listed(lacking.values())
            self.warnings.append(
                f"These rows of the table fit no file, or several, and were not read: {names}."
            )

    def votes(self) -> list[Vote]:
        """The table's ratings of `items`, each by its item's place there."""
        places = {row: place for place, (_, row) in enumerate(self.items.values())}
        return [
            vote._replace(item=places[vote.item]) for vote in self.table.sheet.votes if vote.item in places
        ]
