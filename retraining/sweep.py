"""What follows from a gate or a release in a lower app, done without anyone asking."""

from datetime import timedelta

from django.utils import timezone

from annotation.models import Ruling
from annotation.queries.answers import revision
from audits.queries import outside_batches
from catalog.models import ModelVersion, Purpose, Question
from catalog.queries import live_version
from jobs.actions import ever_asked
from retraining.actions.evaluation import ensure_evaluated
from retraining.actions.training import references_key, refresh_references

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
    reached = revision(question, *REFERENCES)
    # What trained an outside model has to leave the gold set and the sealed part.
    cause = f"{reached}:{len(outside_batches(question))}"
    if not reached or ever_asked(references_key(question, cause)):
        return
    ruled = Ruling.objects.filter(gate__question=question, gate__batch__purpose__in=REFERENCES).exclude(
        lead=None
    )
    if not ruled.filter(created_at__gt=timezone.now() - QUIET).exists():
        refresh_references(question, cause)
