"""The state of a project's labelling, for whoever organises it."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.models import Project, User
from accounts.permissions import Permission, people_who
from accounts.prepared import prepared, prepared_first
from annotation.models import Batch, Gate, Note, Probe, Seat, Turn
from annotation.queries import counts, probes
from annotation.queries.plans import by_item
from annotation.queries.work import blind_to, title

ENDED_SHOWN = 20


def batches(project: Project, held: Collection[Permission]) -> list[dict[str, Any]]:
    """A row for each gate being labelled, most pressing first, and for the last few that have ended."""
    gates = Gate.objects.filter(batch__project=project).select_related("batch__next_round", "question")
    shown = [
        *gates.filter(state=Gate.State.LABELLING).order_by("-batch__priority", "batch", "pk"),
        *gates.exclude(state=Gate.State.LABELLING).order_by("-pk")[:ENDED_SHOWN],
    ]
    ids = {gate.batch_id for gate in shown}
    progress = counts.progress(ids)
    assignees = defaultdict(list)
    for link in Batch.assignees.through.objects.filter(batch__in=ids).values("batch", "user__name"):
        assignees[link["batch"]].append(link["user__name"])
    return [
        {
            "gate": gate,
            "name": title(gate.batch, held),
            "progress": progress[gate.batch_id],
            "assignees": sorted(assignees[gate.batch_id]),
            "replaced": hasattr(gate.batch, "next_round"),
        }
        for gate in shown
    ]


def people(project: Project) -> list[dict[str, Any]]:
    """The linguists, and anyone else who has labelled here or has a batch assigned, with their counts."""
    raters = {rater.user_id: rater for rater in project.raters.exclude(user=None)}
    done = counts.turns_done(list(raters.values()))
    assigned = Batch.assignees.through.objects.filter(batch__project=project).values("user")
    linguists = people_who(Permission.LABEL, project).values("pk")
    rows = []
    for person in User.objects.filter(Q(pk__in=raters) | Q(pk__in=linguists) | Q(pk__in=assigned)).order_by(
        "name"
    ):
        rater = raters.get(person.pk)
        own = {state: done[rater.pk][state] if rater else 0 for state in ("answered", "skipped")}
        rows.append({"person": person, "active": rater is None or rater.active, **own})
    return rows


def seats(batch: Batch, viewer: User) -> list[dict[str, Any]]:
    """How each rater did against the reference. One's own gold score would tell which items were gold."""
    scores = probes.scores(Probe.objects.filter(turn__batch=batch, turn__expected__isnull=False))
    blind = batch.pk in blind_to(viewer, batch.project)
    return [
        {
            "seat": seat,
            "rounds": [
                score
                for (rater, kind, _), score in sorted(scores.items())
                if (rater, kind) == (seat.rater_id, Turn.Kind.CALIBRATION)
            ],
            "failed": probes.has_failed(seat),
            "own": blind and seat.rater.user_id == viewer.pk,
            "gold": scores.get((seat.rater_id, Turn.Kind.GOLD, 0)),
        }
        for seat in batch.seats.select_related("rater").order_by("rater__name")
    ]


@prepared
def _retrying(project: Project) -> QuerySet[Seat]:
    tested = Seat.objects.filter(batch__project=project, batch__round_size__gt=0)
    waiting = tested.filter(admitted=False, rater__active=True, round__gt=1)
    return waiting.select_related("batch", "rater").order_by("pk")


def shut_out(project: Project) -> list[tuple[Gate, Seat]]:
    """The raters who failed every round of a batch that is being labelled, and wait to be admitted."""
    return [
        (gate, seat)
        for seat in _retrying(project)
        if (gate := seat.batch.gates.filter(state=Gate.State.LABELLING).first()) and probes.has_failed(seat)
    ]


@prepared_first
def _any_note(project: Project) -> QuerySet[Note, int]:
    return Note.objects.filter(batch__project=project, resolved_by=None).values_list("pk", flat=True)


def open_notes(viewer: User, project: Project) -> QuerySet[Note]:
    """A flag's comment may give an answer away, so it waits while the viewer has open work on its item."""
    if _any_note(project) is None:
        return Note.objects.none()
    links = by_item(Batch.items.through.objects.filter(item=OuterRef("item")), "batch")
    blind = Exists(links.filter(batch_no__in=(batches := blind_to(viewer, project))))
    notes = Note.objects.filter(batch__project=project, resolved_by=None)
    return notes.exclude(Q(batch__in=batches) | Q(blind), kind=Note.Kind.FLAG)
