"""With a real Celery worker, scheduler and broker."""

import os
import signal
from pathlib import Path

import pytest
from django.db import connection

from accounts.models import Event
from evenhand import processes
from jobs import actions, health
from jobs.models import Job, Pulse, Queue
from tests.cast import Cast
from tests.server import database_url, wait_for


@pytest.fixture
def worker(transactional_db, monkeypatch):
    name = connection.settings_dict["NAME"]
    monkeypatch.setenv(
        "DATABASE_URL", f"sqlite:///{name}" if connection.vendor == "sqlite" else database_url(name)
    )
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "evenhand.settings")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    monkeypatch.setenv("EVENHAND_JOB_LOST_AFTER", "4")
    processes.prepare_broker()
    running = processes.start_jobs()
    yield running[0]
    processes.stop_all(running)


def start(cast, folder, key="test"):
    handler, arguments = "tests.jobs.handlers.wait_then_write", {"folder": str(folder)}
    return actions.enqueue(handler, arguments, project=cast.project, title="Test", key=key, actor=cast.admin)


def process_of(folder, attempt):
    file = folder / f"attempt-{attempt}"
    return int(wait_for(lambda: file.exists() and file.read_text()))


def gone(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


def test_a_job_survives_its_worker_and_its_own_process_being_killed_and_finishes_once(worker, tmp_path):
    start(Cast(), tmp_path)
    process_of(tmp_path, 1)
    worker.popen.kill()
    wait_for(worker.revive)
    os.kill(process_of(tmp_path, 2), signal.SIGKILL)
    process_of(tmp_path, 3)
    (tmp_path / "go").touch()
    job = wait_for(Job.objects.filter(state="done").first)
    assert "Its worker stopped. Starting again." in job.log
    assert Event.objects.filter(action="test.written").count() == 1


@pytest.mark.faults
def test_short_jobs_and_sweeps_do_not_wait_behind_heavy_ones(worker, tmp_path):
    cast = Cast()
    for number in range(processes.AT_ONCE["heavy"]):
        (tmp_path / str(number)).mkdir()
        start(cast, tmp_path / str(number), key=str(number))
        process_of(tmp_path / str(number), 1)
    options = {"project": cast.project, "title": "Test", "actor": None}
    heavy = actions.enqueue("tests.jobs.handlers.write", {}, key="heavy", **options)
    short = actions.enqueue("tests.jobs.handlers.write", {}, key="short", queue=Queue.SHORT, **options)
    Pulse.objects.all().delete()
    wait_for(Job.objects.filter(pk=short.pk, state="done").exists)
    wait_for(lambda: all(health.alive().values()))
    assert Job.objects.get(pk=heavy.pk).state == "queued"


@pytest.mark.faults
def test_cancelling_ends_the_jobs_process(worker, tmp_path):
    cast = Cast()
    job = start(cast, tmp_path)
    pid = process_of(tmp_path, 1)
    actions.cancel(job, actor=cast.admin)
    wait_for(lambda: gone(pid), 20)
    assert Job.objects.get().state == "cancelled"
