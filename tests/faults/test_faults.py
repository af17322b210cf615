"""Each fault strikes a real site while two raters label, and is followed by every requirement's check."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from celery import Celery
from django.db import connection

from jobs.models import Job
from tests.faults.services import limit_files
from tests.server import wait_for

pytestmark = pytest.mark.faults


@pytest.fixture(autouse=True)
def required(team):
    with team.labelling():
        yield
    team.check()


def under_way(job):
    wait_for(Job.objects.filter(pk=job.pk, state="running", progress__gt=0).exists)
    return job


def ended(job):
    return wait_for(Job.objects.filter(pk=job.pk, state__in=["done", "failed"]).first, 180)


def importing(team, wal=None):
    """Whether a large import has begun to write."""
    if team.postgres:
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT 1 FROM pg_locks WHERE relation = 'annotation_batch_items'::regclass "
                "AND mode = 'RowExclusiveLock'"
            )
            return cursor.fetchone()
    return wal_size(team) > wal


def wal_size(team):
    return (team.site.folder / "workspace/evenhand.sqlite3-wal").stat().st_size


class Faults:
    """Those of both set-ups."""

    def test_the_web_process_is_killed_during_labelling(self, team):
        team.kill("granian")
        wait_for(lambda: team.failures["no answer"])

    def test_the_web_process_is_killed_during_an_import(self, team):
        with ThreadPoolExecutor() as pool:
            wal = 0 if team.postgres else wal_size(team) + 2**20
            status = pool.submit(team.upload, "cut", 30_000, labelled=True)
            wait_for(lambda: importing(team, wal))
            team.kill("granian")
            assert status.result() is None

    def test_the_worker_is_killed_during_an_import(self, team):
        wait_for(team.answers)
        assert team.upload("masked", 10_000, labelled=False) == 302
        job = under_way(
            wait_for(Job.objects.filter(key__startswith="masks:", state__in=["queued", "running"]).last)
        )
        team.kill_with_its_worker(job)
        assert (ended(job).state, ended(job).losses > 0) == ("done", True)

    def test_a_download_is_cut_short_and_then_the_worker_is_killed_during_training(self, team):
        team.hub.cutting = True
        job = ended(team.train())
        assert team.hub.cuts and job.state == "failed" and "Could not fetch the sentence encoder" in job.error
        assert not list((team.site.folder / "cache").rglob("*.onnx*"))
        team.hub.cutting = False
        team.admin.send_to(f"/jobs/{job.pk}/retry/")
        wait_for(Job.objects.filter(pk=job.pk, state="running", progress__gte=0.05).exists)
        team.kill_with_its_worker(job)
        assert (ended(job).state, ended(job).losses > 0) == ("done", True)

    def test_the_worker_is_killed_during_an_audit(self, team):
        job = under_way(team.audit())
        team.kill_with_its_worker(job)
        assert (ended(job).state, ended(job).losses > 0) == ("done", True)

    def test_an_audit_outlives_its_worker(self, team):
        """It races the attempt that replaces it. Either may win, and only one does."""
        job = under_way(team.audit())
        team.kill("--queues heavy")
        assert ended(job).state == "done"

    def test_a_message_is_delivered_twice(self, team):
        job = team.audit()
        broker = (
            team.redis.url if team.redis else f"sqla+sqlite:///{team.site.folder}/workspace/broker.sqlite3"
        )
        with Celery(broker=broker, set_as_current=False) as app:
            for wait in (under_way, ended):
                wait(job)
                app.send_task("jobs.run", [job.pk], queue=job.queue)
        team.label_more()
        assert ended(job).attempt == 1 + ended(job).losses

    def test_the_disk_is_full(self, team):
        job = under_way(team.audit())
        limit_files(team.site.process.pid, 0)
        if team.postgres:
            team.postgres.fill_disk()
        try:
            wait_for(lambda: team.failures[503] > 2)
            assert team.upload("full", 100, labelled=True) in (500, 503)
        finally:
            limit_files(team.site.process.pid, "unlimited")
            if team.postgres:
                team.postgres.crash()
                team.postgres.start()
                connection.close()
        assert ended(job)
        assert team.upload("full", 100, labelled=True) == 302


class TestOnSqlite(Faults):
    shared = False


class TestOnPostgresql(Faults):
    shared = True

    def test_redis_is_restarted(self, team):
        team.redis.crash()
        job = team.audit()
        team.label_more()
        team.redis.start()
        assert ended(job).state == "done" and not team.failures

    def test_redis_stops_answering(self, team):
        team.redis.process.send_signal(signal.SIGSTOP)
        job = team.audit()
        team.label_more()
        team.redis.process.send_signal(signal.SIGCONT)
        assert ended(job).state == "done" and not team.failures

    def test_postgresql_is_restarted(self, team):
        job = under_way(team.audit())
        team.postgres.crash()
        wait_for(lambda: team.failures[503] > 2)
        team.postgres.start()
        connection.close()
        assert ended(job).state == "done"
