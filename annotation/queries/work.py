"""What waits for a linguist or a lead."""

from collections import Counter
from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import Project, User
from accounts.permissions import Permission, people_who, permissions
from accounts.prepared import prepared, prepared_first, run
from annotation import kept
from annotation.models import Batch, Gate, Rater, Seat, Slot, Tally, Turn
from annotation.queries import counts, probes
from annotation.queries.plans import UNFILLED


def title(batch: Batch, held: Collection[Permission]) -> str:
    """A batch's name can give its purpose away, so a lead who reads no evidence knows it by number."""
    return batch.name if Permission.READ in held else f"Batch {batch.pk}"


@prepared
def _gates_for(user: User, project: Project) -> QuerySet[Gate]:
    assigned = Batch.assignees.through.objects.filter(batch=OuterRef("batch"))
    labelling = Gate.objects.filter(state=Gate.State.LABELLING, batch__project=project)
    theirs = labelling.filter(~Exists(assigned) | Exists(assigned.filter(user=user)))
    return theirs.select_related("batch", "question").order_by("-batch__priority", "batch", "pk")


def open_batches(user: User, project: Project, held: Collection[Permission]) -> dict[int, list[Gate]]:
    """The batches that this person can label blind, most pressing first, each with the gates that it asks."""
    if Permission.LABEL not in held:
        return {}
    batches: dict[int, list[Gate]] = {}
    for gate in _gates_for(user, project):
        if not (gate.batch.on_show and Permission.READ in held):
            batches.setdefault(gate.batch_id, []).append(gate)
    return batches


@prepared_first
def _rater(user: User, project: Project) -> QuerySet[Rater]:
    return Rater.objects.filter(project=project, user=user)


def blind_to(user: User, project: Project) -> set[int]:
    """The batches in which this person has open work, or may get some. They see no answer given in those."""
    found = set(open_batches(user, project, permissions(user, project)))
    if rater := _rater(user, project):
        begun = {*Tally.objects.filter(rater=rater).values_list("batch", flat=True), *_held(rater.pk)}
        found.update(
            Gate.objects.filter(batch__in=begun, state=Gate.State.LABELLING).values_list("batch", flat=True),
            (turn.batch_id for turn in open_turns(rater) if turn.kind == Turn.Kind.REVIEW),
        )
    return found


@prepared
def open_turns(rater: Rater) -> QuerySet[Turn]:
    return Turn.objects.filter(rater=rater, state=Turn.State.OPEN)


@prepared
def _held(rater: int) -> QuerySet[Slot, int]:
    """The batch of each slot that the rater holds."""
    return Slot.objects.filter(held_until__isnull=False, rater=rater).values_list("batch", flat=True)


def active_linguists(project: Project) -> QuerySet[User]:
    inactive = Rater.objects.filter(project=project, active=False).exclude(user=None)
    return people_who(Permission.LABEL, project).exclude(pk__in=inactive.values("user"))


@prepared
def _assigned_linguists(project: Project, batch: Batch) -> QuerySet[User, int]:
    assigned = Batch.assignees.through.objects.filter(batch=batch)
    linguists = active_linguists(project).filter(~Exists(assigned) | Q(pk__in=assigned.values("user")))
    return linguists.values_list("pk", flat=True)


def linguists_for(batch: Batch) -> set[int]:
    """The ids of those who can label it blind."""
    project = batch.project
    linguists = set(_assigned_linguists(project, batch))
    if batch.on_show:
        linguists.difference_update(people_who(Permission.READ, project).values_list("pk", flat=True))
    return linguists


def free_slots(batch_id: int) -> QuerySet[Slot]:
    """Those that nobody holds, or whose hold has run out."""
    return Slot.objects.filter(Q(rater=None) | Q(held_until__lt=timezone.now()), batch=batch_id, done=False)


def new_to(rater: Rater | None, slots: QuerySet[Slot]) -> QuerySet[Slot]:
    if rater is None:
        return slots
    return slots.exclude(
        Exists(Slot.objects.filter(batch=OuterRef("batch"), item=OuterRef("item"), rater=rater))
    )


def _queued(rater: Rater | None, batches: dict[int, list[Gate]]) -> dict[int, tuple[int, int]]:
    """For each batch, how many items the rater holds and how many more they could take.

    Past the furthest item that anyone has had, each item has all of its slots, so those are not read.
    """
    if not batches:
        return {}
    begun = f"FROM annotation_slot s WHERE s.batch_id = b.id AND {UNFILLED} AND s.position <= b.furthest"
    sql = f"""
        SELECT b.id, (SELECT COUNT(*) {begun}), (
            SELECT COUNT(DISTINCT s.position) {begun} AND (s.rater_id IS NULL OR s.held_until < %s) AND (
                SELECT 1 FROM annotation_slot
                WHERE rater_id = %s AND batch_id = b.id AND position = s.position LIMIT 1
            ) IS NULL
        ) FROM (
            SELECT id, (
                SELECT MAX((
                    SELECT MAX(position) FROM annotation_slot WHERE rater_id = r.id AND batch_id = a.id
                )) FROM annotation_rater r WHERE r.project_id = a.project_id AND r.user_id IS NOT NULL
            ) AS furthest FROM annotation_batch a WHERE id IN ({", ".join(["%s"] * len(batches))})
        ) b"""
    own = rater.pk if rater else 0
    rows, held = run(sql, timezone.now(), own, *batches), Counter(_held(own))
    done = counts.progress(batches)
    return {
        pk: (held[pk], free + counts.untouched(batches[pk][0].batch, done, slots)) for pk, slots, free in rows
    }


def waiting_for(user: User, project: Project) -> int:
    """How many items this person could label now. Gold items count, or the count would betray them."""
    rater = _rater(user, project)
    if rater and not rater.active:
        return 0
    batches = open_batches(user, project, permissions(user, project))
    count = 0
    if rater:
        count = sum(
            turn.kind == Turn.Kind.REVIEW or (turn.kind == Turn.Kind.GOLD and turn.batch_id in batches)
            for turn in open_turns(rater)
        ) - len(kept.waiting().get(rater.pk, ()))
    for pk, (held, items) in _queued(rater, batches).items():
        count += held
        batch = batches[pk][0].batch
        if batch.round_size or batch.gold_every:
            seat = batch.seats.filter(rater=rater).first() if rater else None
            items = probes.with_probes(seat or Seat(batch=batch), items)
        count += items
    return max(0, count)


def progress(gate: Gate) -> dict[str, int]:
    return counts.progress([gate.batch_id])[gate.batch_id]
