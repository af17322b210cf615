import random
from collections.abc import Collection

from django.db import transaction
from django.db.models import Max

from accounts.errors import Refused
from accounts.events import record
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.actions.gate import shut_gate
from annotation.models import Batch, Gate, Slot
from annotation.queries import history
from catalog.actions import revise_guideline
from catalog.models import Question


def start_batch(
    question: Question,
    *,
    name: str,
    purpose: str,
    raters: int,
    actor: User,
    previous: Batch | None = None,
    on_show: bool = False,
) -> Gate:
    """An empty batch, for an action that has checked its own permission and will fill it."""
    batch = Batch.objects.create(
        project=question.project,
        name=name,
        purpose=purpose,
        raters_needed=raters,
        previous=previous,
        on_show=on_show,
        created_by=actor,
    )
    return Gate.objects.create(batch=batch, question=question)


def add_items(batch: Batch, items: Collection[int]) -> None:
    link = Batch.items.through
    link.objects.bulk_create([link(batch_id=batch.pk, item_id=item) for item in items], ignore_conflicts=True)


def queue_items(batch: Batch, items: Collection[int]) -> None:
    """Add items for linguists to label. They are shuffled, since a file's order can give its answers away."""
    add_items(batch, items)
    first = (batch.slots.aggregate(last=Max("position"))["last"] or 0) + 1
    shuffled = random.Random(batch.pk).sample(sorted(items), len(items))
    Slot.objects.bulk_create(
        Slot(batch_id=batch.pk, item_id=item, position=position)
        for position, item in enumerate(shuffled, first)
        for _ in range(batch.raters_needed)
    )


@transaction.atomic
def fresh_round(gate: Gate, *, guideline: str, raters: int, actor: User) -> Gate:
    """Label a shut batch's items again from scratch. Its attempts stay on the new round's record."""
    require(actor, Permission.STEER, gate.project)
    gate = shut_gate(gate)
    if raters < 2:
        raise Refused("Agreement takes at least two raters for each text.")
    revised = revise_guideline(gate.question, guideline, actor=actor)
    for attempt in history.attempts(gate):
        if attempt.agreement["kappa"] is not None and attempt.guideline.text.split() == revised.text.split():
            raise Refused(
                "Revise the guideline first. Under the same one, a second try could pass by luck alone."
            )
    batch, number = gate.batch, 2
    first = batch
    while first.previous:
        first, number = first.previous, number + 1
    fresh = start_batch(
        gate.question,
        name=f"{first.name[:280]}, round {number}",
        purpose=batch.purpose,
        raters=raters,
        actor=actor,
        previous=batch,
        on_show=batch.on_show,
    )
    queue_items(fresh.batch, list(batch.items.values_list("pk", flat=True)))
    record(actor, "batch.repeated", fresh, f"Started {fresh} under guideline {revised.version}.")
    return fresh
