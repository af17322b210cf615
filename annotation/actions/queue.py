"""Handing items out, and taking labels in."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from accounts.errors import Refused
from accounts.models import Project, User
from accounts.permissions import Permission, require
from annotation.actions.gate import check
from annotation.models import Gate, Label, Origin, Rater, Slot
from annotation.queries.work import free_slots, new_to, open_to

HOLD = timedelta(minutes=10)


def _rater(project: Project, user: User) -> Rater:
    """This person as a rater, locked so that their own requests take turns."""
    require(user, Permission.LABEL, project)
    origin = Origin.SIMULATION if user.simulated else Origin.PERSON
    raters = Rater.objects.select_for_update(no_key=True)
    return raters.get_or_create(project=project, user=user, defaults={"name": user.name, "origin": origin})[0]


def _first(slots: QuerySet[Slot]) -> Slot | None:
    return slots.select_for_update(skip_locked=True, of=["self"]).order_by("position").first()


def _next_in(batch_id: int, rater: Rater) -> Slot | None:
    own = Slot.objects.filter(batch=batch_id, rater=rater)
    # Looking past their furthest item first stays quick when they are thousands of items ahead of the rest.
    furthest = own.aggregate(last=Max("position"))["last"] or 0
    free = free_slots(batch_id)
    return _first(free.filter(position__gt=furthest)) or _first(new_to(rater, free))


@transaction.atomic
def claim(project: Project, *, actor: User, prefer: int | None = None) -> Slot | None:
    """The item that this person holds, or else their next one, from the batch `prefer` if it has any."""
    rater = _rater(project, actor)
    slot = Slot.objects.select_for_update().filter(rater=rater, done=False).first()
    if slot is None:
        batches = sorted(open_to(actor, project).values_list("batch", flat=True), key=lambda pk: pk != prefer)
        slot = next(filter(None, (_next_in(batch, rater) for batch in batches)), None)
    if slot:
        slot.rater, slot.held_until = rater, timezone.now() + HOLD
        slot.save(update_fields=["rater", "held_until"])
    return slot


def submit(gate: Gate, item_id: int, answer: int, *, actor: User, guideline: int | None = None) -> None:
    """Save a label, made under that version of the guideline. Sending the same one again changes nothing."""
    question = gate.question
    with transaction.atomic():
        rater = _rater(gate.project, actor)
        if answer not in range(len(question.answers)):
            raise Refused(f"That is not one of the answers: {', '.join(question.answers)}.")
        own = Slot.objects.select_for_update().filter(batch=gate.batch_id, item=item_id, rater=rater).first()
        if own and own.done:
            if not Label.objects.filter(gate=gate, item=item_id, rater=rater, answer=answer).exists():
                raise Refused("You had already answered that text, and your first answer stands.")
            return
        slot = own or _first(free_slots(gate.batch_id).filter(item=item_id))
        if own is None and not open_to(actor, gate.project).filter(pk=gate.pk).exists():
            slot = None
        if slot is None:
            raise Refused("That text waited too long and went to a colleague, so your answer was not needed.")
        slot.rater, slot.held_until, slot.done = rater, None, True
        slot.save(update_fields=["rater", "held_until", "done"])
        seen = question.guidelines.filter(version=guideline or 0).first() or question.guideline
        Label.objects.create(
            gate=gate, item_id=item_id, rater=rater, answer=answer, origin=rater.origin, guideline=seen
        )
    # After the commit, so that of two last labels sent at once, one is sure to see the other.
    if not Slot.objects.filter(batch=gate.batch_id, done=False).exists():
        check(gate)
