"""The fresh process in which a worker runs one attempt: `python -m jobs.process JOB ATTEMPT`."""

import os
import sys

import django


def main(job_id: int, attempt: int) -> None:
    django.setup()
    from jobs.models import Job
    from jobs.run import Run
    from jobs.runner import perform

    if job := Job.objects.filter(pk=job_id, attempt=attempt, state=Job.State.RUNNING).first():
        # Below its worker, and below an import, for which someone is waiting.
        os.nice(14)
        perform(Run(job))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
