"""Claiming, watching and recovering jobs. A message may be lost or arrive twice; the row decides."""

import logging
import subprocess
import sys
import time
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F, Max, Q
from django.utils import timezone
from django.utils.module_loading import import_string

from accounts.errors import Refused
from engine.errors import BadInput, ModelUnavailable
from jobs.actions import send_after_commit
from jobs.models import Job, Pulse
from jobs.run import Run, Superseded, logged

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1
RESEND_AFTER = timedelta(seconds=10)
MOST_LOSSES = 3


def claim(job_id: int) -> Run | None:
    """Take the job, unless someone else has it or its lane is busy."""
    queued = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
    try:
        with transaction.atomic():
            if queued.update(
                state=Job.State.RUNNING, attempt=F("attempt") + 1, heartbeat_at=timezone.now(), progress=0
            ):
                return Run(Job.objects.get(pk=job_id))
    except IntegrityError:
        queued.update(sent_at=None)
    return None


def perform(run: Run) -> None:
    """Call the job's handler in this process."""
    try:
        import_string(run.job.handler)(run, **run.job.arguments)
    except Superseded:
        pass
    except (Refused, BadInput, ModelUnavailable) as refusal:
        run.fail(str(refusal))
    except Exception as error:
        logger.exception("Job %s failed", run.job.pk)
        run.fail(f"{type(error).__name__}: {error}")


def supervise(run: Run) -> None:
    """Perform the job in a fresh process, which can be ended at any moment and gives its memory back."""
    command = [sys.executable, "-P", "-m", "jobs.process", str(run.job.pk), str(run.job.attempt)]
    deadline = time.monotonic() + settings.JOB_TIME_LIMIT
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        try:
            while time.monotonic() < deadline:
                try:
                    status = process.wait(HEARTBEAT_SECONDS)
                except subprocess.TimeoutExpired:
                    if not run.row.update(heartbeat_at=timezone.now()):
                        return
                else:
                    _lose(run, f"Its process ended early, with status {status}.")
                    return
            run.fail("It ran past the time limit for a job.")
        finally:
            process.kill()


def _lose(run: Run, cause: str) -> None:
    """Queue an attempt's job again if it is unfinished. One that keeps dying fails instead."""
    if run.job.losses + 1 >= MOST_LOSSES:
        run.fail(f"{cause} That happened {MOST_LOSSES} times; the machine may be short of memory.")
    else:
        run.row.update(
            state=Job.State.QUEUED,
            losses=F("losses") + 1,
            sent_at=None,
            log=logged(f"{cause} Starting again."),
        )


@transaction.atomic
def sweep() -> None:
    """Recover the jobs of dead workers, and send again those whose message may be lost."""
    now = timezone.now()
    # While a long write holds SQLite's lock, no heartbeat is saved and no sweep ends.
    swept = Pulse.objects.filter(part="sweeps").aggregate(last=Max("seen_at"))["last"] or now
    silent_since = swept - timedelta(seconds=settings.JOB_LOST_AFTER)
    for job in Job.objects.filter(state=Job.State.RUNNING, heartbeat_at__lt=silent_since).order_by("pk"):
        _lose(Run(job), "Its worker stopped.")
    unsent = Q(sent_at=None) | Q(sent_at__lt=now - RESEND_AFTER)
    for job in Job.objects.filter(unsent, state=Job.State.QUEUED).order_by("pk").only("queue"):
        send_after_commit(job)


def run_sweeps() -> None:
    for path in settings.SWEEPS:
        try:
            import_string(path)()
        except Exception:
            logger.exception("The sweep %s failed", path)
