"""Blanking items, for the actions that erase them. Call it in their transaction, with the project locked."""

from collections.abc import Collection, Iterable

from django.db.models import CharField, Count, Value
from django.db.models.functions import Cast, Concat

from accounts.models import Project
from accounts.seals import amending
from annotation.models import Batch, Label, Masking, Note, Probe, Reference, Slot, Summary, Turn
from catalog.bulk import chunks
from catalog.erased import ERASED
from catalog.groups import recount
from catalog.models import Item, Purpose


def blank_items(items: Iterable[int]) -> None:
    """Take their content, and what raters wrote or marked on them, and take them out of every batch."""
    for ids in chunks(items):
        Slot.objects.filter(item__in=ids, done=False).update(
            done=True, gap=Slot.Gap.CLOSED, rater=None, held_until=None
        )
        Turn.objects.filter(item__in=ids, state=Turn.State.OPEN).update(state=Turn.State.LAPSED)
        links = Batch.items.through.objects.filter(item__in=ids)
        for batch, lost in links.values_list("batch").annotate(Count("pk")).order_by("batch"):
            Batch(pk=batch).count_in(size=-lost)
        for model in (Masking, Note, Reference, Batch.items.through):
            model.objects.filter(item__in=ids).delete()
        for given in (Label.objects.filter(item__in=ids), Probe.objects.filter(turn__item__in=ids)):
            for marked in chunks([pk for pk, spans in given.values_list("pk", "spans") if spans]):
                with amending(given.model, marked) as rows:
                    rows.update(spans=[])
        _forget_groups(ids)
        with amending(Item, ids) as rows:
            rows.update(
                key=Concat(Value("erased:"), Cast("pk", CharField())),
                text=ERASED,
                source_id="",
                template="",
                values=None,
                groups={},
                family="",
                # A training item that is in no batch enters no dataset.
                purpose=Purpose.TRAINING,
            )


def _forget_groups(ids: Collection[int]) -> None:
    """A rare group's name can point to one person, so no stored count may keep it."""
    grouped = Item.objects.filter(pk__in=ids).exclude(groups={})
    for project in Project.objects.filter(pk__in=grouped.values("project")):
        recount(project, gone=grouped.filter(project=project).values_list("groups", flat=True))
        Summary.objects.filter(gate__question__project=project, name__startswith=Summary.OF_GROUPS).delete()
