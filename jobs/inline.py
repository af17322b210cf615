"""Running the queue without a worker, for commands that hold the workspace alone."""

from collections.abc import Iterator

from django.conf import settings
from django.utils.module_loading import import_string

from jobs.models import Job
from jobs.runner import claim, perform


def drain() -> Iterator[Job]:
    """Sweep and perform jobs until none is left, yielding each as it ends."""
    # Nobody else is working, so a running job is one that an earlier server left behind.
    Job.objects.filter(state=Job.State.RUNNING).update(state=Job.State.QUEUED)
    while True:
        for path in settings.SWEEPS:
            import_string(path)()
        job = Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first()
        if job is None or (run := claim(job.pk)) is None:
            return
        perform(run)
        job.refresh_from_db()
        yield job
