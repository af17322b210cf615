"""Making items, for the actions that bring them in."""

import hashlib
import json
import random
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from django.db.models import Max

from accounts.models import Project
from catalog.bulk import chunks, insert
from catalog.groups import recount, take_in
from catalog.models import Item, Purpose
from engine.errors import BadInput
from engine.formats import Entry
from engine.formats.rows import Value, identity, readable
from engine.language import names, templates
from engine.learning.families import family_key


class Draft(NamedTuple):
    """The fields of an item that is not stored yet. It is several times quicker to make than an Item."""

    key: str
    source_id: str
    text: str
    template: str
    purpose: str
    family: str
    groups: dict[str, str]
    kind: str = Item.Kind.TEXT.value
    values: dict[str, Value] | None = None


def item_key(source_id: str, text: str) -> str:
    # Half of the hash is ample, and halves the index that every import writes to.
    return hashlib.sha256(f"{source_id}\0{text}".encode()).hexdigest()[:32]


def draft_item(entry: Entry, purpose: str) -> Draft:
    """A template gets a name and pronouns, so that raters cannot tell what it is for."""
    if entry.values is not None:
        return draft_row(entry.id, entry.values, entry.groups, purpose)
    text, template, key = entry.text, "", item_key(entry.id, entry.text)
    try:
        parsed = templates.parse(text) if "<" in text else None
    except BadInput as error:
        raise BadInput(f"{entry.where}: {error}") from None
    if parsed and (parsed.has_name or parsed.has_pronoun):
        text, template = parsed.render(*names.any_person(random.Random(key))), text
    return Draft(key, entry.id, text, template, purpose, family_key(entry.text), entry.groups)


def draft_row(source_id: str, values: dict[str, Value], groups: dict[str, str], purpose: str) -> Draft:
    """Rows with the same features are a family, whatever their ids and groups."""
    same = identity(values)
    key, family = item_key(source_id, same), item_key("", same)
    return Draft(key, source_id, readable(values), "", purpose, family, groups, Item.Kind.ROW.value, values)


def store_items(
    project: Project, drafts: Mapping[int, Draft | Item], *, adopt: Collection[int] = ()
) -> dict[int, int]:
    """Save the drafts that the project lacks, and return every draft's item id.

    A training item that matches one of the drafts in `adopt` takes that draft's purpose.
    """
    ids: dict[str, int] = {}
    last = project.items.aggregate(last=Max("pk"))["last"] or 0
    for keys in chunks(draft.key for draft in drafts.values()) if last else ():
        ids.update(project.items.filter(key__in=keys).values_list("key", "pk"))
    matches = [draft for row in adopt if (draft := drafts[row]).key in ids]
    for purpose in (Purpose.GOLD, Purpose.AUDIT):
        reserve([ids[draft.key] for draft in matches if draft.purpose == purpose], purpose)
    new = {draft.key: draft for draft in drafts.values() if draft.key not in ids}.values()
    groups = [draft.groups for draft in new if draft.groups]
    take_in(project, groups)
    recount(project, come=groups)
    fields: tuple[str, ...] = Draft._fields[:-1]
    rows: list[tuple[str | None, ...]] = [
        (
            d.key,
            d.source_id,
            d.text,
            d.template,
            d.purpose,
            d.family,
            json.dumps(d.groups) if d.groups else "{}",
            d.kind,
        )
        for d in new
    ]
    # Even a null in every row would slow an import of texts.
    if any(d.values is not None for d in new):
        fields = Draft._fields
        values = (None if d.values is None else json.dumps(d.values) for d in new)
        rows = [(*row, each) for row, each in zip(rows, values, strict=True)]
    insert(Item, fields, rows, project=project.pk)
    ids.update(project.items.filter(pk__gt=last).values_list("key", "pk"))
    return {row: ids[draft.key] for row, draft in drafts.items()}


def reserve(items: Iterable[int], purpose: str) -> None:
    """Take items out of training, for good."""
    for ids in chunks(items):
        Item.objects.filter(pk__in=ids, purpose=Purpose.TRAINING).update(purpose=purpose)
