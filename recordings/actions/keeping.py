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


def keep(project: Project, new: Sequence[tuple[str, dict[str, str], dict[str, Any]]]) -> list[Recording]:
    """New items, each from its file's name, its groups and its Recording's fields.

    An item's text, which is all that a rater reads of it, says nothing of the name.
    """
    entries = (
        Entry(name, f"Recording {fields['sha256'][:10]}", name, groups) for name, groups, fields in new
    )
    drafts = [
        draft_item(entry, Purpose.TRAINING)._replace(kind=Item.Kind.RECORDING.value) for entry in entries
    ]
    ids = store_items(project, dict(enumerate(drafts)))
    items = Item.objects.in_bulk(ids.values())
    return Recording.objects.bulk_create(
        Recording(item=items[ids[row]], **fields) for row, (_, _, fields) in enumerate(new)
    )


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
        here = kept_in(self.project).filter(sha256__in=[each.facts["sha256"] for each in arrivals])
        known = {recording.sha256: recording.item for recording in here}
        fresh: dict[str, tuple[Arrival, int | None, str]] = {}
        copies = []
        # Of two copies, the one that the table names comes first.
        for arrival in sorted(arrivals, key=lambda each: self.row_of(each.name) is None):
            row, sha256 = self.row_of(arrival.name), arrival.facts["sha256"]
            consent = self.table.consents.get(self.entry(row).id, usual_consent)
            if row is not None and claims[row] > 1:
                self.refuse(arrival, "Another file fits the same row of the table. Rename one, and its row.")
            elif sha256 in known or sha256 in fresh:
                copies.append((sha256, row, arrival.name))
            elif is_withheld(consent):
                self.refuse(arrival, f"Its consent is given as “{consent}”, so it was not kept.")
            elif not consent:
                raise BadInput(
                    f"{arrival.name} has no consent basis. Give one for the upload, or in the table’s "
                    'column "consent".'
                )
            else:
                fresh[sha256] = arrival, row, consent
        known |= self.store(list(fresh.values()))
        for sha256, row, name in copies:
            self.again(known[sha256], row, name)

    def store(self, fresh: Sequence[tuple[Arrival, int | None, str]]) -> dict[str, Item]:
        new = [
            (each.name, self.entry(row).groups, {"file": each.file, "consent": consent, **each.facts})
            for each, row, consent in fresh
        ]
        recordings = keep(self.project, new)
        # The files are the recordings' from here on.
        Arrival.objects.filter(pk__in=[each.pk for each, _, _ in fresh]).delete()
        for recording, (_, row, _) in zip(recordings, fresh, strict=True):
            self.items[recording.item_id] = recording.item, row
            self.new.append(recording.item_id)
        if self.rows and (unlisted := [each.name for each, row, _ in fresh if row is None]):
            self.warnings.append(f"These have no row in the table, so no groups: {listed(unlisted)}.")
        return {recording.sha256: recording.item for recording in recordings}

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
