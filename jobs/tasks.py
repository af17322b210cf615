import os
import threading
from typing import Any

from celery import shared_task
from celery.signals import beat_init, worker_init, worker_ready

from jobs import health, runner

_sweeping = threading.Lock()


@beat_init.connect
def _scheduler_started(**_: Any) -> None:
    health.keep_beating(["scheduler"])


@worker_init.connect
def _give_way(**_: Any) -> None:
    """Sweeps and training take every core that they can, and raters should not feel it."""
    os.nice(5)


@worker_ready.connect
def _worker_started(sender: Any, **_: Any) -> None:
    health.keep_beating(list(sender.app.amqp.queues.consume_from))


@shared_task(name="jobs.run")
def run(job_id: int) -> None:
    if claimed := runner.claim(job_id):
        runner.supervise(claimed)
        # What follows from this job need not wait for the scheduler.
        runner.run_sweeps()


@shared_task(name="jobs.sweep")
def sweep() -> None:
    # Slow sweeps would otherwise pile up on the threads that short jobs need.
    if _sweeping.acquire(blocking=False):
        try:
            runner.run_sweeps()
            health.beat("sweeps")
        finally:
            _sweeping.release()
