"""The jobs that decode recordings."""

import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse

from accounts.errors import Refused
from catalog.models import Recording
from catalog.models.recordings import Media
from catalog.predict import mitigated
from engine.errors import BadInput, ModelUnavailable
from engine.recordings import extract
from engine.recordings.results import Analysis
from jobs.run import Run
from recordings import queries
from recordings.actions import assessing, measuring
from recordings.models import Assessment

REPORT_EVERY = 1.0
GONE = "The recording was not kept, so it cannot be assessed again. Send it once more."


def _progress(run: Run, start: float, share: float) -> Callable[[float], None]:
    last = time.monotonic()

    def report(done: float) -> None:
        nonlocal last
        if time.monotonic() - last >= REPORT_EVERY:
            run.report(start + share * done)
            last = time.monotonic()

    return report


def _analyse(media: Media, progress: Callable[[float], None]) -> Analysis:
    try:
        stored = default_storage.open(media.file)
    except FileNotFoundError:
        raise BadInput("Its file is missing from storage. Put it back from a backup.") from None
    # The storage may be a bucket.
    with stored, tempfile.NamedTemporaryFile() as copy:
        shutil.copyfileobj(stored, copy)
        copy.flush()
        try:
            return extract.extract(Path(copy.name), progress)
        except ModelUnavailable as lack:
            # It is the machine's fault, so it stops the job and is not held against the recording.
            raise Refused(f"{lack} Then run this again. Playing and rating work meanwhile.") from None


def measure(run: Run) -> None:
    """Each recording is stored as it is done, so a job that is stopped loses only the one in hand."""
    project, done, failed = run.job.project, 0, 0
    run.report(0, "Starting. The first time, the speech and face models are downloaded.")
    while recording := queries.unmeasured(project).first():
        total = done + queries.unmeasured(project).count()
        run.report(done / total, f"Measuring {done + 1:,} of {total:,}: item {recording.item_id}.")
        try:
            analysis = _analyse(recording, _progress(run, done / total, 1 / total))
        except BadInput as problem:
            failed += 1
            with transaction.atomic():
                run.report((done + 1) / total, f"Item {recording.item_id} failed. Its page says why.")
                Recording.objects.filter(pk=recording.pk).update(problem=str(problem))
        else:
            with transaction.atomic():
                # An erasure takes the job from this attempt first, and then this raises.
                run.report((done + 1) / total)
                measuring.store(recording, analysis)
        done += 1
    run.report(1, f"Measured {done - failed:,}, and {failed:,} failed.")
    with run.finishing():
        run.leads_to(reverse("recordings", args=[project.pk]))


def assess(run: Run, assessment_id: int) -> None:
    row = Assessment.objects.filter(pk=assessment_id).exclude(file="")
    assessment = row.select_related("question__project").first()
    if assessment is None:
        raise Refused(GONE)
    run.report(0, "Measuring the recording.")
    analysis = _analyse(assessment, _progress(run, 0, 0.9))
    # Loading takes seconds, for which the transaction below would hold up every writer.
    mitigated(assessing.assessor(assessment.question))
    with run.finishing():
        if not row.select_for_update().exists():
            raise Refused(GONE)
        assessing.finish(assessment, analysis)
        run.leads_to(assessment.get_absolute_url())
