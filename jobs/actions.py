"""The one door to the queue."""

from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from accounts.errors import Refused
from accounts.events import record
from accounts.models import Project, User
from accounts.permissions import Permission, require
from jobs.models import ACTIVE, Job, Queue


@transaction.atomic
def enqueue(
    handler: str,
    arguments: dict[str, Any],
    *,
    project: Project,
    title: str,
    key: str,
    actor: User | None,
    topic: str = "",
    lane: str = "",
    queue: Queue = Queue.HEAVY,
) -> Job:
    """Ask for work, or get the job that is already doing it. Work of a few seconds may ask to be short."""
    fields = {"handler": handler, "arguments": arguments, "project": project, "title": title, "queue": queue}
    job, created = Job.objects.filter(state__in=ACTIVE).get_or_create(
        key=key, defaults={**fields, "created_by": actor, "topic": topic, "lane": lane}
    )
    if created:
        record(actor, "job.queued", job, f"Started a job: {title}.")
        send_after_commit(job)
    return job


def ever_asked(key: str) -> bool:
    """Sweeps ask once, so that a failed or cancelled job waits for a person."""
    return Job.objects.filter(key=key).exists()


def send_after_commit(job: Job) -> None:
    Job.objects.filter(pk=job.pk).update(sent_at=timezone.now())

    def send() -> None:
        import_string(settings.SEND_TASK)("jobs.run", job.pk, queue=str(job.queue))

    # A broker that is down loses nothing: the sweep sends the message again.
    transaction.on_commit(send, robust=True)


@transaction.atomic
def cancel(job: Job, *, actor: User) -> None:
    require(actor, Permission.ADMINISTER, job.project)
    active = Job.objects.filter(pk=job.pk, state__in=ACTIVE)
    if not active.update(state=Job.State.CANCELLED, ended_at=timezone.now()):
        raise Refused("That job had already ended.")
    record(actor, "job.cancelled", job, f"Cancelled a job: {job.title}.")


def retry(job: Job, *, actor: User) -> None:
    require(actor, Permission.ADMINISTER, job.project)
    stopped = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    try:
        with transaction.atomic():
            # Whoever restarts a job answers for it: they cannot sign off what it trains.
            if stopped.update(state=Job.State.QUEUED, error="", progress=0, losses=0, created_by=actor):
                record(actor, "job.retried", job, f"Ran a job again: {job.title}.")
                send_after_commit(job)
    except IntegrityError:
        raise Refused("Another job is already doing this work.") from None
