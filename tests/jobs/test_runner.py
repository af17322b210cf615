from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import Event
from jobs import actions, runner
from jobs.models import Job, Pulse


@pytest.fixture
def enqueue(cast):
    def enqueue(handler="write", key="test", **options):
        path = f"tests.jobs.handlers.{handler}"
        return actions.enqueue(
            path, {}, project=cast.project, title="Test", key=key, actor=cast.admin, **options
        )

    return enqueue


def writes():
    return Event.objects.filter(action="test.written").count()


def lose_the_worker():
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(hours=1))
    runner.sweep()


def test_asking_twice_for_the_same_work_gives_one_job(enqueue):
    assert enqueue() == enqueue()


def test_a_message_delivered_twice_runs_once(enqueue):
    job = enqueue()
    assert runner.claim(job.pk) is not None
    assert runner.claim(job.pk) is None


def test_jobs_in_one_lane_take_turns(enqueue):
    first, second = enqueue(key="1", lane="x"), enqueue(key="2", lane="x")
    run = runner.claim(first.pk)
    assert runner.claim(second.pk) is None
    runner.perform(run)
    assert runner.claim(second.pk) is not None


def test_an_attempt_given_up_for_dead_cannot_write_when_it_wakes(enqueue):
    job = enqueue()
    stale = runner.claim(job.pk)
    lose_the_worker()
    fresh = runner.claim(job.pk)
    runner.perform(stale)
    assert writes() == 0
    runner.perform(fresh)
    assert writes() == 1


def test_a_job_that_keeps_killing_its_worker_fails_with_the_cause(enqueue):
    job = enqueue()
    for _ in range(runner.MOST_LOSSES):
        runner.claim(job.pk)
        lose_the_worker()
    job.refresh_from_db()
    assert (job.state, "worker stopped" in job.error) == ("failed", True)


def test_a_refusal_fails_the_job_with_its_reason_and_stores_nothing(enqueue):
    runner.perform(runner.claim(enqueue("refuse").pk))
    assert (Job.objects.get().state, Job.objects.get().error, writes()) == (
        "failed",
        "There is nothing to do.",
        0,
    )


def test_a_cancelled_job_stores_nothing_and_can_be_run_again(cast, enqueue):
    job = enqueue()
    run = runner.claim(job.pk)
    actions.cancel(job, actor=cast.admin)
    runner.perform(run)
    assert writes() == 0
    actions.retry(job, actor=cast.admin)
    runner.perform(runner.claim(job.pk))
    assert writes() == 1


def test_a_job_is_not_lost_for_the_silence_of_a_locked_database(enqueue):
    job = enqueue()
    runner.claim(job.pk)
    Pulse.objects.create(part="sweeps", host="here", seen_at=timezone.now() - timedelta(hours=1))
    lose_the_worker()
    assert Job.objects.get().state == "running"
    Pulse.objects.update(seen_at=timezone.now())
    lose_the_worker()
    assert Job.objects.get().state == "queued"
