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
        # Training and masking take every core that they can, and raters should not feel it.
        os.nice(10)
        perform(Run(job))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
