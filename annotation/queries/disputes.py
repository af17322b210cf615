"""What waits for a ruling, and what an open batch leaves out meanwhile."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from accounts.models import Project
from accounts.prepared import prepared
from annotation.models import Batch, Gate, Slot, Verdict
from annotation.queries import answers
from annotation.queries.paging import Pages
from annotation.queries.plans import unfinished
from annotation.queries.sight import Link
from annotation.summaries import stored, verdicts
from catalog.erased import is_erased


def _unruled(project: Project, gates: Collection[Gate]) -> QuerySet[Verdict]:
    verdicts.ensure(gates)
    rows = Verdict.objects.filter(gate__in=gates, waiting=True)
    return rows.exclude(item__in=project.items.filter(is_erased()))


def count(gate: Gate) -> int:
    return 0 if gate.question.perceives else _unruled(gate.project, [gate]).count()


def left_out(gate: Gate) -> dict[str, int]:
    """How many of an open gate's items have no answer, by reason."""

    def lasting() -> list[tuple[str, int]]:
        reasons = Counter(why for _, why in answers.outcomes(gate) if isinstance(why, str))
        return [(why, items) for why, items in reasons.items() if why != answers.TIED]

    found = dict(stored.summary(gate, "left out", lasting, gate.project.items.filter(is_erased()).count()))
    tied = 0 if gate.sample_size else _unruled(gate.project, [gate]).filter(answer=None).count()
    return found | ({answers.TIED: tied} if tied else {})


@prepared
def _ruled_on(project: Project) -> QuerySet[Gate]:
    gates = Gate.objects.filter(question__project=project, state=Gate.State.OPEN, carried=None)
    # Nobody rules on a perceived group.
    return stored.with_attempt(gates.filter(question__grouping=None).select_related("batch", "question"))


class Disputes(Pages[tuple[Gate, int]]):
    """Each open gate and item that waits: ties, which are left out until ruled on, and then the least sure.

    An item that is being labelled again is held back, since a lead may yet be one of its raters. A batch
    that was carried over to a merged scale is ruled on there.
    """

    def __init__(self, project: Project) -> None:
        self.gates = {gate.pk: gate for gate in _ruled_on(project)}
        self.rows = _unruled(project, self.gates.values())
        if self.gates and (near := _near_the_queue(project)):
            queued = Slot.objects.filter(item=OuterRef("item"), done=False)
            self.rows = self.rows.exclude(near & Q(Exists(queued)))

    @cached_property
    def _count(self) -> int:
        return self.rows.count()

    def __len__(self) -> int:
        return self._count

    def page(self, part: slice) -> list[tuple[Gate, int]]:
        rows = self.rows.order_by("sureness", "crowding", "gate", "item").values_list("gate", "item")
        return [(self.gates[gate], item) for gate, item in rows[part]]


@prepared
def _queued_runs(project: Project) -> QuerySet[Batch, tuple[int, int]]:
    items = Link.objects.filter(batch=OuterRef("pk")).values("item")
    return Batch.objects.filter(unfinished(), project=project).values_list(
        Subquery(items.order_by("item_id")[:1]), Subquery(items.order_by("-item_id")[:1])
    )


def _near_the_queue(project: Project) -> Q:
    """Ranges that hold every item being labelled. An upload's ids are a run, so most need no closer look."""
    runs = _queued_runs(project)
    return Q(*(Q(item__gte=first, item__lte=last) for first, last in runs if first), _connector=Q.OR)
