"""What follows from a gate or a release in a lower app, done without anyone asking."""

from datetime import timedelta

from django.utils import timezone

from annotation.models import Ruling
from annotation.queries.answers import revision
from audits.queries import outside_batches
from catalog.models import ModelVersion, Purpose, Question
from catalog.queries import live_version
from jobs.actions import enqueue, ever_asked
from retraining.actions.evaluation import ensure_evaluated
from retraining.actions.training import assembly_lane

REFERENCES = (Purpose.GOLD, Purpose.AUDIT)
# A lead's run of rulings should make one new suite, not one for each ruling.
QUIET = timedelta(seconds=30)


def sweep() -> None:
    for question in Question.objects.select_related("project"):
        _refresh_references(question)
        versions = question.versions.order_by("pk")
        outside = versions.exclude(kind=ModelVersion.Kind.STORED)
        watched = [live_version(question), versions.filter(dataset__trial=False).last(), outside.last()]
        for version in dict.fromkeys([*watched, *outside.filter(scores=None)]):
            if version:
                ensure_evaluated(version)


def _refresh_references(question: Question) -> None:
    reached = revision(question, REFERENCES)
    # What trained an outside model has to leave the gold set and the sealed part.
    key = f"references:{question.pk}:{reached}:{len(outside_batches(question))}"
    if not reached or ever_asked(key):
        return
    ruled = Ruling.objects.filter(gate__question=question, gate__batch__purpose__in=REFERENCES).exclude(
        lead=None
    )
    if not ruled.filter(created_at__gt=timezone.now() - QUIET).exists():
        enqueue(
            "retraining.handlers.refresh_references",
            {"question_id": question.pk},
            project=question.project,
            title=f"Update the gold set and suite of {question}",
            key=key,
            lane=assembly_lane(question),
            topic=question.topic,
            actor=None,
        )
