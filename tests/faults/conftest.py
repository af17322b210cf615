from contextlib import ExitStack, closing, contextmanager

import dj_database_url
import pytest
from django.core.management import call_command
from django.db import connections
from django.test import override_settings

from engine.language import pipeline
from evenhand.demo import legacy, texts
from retraining.actions import releases, training
from tests.cast import Cast, agreed, feedback, finish_jobs
from tests.faults.services import Hub, Postgres, Redis
from tests.faults.team import Team
from tests.server import Site


@contextmanager
def connected(database):
    """Point this process at the site's database, to fill it and to look at what it holds."""
    usual, settings = connections["default"], connections.settings["default"]
    connections.settings["default"] = connections.configure_settings({"default": database})["default"]
    del connections["default"]
    try:
        yield
    finally:
        connections["default"].close()
        connections["default"], connections.settings["default"] = usual, settings


def fill():
    call_command("migrate", verbosity=0)
    with override_settings(PASSWORD_HASHERS=["django.contrib.auth.hashers.PBKDF2PasswordHasher"]):
        cast = Cast()
    cast.upload(agreed(feedback("training", 0, 200)))
    releases.register_baseline(
        cast.question, legacy.train(texts.sentences("training")[:200]), "", actor=cast.admin
    )
    training.freeze(cast.question, actor=cast.admin)
    finish_jobs()
    return cast


@contextmanager
def running(folder, *, shared):
    """`evenhand serve` with a live model, on SQLite, or else on PostgreSQL and Redis."""
    (workspace := folder / "workspace").mkdir()
    with ExitStack() as stack:
        hub = stack.enter_context(closing(Hub()))
        postgres = stack.enter_context(closing(Postgres())) if shared else None
        redis = stack.enter_context(closing(Redis(folder))) if shared else None
        url = postgres.url if shared else f"sqlite:///{workspace}/evenhand.sqlite3"
        stack.enter_context(connected(dj_database_url.parse(url)))
        stack.enter_context(override_settings(MEDIA_ROOT=workspace))
        site = Site(
            folder,
            DATABASE_URL=url if shared else "",
            CELERY_BROKER_URL=redis.url if shared else "",
            EVENHAND_JOB_LOST_AFTER="4",
            EVENHAND_CACHE_DIR=str(folder / "cache"),
            EVENHAND_SPACY_MODEL=str(pipeline.fetch()),
            EVENHAND_ENCODER="",
            HF_ENDPOINT=hub.url,
        )
        cast = fill()
        stack.callback(site.stop)
        site.start()
        team = Team(site, cast)
        team.hub, team.postgres, team.redis = hub, postgres, redis
        assert team.upload("queue", 3_000, labelled=False) == 302
        team.settle()
        yield team


@pytest.fixture(scope="class")
def team(request, tmp_path_factory, django_db_blocker):
    with (
        django_db_blocker.unblock(),
        running(tmp_path_factory.mktemp("site"), shared=request.cls.shared) as team,
    ):
        yield team
