"""Making items, for the actions that bring them in."""

import hashlib
import random
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice

from accounts.models import Project
from catalog.models import Item, Purpose
from engine.errors import BadInput
from engine.formats import Entry
from engine.language import names, templates
from engine.learning.families import family_key

# Well under either database's limit on the values in one query.
CHUNK = 5_000


def item_key(source_id: str, text: str) -> str:
    return hashlib.sha256(f"{source_id}\0{text}".encode()).hexdigest()


def draft_item(project: Project, entry: Entry, purpose: str) -> Item:
    """An unsaved item. A template gets a name and pronouns, so that raters cannot tell what it is for."""
    text, template, key = entry.text, "", item_key(entry.id, entry.text)
    try:
        parsed = templates.parse(text) if "<" in text else None
    except BadInput as error:
        raise BadInput(f"{entry.where}: {error}") from None
    if parsed and (parsed.has_name or parsed.has_pronoun):
        text, template = parsed.render(*names.any_person(random.Random(key))), text
    return Item(
        project_id=project.pk,
        key=key,
        source_id=entry.id,
        text=text,
        template=template,
        groups=entry.groups,
        purpose=purpose,
        family=family_key(entry.text),
    )


def store_items(
    project: Project, drafts: Mapping[int, Item], *, adopt: Collection[int] = ()
) -> dict[int, int]:
    """Save the drafts that the project lacks, and return every draft's item id.

    A training item that matches one of the drafts in `adopt` takes that draft's purpose.
    """
    ids: dict[str, int] = {}
    for keys in chunks(draft.key for draft in drafts.values()):
        ids.update(project.items.filter(key__in=keys).values_list("key", "pk"))
    for purpose in (Purpose.GOLD, Purpose.AUDIT):
        matches = (drafts[row] for row in adopt)
        reserve(
            [ids[draft.key] for draft in matches if draft.key in ids and draft.purpose == purpose], purpose
        )
    created = Item.objects.bulk_create({d.key: d for d in drafts.values() if d.key not in ids}.values())
    ids.update((item.key, item.pk) for item in created)
    return {row: ids[draft.key] for row, draft in drafts.items()}


def reserve(items: Iterable[int], purpose: str) -> None:
    """Take items out of training, for good."""
    for ids in chunks(items):
        Item.objects.filter(pk__in=ids, purpose=Purpose.TRAINING).update(purpose=purpose)


def chunks(values: Iterable[object]) -> Iterator[list[object]]:
    remaining = iter(values)
    while chunk := list(islice(remaining, CHUNK)):
        yield chunk
