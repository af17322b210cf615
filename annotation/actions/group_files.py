"""Groups that arrive after their items, in a table keyed by the items' ids."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.template.defaultfilters import pluralize

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import Project, User
from accounts.permissions import Permission, require
from accounts.seals import amending
from annotation.actions import admitting
from annotation.actions.making_way import making_way
from annotation.models import Batch
from catalog.bulk import chunks
from catalog.erased import is_erased
from catalog.groups import recount, take_in
from catalog.models import Grouping, Item
from engine.errors import BadInput
from engine.formats import Entry, Sheet, fold
from engine.formats.copies import by_column, likeness, sampled
from engine.formats.spelling import listed, quoted


@dataclass(frozen=True)
class Added:
    items: int
    groupings: list[str]
    unmatched: int
    copied: dict[str, str]

    @property
    def summary(self) -> str:
        given = f"Gave {self.items:,} item{pluralize(self.items)} their {', '.join(self.groupings)}."
        lost = f" {self.unmatched:,} id{pluralize(self.unmatched)} in the file matched no item."
        copies = (
            f" The feature {quoted(name)} only repeats {quoted(group)}: datasets will leave it out, "
            "but raters see it. To hide it from them, upload the rows with their groups to a new project."
            for name, group in self.copied.items()
        )
        return given + lost * bool(self.unmatched) + "".join(copies)


def add_groups(
    project: Project,
    sheet: Sheet,
    *,
    name: str,
    source: str,
    batch: Batch | None = None,
    replace: bool = False,
    actor: User,
) -> Added:
    """Give the sheet's groups to the items with its ids, all or none. An empty cell changes nothing."""
    require(actor, Permission.ADMINISTER, project)
    if source not in (Grouping.Source.SELF_REPORTED, Grouping.Source.PERCEIVED):
        raise Refused("Say whether these groups are self-reported or perceived.")
    if not sheet.groups:
        raise BadInput("The file gives no item a group.")
    with making_way(len(sheet.items)), transaction.atomic():
        added = _add(locked(project), sheet, source, batch, replace)
        record(actor, "groups.imported", project, f"Uploaded {name}. {added.summary}")
    return added


def _add(project: Project, sheet: Sheet, source: str, batch: Batch | None, replace: bool) -> Added:
    names = sheet.groups
    admitting.keep_groups_from_features(project, names, ())
    matched = _matched(project, sheet.items, batch)
    take_in(project, [entry.groups for entry, _ in matched.values()])
    admitting.state_sources(project, dict.fromkeys(names, source) | sheet.sources)
    changed: dict[int, str] = {}
    for item, (entry, had) in matched.items():
        differs = [key for key, value in entry.groups.items() if fold(had.get(key, value)) != fold(value)]
        if differs and not replace:
            raise Refused(
                f"{entry.where}: item {quoted(entry.id)} already has another {differs[0]}. "
                "Correct the file, or choose to replace the groups that differ."
            )
        if had | entry.groups != had:
            changed[item] = json.dumps(had | entry.groups, sort_keys=True)
    if not changed:
        raise Refused("Nothing was added: the items have these groups already.")
    for ids in chunks(changed):
        alike = defaultdict(list)
        for item in ids:
            alike[changed[item]].append(item)
        with amending(Item, ids):
            for groups, items in alike.items():
                Item.objects.filter(pk__in=items).update(groups=json.loads(groups))
    before = [matched[item] for item in changed]
    recount(project, gone=(had for _, had in before), come=(had | entry.groups for entry, had in before))
    unmatched = len(sheet.items) - len({entry.id for entry, _ in matched.values()})
    return Added(len(changed), names, unmatched, _copied(list(matched), names))


def _copied(items: list[int], names: list[str]) -> dict[str, str]:
    rows = Item.objects.filter(pk__in=sampled(items), values__isnull=False).values_list("values", "groups")
    groups = {name: [given.get(name) for _, given in rows] for name in names}
    return likeness(by_column([values or {} for values, _ in rows]), groups).copies


def _matched(
    project: Project, entries: Sequence[Entry], batch: Batch | None
) -> dict[int, tuple[Entry, dict[str, str]]]:
    """For each item that the file names, its row there and the groups that it has."""
    by_id, seen, named = {entry.id: entry for entry in entries}, set(), {}
    items = project.items.filter(batches=batch) if batch else project.items.all()
    for item, id in items.exclude(is_erased()).values_list("pk", "source_id").iterator():
        if id not in by_id:
            continue
        if id in seen:
            raise Refused(
                f"{by_id[id].where}: more than one item has the id {quoted(id)}, as they came in different "
                "files. Choose the batch that this table is about."
            )
        seen.add(id)
        named[item] = by_id[id]
    if not named:
        raise Refused(
            f"No item has any of the file's ids, such as {listed(list(by_id)[:3])}. "
            "They must be written as in the file that the items came in."
        )
    had = Item.objects.order_by("pk").values_list("pk", "groups")
    return {item: (named[item], groups) for ids in chunks(named) for item, groups in had.filter(pk__in=ids)}
