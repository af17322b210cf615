"""What waits for a linguist or a lead."""

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import Project, User
from annotation.models import Gate, Rater, Slot
from annotation.queries.answers import disputed


def being_labelled(project: Project) -> QuerySet[Gate]:
    gates = Gate.objects.filter(question__project=project, state=Gate.State.LABELLING)
    return gates.select_related("batch", "question").order_by("pk")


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
    for gate in being_labelled(project):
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
