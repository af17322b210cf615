"""A live model's level and feedback for a new recording, which is kept only if someone asks for that."""

from datetime import timedelta
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import User
from accounts.permissions import Permission, require
from catalog.models import Item, ModelVersion, Question
from engine.errors import BadInput
from engine.recordings.results import LABELS, SPEECH_FEATURES, Analysis
from jobs.actions import enqueue
from jobs.models import ACTIVE
from monitoring.actions.rating import live_rater, rate_values
from recordings import feedback, files, queries
from recordings.actions import measuring
from recordings.actions.keeping import keep
from recordings.actions.receiving import LONGEST_NAME
from recordings.attributes import is_withheld
from recordings.models import Assessment

LIFE = timedelta(days=1)


def assessor(question: Question) -> ModelVersion:
    version = live_rater(question)
    if version.item_kind != Item.Kind.RECORDING:
        raise Refused(f"The live model of {question} was not trained on recordings.")
    return version


def assess(
    question: Question, file: Any, *, keep: bool = False, consent: str = "", actor: User
) -> Assessment:
    project = question.project
    require(actor, Permission.ADMINISTER if keep else Permission.STEER, project)
    assessor(question)
    if keep and (not consent.strip() or is_withheld(consent)):
        raise BadInput("To keep the recording, give the basis of its speaker’s consent.")
    facts = files.examine(file, file.name)
    same = queries.kept_in(project).filter(sha256=facts["sha256"]).values_list("item", flat=True)
    if queries.veiled(project, actor, same):
        raise Refused(
            "You may yet be given this recording to rate, so you cannot see a model’s answer to it."
        )
    kept = {"consent": consent.strip(), "name": file.name[-LONGEST_NAME:]} if keep else {}
    stored = files.store(file, files.KEPT if keep else files.PASSING)
    try:
        with transaction.atomic():
            assessment = question.assessments.create(asked_by=actor, file=stored, **kept, **facts)
            assessment.job = enqueue(
                "recordings.handlers.assess",
                {"assessment_id": assessment.pk},
                project=project,
                title=f"Assess a new recording for {question}",
                key=f"assess:{assessment.pk}",
                actor=actor,
            )
            assessment.save()
    except BaseException:
        default_storage.delete(stored)
        raise
    return assessment


def _answer(assessment: Assessment, analysis: Analysis) -> tuple[ModelVersion, dict[str, Any]]:
    """The live model's answer, with each feature's value, feedback and contribution, the strongest first."""
    question, values, reasons = assessment.question, analysis.features, analysis.reasons
    version = assessor(question)
    # The model would answer missing values with its commonest level.
    if all(values[name] is None for name in SPEECH_FEATURES):
        raise BadInput(f"No level is given, since no speech could be measured. {reasons[SPEECH_FEATURES[0]]}")
    assert version.dataset is not None
    described = version.dataset.record
    version, explanation = rate_values(question, {name: values[name] for name in described["columns"]})
    top = question.answers[-1]
    medians = {name: by_level[-1] for name, by_level in described["medians"].items()}
    said = feedback.sentences(values, medians, top)
    effects = {each.feature: each.effect for each in explanation.contributions}
    return version, {
        "level": explanation.answer,
        "probabilities": explanation.probabilities,
        "compared_with": top,
        "note": explanation.note,
        "recognition_confidence": analysis.quality.get("recognition_confidence"),
        "features": [
            {
                "feature": name,
                "label": LABELS[name],
                "value": values[name],
                "reason": reasons.get(name, ""),
                "median": medians.get(name),
                "feedback": said.get(name, ""),
                "contribution": effects.get(name),
            }
            for name in dict.fromkeys([*effects, *values])
        ],
    }


def finish(assessment: Assessment, analysis: Analysis) -> None:
    """Call it in the job's last transaction, so that the answer is counted once."""
    version, result = _answer(assessment, analysis)
    project, item = locked(assessment.project), None
    if assessment.consent:
        recording = queries.kept_in(project).filter(sha256=assessment.sha256).first()
        if recording is None:
            fields = {name: getattr(assessment, name) for name in ("file", "consent", *files.FACTS)}
            [recording] = keep(project, [(assessment.name, {}, fields)])
            measuring.store(recording, analysis)
            Assessment.objects.filter(pk=assessment.pk).update(file="")
            summary = f"Kept an assessed recording, with its consent basis. Items: {recording.item_id}."
            record(assessment.asked_by, "recordings.added", assessment.question, summary)
        item = recording.item
    row = Assessment.objects.filter(pk=assessment.pk)
    row.update(version=version, result=result, item=item)
    let_go(row)


@transaction.atomic
def let_go(assessments: QuerySet[Assessment]) -> None:
    """Delete their files, and what tells whose they were."""
    files.delete_on_commit(assessments.select_for_update(of=["self"]).values_list("file", flat=True))
    assessments.update(file="", name="", consent="")


@transaction.atomic
def forget(assessments: QuerySet[Assessment]) -> None:
    let_go(assessments)
    assessments.delete()


def sweep() -> None:
    """Clear up after jobs that failed or were stopped, and forget old results."""
    if ended := [
        *Assessment.objects.exclude(file="").exclude(job__state__in=ACTIVE).values_list("pk", flat=True)
    ]:
        let_go(Assessment.objects.filter(pk__in=ended))
    if (old := Assessment.objects.filter(created_at__lt=timezone.now() - LIFE)).exists():
        forget(old)
