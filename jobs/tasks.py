from celery import shared_task

from jobs import runner


@shared_task(name="jobs.run")
def run(job_id: int) -> None:
    if claimed := runner.claim(job_id):
        runner.supervise(claimed)
        # What follows from this job need not wait for the scheduler.
        runner.run_sweeps()


@shared_task(name="jobs.sweep")
def sweep() -> None:
    runner.run_sweeps()
