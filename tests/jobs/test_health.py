import logging
from datetime import timedelta

import pytest
from django.conf import settings
from django.db.models import F
from django.test import Client
from django.utils.module_loading import import_string

from jobs import actions, health, runner
from jobs.models import Pulse
from tests.cast import signed_in


@pytest.mark.parametrize("part", health.PARTS)
def test_readiness_names_the_part_that_has_gone_silent(db, part):
    for each in health.PARTS:
        health.beat(each)
    assert Client().get("/readyz").status_code == 200
    Pulse.objects.filter(part=part).update(seen_at=F("seen_at") - timedelta(minutes=1))
    answer = Client().get("/readyz")
    assert answer.status_code == 503
    assert [name for name, alive in answer.json()["parts"].items() if not alive] == [part]


def enqueue(cast, handler):
    path = f"tests.jobs.handlers.{handler}"
    return actions.enqueue(path, {}, project=cast.project, title="Test", key="test", actor=cast.admin)


def test_a_waiting_job_says_when_no_worker_is_running(cast):
    page = enqueue(cast, "write").get_absolute_url()
    assert "No worker for heavy jobs" in signed_in(cast.admin).get(page).text
    health.beat("heavy")
    assert "No worker" not in signed_in(cast.admin).get(page).text


def test_the_log_gives_a_faults_place_but_no_text_and_no_link(cast, caplog):
    formatter = import_string(settings.LOGGING["formatters"]["discreet"]["()"])()
    runner.perform(runner.claim(enqueue(cast, "choke").pk))
    logging.getLogger("django.request").error("Internal Server Error: %s", "/link/s3cret-token/")
    logging.getLogger("celery").error("Task raised %(exc)s", {"exc": repr(KeyError(cast.question.prompt))})
    logged = "\n".join(map(formatter.format, caplog.records))
    assert all(word in logged for word in ("in choke", "ValueError", "KeyError", "/link/"))
    assert cast.question.prompt not in logged and "s3cret" not in logged
