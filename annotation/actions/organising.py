"""Who labels what, in which order, and ending a batch before its last label."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Q

from accounts.errors import Refused, given
from accounts.events import record
from accounts.locks import locked
from accounts.models import Project, User
from accounts.permissions import Permission, require
from annotation.actions.dealing import release
from annotation.actions.gate import check, reopen
from annotation.actions.making_way import long_write
from annotation.actions.sitting import rater_for
from annotation.models import Batch, Closing, Gate, Label, Note, Rater, Slot, Turn
from annotation.queries import history
from annotation.queries.answers import compared
from annotation.queries.plans import by_item, item_among
from annotation.queries.work import active_linguists, blind_to
from catalog.erased import is_erased


def being_labelled(batch: Batch) -> list[Gate]:
    """Lock the gates that still take labels."""
    gates = batch.gates.select_for_update(no_key=True).filter(state=Gate.State.LABELLING).order_by("pk")
    if not gates:
        raise Refused("This batch is no longer being labelled.")
    return list(gates)


def _linguists(project: Project, people: Collection[User]) -> None:
    if strangers := set(people) - set(active_linguists(project)):
        raise Refused(f"{min(map(str, strangers))} is not an active linguist in this project.")


@contextmanager
def _staying_out(project: Project, actor: User) -> Iterator[None]:
    """Stepping out of a batch shows a lead its figures and flags, so they cannot step back in unaided."""
    before = blind_to(actor, project)
    yield
    joined = project.batches.filter(pk__in=blind_to(actor, project) - before)
    if joined.filter(Q(gates__watched=True) | Q(notes__kind=Note.Kind.FLAG)).exists():
        raise Refused(
            "That would make you a rater of a batch whose agreement or flags you could read. "
            "Another lead, a manager or an admin has to decide that."
        )


@transaction.atomic
def assign(batch: Batch, *, people: Collection[User], priority: int, masked: bool, actor: User) -> None:
    """Give a batch to `people`, or with none to every linguist."""
    require(actor, Permission.ORGANISE, batch.project)
    gate, *_ = being_labelled(batch)
    _linguists(batch.project, people)
    if priority not in Batch.Priority.values:
        raise Refused("A priority is high, normal or low.")
    with _staying_out(batch.project, actor):
        batch.assignees.set(people)
    batch.priority, batch.masked, batch.masks_due = priority, masked, True
    batch.save(update_fields=["priority", "masked", "masks_due"])
    if people:
        release(batch.project.raters.exclude(user__in=people), [batch.pk])
    to = ", ".join(sorted(map(str, people))) or "every linguist"
    how = f"{batch.get_priority_display().lower()} priority and names {'hidden' if masked else 'shown'}"
    record(actor, "batch.assigned", gate, f"Gave {batch} to {to}, with {how}.")


@transaction.atomic
def reassign(project: Project, leaver: User, successor: User, *, actor: User) -> None:
    """Put `successor` in the leaver's place in each unfinished batch. The leaver's labels stay."""
    require(actor, Permission.ORGANISE, project)
    _linguists(project, [successor])
    if leaver == successor:
        raise Refused("Choose someone else to take the work over.")
    unfinished = project.batches.filter(gates__state=Gate.State.LABELLING).distinct()
    theirs = list(unfinished.filter(assignees=leaver))
    with _staying_out(project, actor):
        for batch in theirs:
            batch.assignees.remove(leaver)
            batch.assignees.add(successor)
    release(project.raters.filter(user=leaver), [batch.pk for batch in unfinished])
    summary = f"Gave the work of {leaver} to {successor}. Assigned batches that moved: {len(theirs)}."
    record(actor, "work.reassigned", project, summary)


@transaction.atomic
def set_active(project: Project, person: User, active: bool, *, actor: User) -> None:
    """Stop handing someone work, or start again. Their labels stay, and still count."""
    require(actor, Permission.ORGANISE, project)
    rater = rater_for(project, person)
    if rater.active == active:
        return
    Rater.objects.filter(pk=rater.pk).update(active=active)
    if not active:
        release([rater], project.batches.values_list("pk", flat=True))
    verb = "reactivated" if active else "deactivated"
    record(actor, f"rater.{verb}", project, f"{verb.capitalize()} {person} as a rater.")


# Not a `long_write`: answers that were kept meanwhile could not be saved afterwards.
@transaction.atomic
def close(batch: Batch, reason: str, *, withdraw: bool = False, actor: User) -> None:
    """End a batch now, and judge it on the labels that it has; or `withdraw` it, which frees its texts."""
    require(actor, Permission.ORGANISE, batch.project)
    reason = given(reason)
    # Slots before gates, as a rater's request takes them.
    unfilled = batch.slots.filter(done=False).update(
        done=True, gap=Slot.Gap.CLOSED, rater=None, held_until=None
    )
    gates = being_labelled(batch)
    batch.turns.filter(state=Turn.State.OPEN).exclude(kind=Turn.Kind.REVIEW).update(state=Turn.State.LAPSED)
    Closing.objects.create(batch=batch, unfilled=unfilled, reason=reason, actor=actor)
    if withdraw:
        _withdraw(batch, gates)
        record(actor, "batch.withdrawn", gates[0], f"Withdrew {batch}: {reason}")
        return
    record(
        actor, "batch.closed", gates[0], f"Closed {batch} with {unfilled:,} labels still to come: {reason}"
    )
    for gate in gates:
        check(gate, actor=actor, reason=reason)
    if not batch.gates.exclude(state=Gate.State.OPEN).exists():
        # Nobody reached these, so they are free for another batch or upload.
        labels = by_item(Label.objects.all(), "gate").filter(gate_no__in=batch.gates.values("pk"))
        freed, _ = Batch.items.through.objects.filter(batch=batch).exclude(item_among(labels)).delete()
        batch.count_in(size=-freed)


def _withdraw(batch: Batch, gates: list[Gate]) -> None:
    if batch.on_show:
        raise Refused(
            "Its texts were sent back to be labelled again, and that stays on the record. Close it instead."
        )
    if any(gate.sample_size or any(len(by) > 1 for by in compared(gate).values()) for gate in gates):
        raise Refused(
            "Its labels are being compared, and withdrawing it would hide the result. Close it instead."
        )
    Gate.objects.filter(pk__in=[gate.pk for gate in gates]).update(state=Gate.State.WITHDRAWN)
    # The round before it offers its ways on again.
    Batch.objects.filter(pk=batch.pk).update(previous=None)


@long_write(lambda gate: gate.batch.needed)
def resume(gate: Gate, *, actor: User) -> None:
    """Take the rest of the labels of a batch that was closed early and stayed shut. All will count."""
    require(actor, Permission.ORGANISE, gate.project)
    gates = [locked(each) for each in gate.batch.gates.order_by("pk")]
    if gate not in (resumed := list(filter(history.may_resume, gates))):
        raise Refused("Only a batch that was closed early, and whose gate is shut, can be resumed.")
    closed = gate.batch.gaps(Slot.Gap.CLOSED).exclude(is_erased("item__"))
    closed.update(done=False, gap=Slot.Gap.NONE)
    Batch.objects.filter(pk=gate.batch_id).update(masks_due=True)
    for each in resumed:
        reopen(each)
    # Closing it showed its kappa, if it had one.
    seen = [each.pk for each in resumed if each.latest and each.latest.agreement["kappa"] is not None]
    Gate.objects.filter(pk__in=seen).update(watched=True)
    record(actor, "batch.resumed", gate, f"Resumed {gate}.")
