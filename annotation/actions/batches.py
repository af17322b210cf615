import random
from collections.abc import Collection, Sequence

from django.db.models import Max

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, require
from annotation.actions.gate import shut_gate
from annotation.actions.making_way import long_write
from annotation.models import Batch, Gate, Slot
from annotation.queries import history
from catalog.actions import revise_guideline
from catalog.bulk import chunks, insert
from catalog.models import Grouping, Item, Question

IN_A_SHUT_BATCH = (
    "repeat texts of a batch whose gate is shut, and can only be labelled again in a fresh round"
)


def asked_together(question: Question, also: Sequence[Question]) -> list[Question]:
    if any(other.project_id != question.project_id for other in also):
        raise Refused("Only questions of one project can be asked together.")
    questions = list(dict.fromkeys([question, *also]))
    if also and 0 < Grouping.objects.filter(question__in=questions).count() < len(questions):
        raise Refused(
            "A perceived group is rated in a reading of its own, so that it does not colour other answers. "
            "Give it a separate batch."
        )
    return questions


def start_batch(
    question: Question,
    *,
    name: str,
    purpose: str,
    raters: int,
    actor: User,
    previous: Batch | None = None,
    on_show: bool = False,
    also: Sequence[Question] = (),
) -> Gate:
    """An empty batch, for an action that has checked its own permission and will fill it.

    It has a gate for each question in `also` too.
    """
    batch = Batch.objects.create(
        project=question.project,
        name=name,
        purpose=purpose,
        raters_needed=raters,
        previous=previous,
        on_show=on_show,
        created_by=actor,
    )
    gate, *_ = (Gate.objects.create(batch=batch, question=each) for each in asked_together(question, also))
    return gate


def growing(gate: Gate) -> list[Gate]:
    """Lock the gates of a batch that is about to take more texts, all of which its raters would answer."""
    gates = [locked(each) for each in gate.batch.gates.order_by("pk")]
    if not all(map(history.may_grow, gates)):
        raise Refused("Texts can only be added to a batch that is shut for want of them, on every question.")
    return gates


def add_items(batch: Batch, items: Collection[int]) -> None:
    links = Batch.items.through.objects.filter(batch=batch)
    new = set(items)
    for chunk in chunks(items) if links.exists() else ():
        new.difference_update(links.filter(item__in=chunk).values_list("item", flat=True))
    insert(Batch.items.through, ["item"], zip(sorted(new)), batch=batch.pk)
    batch.count_in(size=len(new))
    if new and not batch.kind:
        batch.kind = Item.objects.values_list("kind", flat=True).get(pk=min(new))
        batch.save(update_fields=["kind"])
    # Only a text has names to hide.
    wordless = batch.masked and new and batch.kind != Item.Kind.TEXT
    if wordless and not links.filter(item__kind=Item.Kind.TEXT).exists():
        batch.masked = False
        batch.save(update_fields=["masked"])


def queue_items(batch: Batch, items: Collection[int]) -> None:
    """Add items for linguists to label. They are shuffled, since a file's order can give its answers away."""
    add_items(batch, items)
    # Finding the last place reads every slot of the workspace, which a new batch is spared.
    queued = Batch.objects.filter(pk=batch.pk, needed__gt=0).exists()
    first = batch.slots.aggregate(last=Max("position"))["last"] + 1 if queued else 1
    positions = list(range(first, first + len(items)))
    random.Random(batch.pk).shuffle(positions)
    # In the items' order, which is that of the widest index.
    places = list(zip(sorted(items), positions, strict=True))
    slots = (place for place in places for _ in range(batch.raters_needed))
    insert(Slot, ["item", "position"], slots, batch=batch.pk)
    batch.count_in(needed=len(places) * batch.raters_needed)
    Batch.objects.filter(pk=batch.pk).update(masks_due=True)


@long_write(lambda gate: gate.batch.size)
def fresh_round(gate: Gate, *, guideline: str, raters: int, actor: User) -> Gate:
    """Label a shut batch's items again from scratch. Its attempts stay on the new round's record.

    The round also asks the batch's other questions whose gates are shut.
    """
    require(actor, Permission.STEER, gate.project)
    gate = shut_gate(gate)
    if raters < 2:
        raise Refused("Agreement takes at least two raters for each item.")
    revised = revise_guideline(gate.question, guideline, actor=actor)
    others = [shut_gate(each) for each in gate.batch.gates.filter(state=Gate.State.SHUT).exclude(pk=gate.pk)]
    for each in (gate, *others):
        words = each.question.guideline.words
        for attempt in history.attempts(each):
            if attempt.agreement["kappa"] is not None and attempt.guideline.words == words:
                whose = "" if each is gate else f" of {each.question}, which this batch also asks,"
                raise Refused(
                    f"Revise the guideline{whose} first. "
                    "Under the same one, a second try could pass by luck alone."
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
        also=[each.question for each in others],
    )
    Batch.objects.filter(pk=fresh.batch_id).update(masked=batch.masked, priority=batch.priority)
    queue_items(fresh.batch, list(batch.items.values_list("pk", flat=True)))
    record(actor, "batch.repeated", fresh, f"Started {fresh} under guideline {revised.version}.")
    return fresh
