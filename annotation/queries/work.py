"""What waits for a linguist or a lead."""

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import Project, User
from accounts.permissions import Permission, people_who, permissions
from annotation.models import Batch, Gate, Rater, Slot
from annotation.queries.answers import disputed


def open_to(user: User, project: Project) -> QuerySet[Gate]:
    """The batches being labelled that this person can label blind."""
    gates = Gate.objects.filter(question__project=project, state=Gate.State.LABELLING)
    if Permission.READ in permissions(user, project):
        gates = gates.filter(batch__on_show=False)
    return gates.select_related("batch", "question").order_by("pk")


def linguists_for(batch: Batch) -> QuerySet[User]:
    linguists = people_who(Permission.LABEL, batch.project)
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


def waiting_for(user: User, project: Project) -> int:
    """How many items this person could label now."""
    rater = project.raters.filter(user=user).first()
    count = rater.slots.filter(done=False).count() if rater else 0
    for gate in open_to(user, project):
        count += new_to(rater, free_slots(gate.batch_id)).values("item").distinct().count()
    return count


def progress(gate: Gate) -> dict[str, int]:
    return gate.batch.slots.aggregate(given=Count("pk", filter=Q(done=True)), needed=Count("pk"))


def disputes(project: Project) -> list[tuple[Gate, int]]:
    """Each open gate's items that wait for a ruling, likely ties first.

    An item that is being labelled again is held back, since a lead may yet be one of its raters.
    """
    relabelling = Slot.objects.filter(done=False, item=OuterRef("item"))
    found = [
        (row["raters"] / row["different"], gate, row["item"])
        for gate in Gate.objects.filter(question__project=project, state=Gate.State.OPEN).order_by("pk")
        for row in disputed(gate).exclude(Exists(relabelling)).order_by("item")
    ]
    return [(gate, item) for _, gate, item in sorted(found, key=lambda dispute: dispute[0])]
