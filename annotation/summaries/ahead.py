"""A job works out large batches' summaries before anyone asks, and renews those of unfinished ones."""

import math
from collections import defaultdict
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from accounts.evidence import digest
from accounts.models import Project
from annotation.models import Gate
from annotation.queries import agreement, consensus, counts, disputes, history, lone
from annotation.summaries import stored, verdicts
from catalog.erased import is_erased
from jobs.actions import enqueue, ever_asked
from jobs.models import Job, Queue
from jobs.run import Run

# A page that has to read a batch of this size itself takes a fraction of a second, once.
LARGE = 2_000
# A batch that is being labelled is read again when it has had this long, and this many times the labels.
RENEW_AFTER, GROWTH = timedelta(minutes=2), 1.01


def sweep() -> None:
    judged: dict[Project, list[Gate]] = defaultdict(list)
    for gate in _gates().filter(batch__size__gt=LARGE, state__in=[Gate.State.OPEN, Gate.State.SHUT]):
        judged[gate.project].append(gate)
    for project, gates in judged.items():
        facts = [project.items.filter(is_erased()).count(), project.min_items]
        _ask(project, "judged", gates, [facts, [stored.version(g, g.question.consensus) for g in gates]])
    live = list(_gates().filter(batch__size__gt=stored.SMALL, state=Gate.State.LABELLING))
    done = counts.progress([gate.batch_id for gate in live]) if live else {}
    for gate in live:
        if (given := done[gate.batch_id]["given"]) > agreement.FEW_LABELS:
            lately = Job.objects.filter(project=gate.project, created_at__gt=timezone.now() - RENEW_AFTER)
            if not lately.filter(key__startswith=f"summaries:{gate.pk}:").exists():
                _ask(gate.project, gate.pk, [gate], [stored.version(gate), int(math.log(given, GROWTH))])


def _gates() -> QuerySet[Gate]:
    return stored.with_attempt(Gate.objects).select_related("batch", "question__project").order_by("pk")


def _ask(project: Project, about: object, gates: list[Gate], state: object) -> None:
    if not ever_asked(key := f"summaries:{about}:{digest([project.pk, state])}"):
        enqueue(
            f"{__name__}.work_out",
            {"gates": [gate.pk for gate in gates]},
            project=project,
            title="Sum up the labels of large batches",
            key=key,
            lane=f"summaries:{project.pk}",
            queue=Queue.SHORT,
            actor=None,
        )


def work_out(run: Run, gates: list[int]) -> None:
    for number, pk in enumerate(reversed(gates)):
        run.report(number / len(gates))
        gate = _gates().get(pk=pk)
        if gate.state in (Gate.State.OPEN, Gate.State.SHUT):
            verdicts.ensure([gate])
            history.raters(gate)
            lone.offer(gate)
            consensus.raters(gate)
        if gate.state == Gate.State.OPEN:
            disputes.left_out(gate)
        agreement.figures(gate, renew=gate.state == Gate.State.LABELLING)
        agreement.scale_use(gate, renew=gate.state == Gate.State.LABELLING)
    with run.finishing():
        pass
