"""What waits for a linguist or a lead."""

from collections import Counter, defaultdict
from collections.abc import Collection

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import Project, User
from accounts.permissions import Permission, people_who, permissions
from annotation import kept
from annotation.models import Batch, Gate, Rater, Seat, Slot, Tally, Turn
from annotation.queries import counts, probes


def title(batch: Batch, held: Collection[Permission]) -> str:
    """A batch's name can give its purpose away, so a lead who reads no evidence knows it by number."""
    return batch.name if Permission.READ in held else f"Batch {batch.pk}"


def open_batches(user: User, project: Project, held: Collection[Permission]) -> dict[int, list[Gate]]:
    """The batches that this person can label blind, most pressing first, each with the gates that it asks."""
    if Permission.LABEL not in held:
        return {}
    labelling = Gate.objects.filter(state=Gate.State.LABELLING, batch__project=project)
    batches: dict[int, list[Gate]] = {}
    for gate in sorted(
        labelling.select_related("batch", "question"),
        key=lambda gate: (-gate.batch.priority, gate.batch_id, gate.pk),
    ):
        if not (gate.batch.on_show and Permission.READ in held):
            batches.setdefault(gate.batch_id, []).append(gate)
    assigned = defaultdict(set)
    for batch, person in Batch.assignees.through.objects.filter(batch__in=batches).values_list(
        "batch", "user"
    ):
        assigned[batch].add(person)
    return {pk: gates for pk, gates in batches.items() if not assigned[pk] or user.pk in assigned[pk]}


def open_to(user: User, project: Project) -> QuerySet[Gate]:
    """The gates of the batches that this person can label blind."""
    batches = open_batches(user, project, permissions(user, project))
    gates = Gate.objects.filter(batch__in=batches, state=Gate.State.LABELLING)
    return gates.select_related("batch", "question").order_by("pk")


def blind_to(user: User, project: Project) -> set[int]:
    """The batches in which this person has open work, or may get some. They see no answer given in those."""
    found = set(open_batches(user, project, permissions(user, project)))
    if rater := project.raters.filter(user=user).first():
        begun = {
            *Tally.objects.filter(rater=rater).values_list("batch", flat=True),
            *rater.slots.filter(held_until__isnull=False).values_list("batch", flat=True),
        }
        found.update(
            Gate.objects.filter(batch__in=begun, state=Gate.State.LABELLING).values_list("batch", flat=True),
            rater.turns.filter(kind=Turn.Kind.REVIEW, state=Turn.State.OPEN).values_list("batch", flat=True),
        )
    return found


def active_linguists(project: Project) -> QuerySet[User]:
    inactive = project.raters.filter(active=False).exclude(user=None)
    return people_who(Permission.LABEL, project).exclude(pk__in=inactive.values("user"))


def linguists_for(batch: Batch) -> QuerySet[User]:
    assigned = Batch.assignees.through.objects.filter(batch=batch)
    linguists = active_linguists(batch.project).filter(~Exists(assigned) | Q(pk__in=assigned.values("user")))
    return (
        linguists.exclude(pk__in=people_who(Permission.READ, batch.project)) if batch.on_show else linguists
    )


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
    begun = "FROM annotation_slot s WHERE s.batch_id = b.id AND NOT s.done AND s.position <= b.furthest"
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
    own, now = rater.pk if rater else 0, connection.ops.adapt_datetimefield_value(timezone.now())
    with connection.cursor() as cursor:
        cursor.execute(sql, [now, own, *batches])
        rows = cursor.fetchall()
    held = Counter(Slot.objects.filter(held_until__isnull=False, rater=own).values_list("batch", flat=True))
    done = counts.progress(batches)
    return {
        pk: (held[pk], free + counts.untouched(batches[pk][0].batch, done, slots)) for pk, slots, free in rows
    }


def waiting_for(user: User, project: Project) -> int:
    """How many items this person could label now. Gold items count, or the count would betray them."""
    rater = project.raters.filter(user=user).first()
    if rater and not rater.active:
        return 0
    batches = open_batches(user, project, permissions(user, project))
    count = 0
    if rater:
        count = rater.turns.filter(
            Q(kind=Turn.Kind.REVIEW) | Q(kind=Turn.Kind.GOLD, batch__in=batches), state=Turn.State.OPEN
        ).count() - len(kept.waiting().get(rater.pk, ()))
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
