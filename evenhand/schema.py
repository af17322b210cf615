"""Which migrations a database has had, and its tables as they stand after those."""

from collections.abc import Collection

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

Migration = tuple[str, str]


def applied() -> set[Migration]:
    return set(MigrationRecorder(connection).applied_migrations())


def known() -> set[Migration]:
    return set(MigrationLoader(None).graph.nodes)


def models_after(migrations: Collection[Migration]) -> list[type[Model]]:
    """Models that fit such a database, even if this release's own have moved on."""
    apps = MigrationLoader(None).project_state(sorted(migrations)).apps
    found = apps.get_models(include_auto_created=True)
    return [model for model in found if model._meta.managed and not model._meta.proxy]


def move_to(migrations: Collection[Migration]) -> None:
    """Give an empty database exactly these migrations."""
    last = dict(sorted(migrations))
    # Django runs no plan that goes both ways.
    for app in sorted({app for app, _ in applied() - set(migrations)}):
        MigrationExecutor(connection).migrate([(app, last.get(app))])
    if set(migrations) - applied():
        MigrationExecutor(connection).migrate(list(last.items()))
