"""Asking for features, and correcting the transcript that they rest on."""

from django.db import transaction
from django.db.models import Exists, Max, OuterRef
from django.utils import timezone

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import Project, User
from accounts.permissions import Permission, require
from annotation.models import Gate
from catalog.features import extraction_lane
from catalog.models import Extraction, Item, Purpose, Question, Recording
from catalog.queries import current_gold
from engine.recordings.results import Analysis
from jobs.actions import enqueue, ever_asked
from jobs.models import ACTIVE, Job
from recordings import queries
from retraining.actions.training import references_key, refresh_references
from retraining.sweep import QUIET


@transaction.atomic
def measure(project: Project, *, again: bool = False, actor: User) -> Job:
    """Extract the features of every recording that has none. `again` takes in those that failed."""
    require(actor, Permission.ADMINISTER, project)
    jobs = queries.measuring_jobs(project)
    # One that is running may already have found nothing left to do. The lock keeps this one from starting.
    waiting = jobs.select_for_update(skip_locked=True).filter(state=Job.State.QUEUED).first()
    locked(project)
    if again:
        queries.kept_in(project).exclude(problem="").update(problem="")
    if not queries.unmeasured(project).exists():
        raise Refused("Every recording has been measured.")
    return waiting or enqueue(
        "recordings.handlers.measure",
        {},
        project=project,
        title="Extract features from recordings",
        key=f"features:{project.pk}:{jobs.count()}",
        lane=extraction_lane(project.pk),
        actor=actor,
    )


def store(recording: Recording, analysis: Analysis, corrected_by: User | None = None) -> Extraction:
    """For an action or a job that holds the recording still."""
    quality = analysis.quality
    if corrected_by and analysis.speech.words:
        # A transcript that was found right counts too, or only the bad ones would.
        quality.setdefault("corrected_words", float(analysis.correction is not None))
    return recording.extractions.create(
        analysis=analysis.to_json(), values=analysis.features, quality=quality, corrected_by=corrected_by
    )


@transaction.atomic
def correct(recording: Recording, transcript: str, *, seen: int | None = None, actor: User) -> Extraction:
    """Count the features again from a person's transcript. `seen` is the extraction that they worked from."""
    require(actor, Permission.STEER, recording.project)
    # An erasure holds the project too.
    locked(recording.project)
    if queries.veiled(recording.project, actor, [recording.item_id]):
        raise Refused("You may yet be given this recording to rate, so someone else must correct it.")
    latest = queries.latest(recording)
    if latest is None:
        raise Refused("This recording has no transcript. Extract its features first.")
    if seen not in (None, latest.pk):
        raise Refused(
            "Someone has corrected this transcript since you opened it. Read theirs, and save again."
        )
    corrected = store(recording, queries.analysis_of(latest).with_transcript(transcript), actor)
    record(actor, "transcript.corrected", recording, f"Checked the transcript of item {recording.item_id}.")
    return corrected


def sweep() -> None:
    """Freeze a gold set again once its recordings' features have changed, as after a ruling."""
    # SQLite would begin the join below from every item of every open batch.
    gold_item = Item.objects.filter(pk=OuterRef("item"), purpose=Purpose.GOLD)
    if not Recording.objects.filter(Exists(gold_item)).exists():
        return
    asked = "recording__item__batches__gates__"
    of_gold = Extraction.objects.filter(
        recording__item__purpose=Purpose.GOLD, **{f"{asked}state": Gate.State.OPEN}
    )
    for pk, changed in of_gold.values_list(f"{asked}question").annotate(Max("created_at")).order_by():
        question, cause = Question.objects.get(pk=pk), f"features:{changed.isoformat()}"
        gold = current_gold(question)
        if (gold and gold.created_at > changed) or changed > timezone.now() - QUIET:
            continue
        busy = queries.measuring_jobs(question.project).filter(state__in=ACTIVE)
        if not (ever_asked(references_key(question, cause)) or busy.exists()):
            refresh_references(question, cause)
