"""The fresh process in which a worker runs one attempt: `python -m jobs.process JOB ATTEMPT`."""

import os
import sys

import django
from django.conf import settings


def main(job_id: int, attempt: int) -> None:
    django.setup()
    from jobs.models import Job
    from jobs.run import Run
    from jobs.runner import perform

    if job := Job.objects.filter(pk=job_id, attempt=attempt, state=Job.State.RUNNING).first():
        os.nice(settings.NICENESS)
        perform(Run(job))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
