from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created


def _without_jit(connection: Any, **_: Any) -> None:
    """On a large table, PostgreSQL would spend 30 ms compiling a query that takes 2.

    PgBouncer refuses a connection that asks for this as it starts.
    """
    if connection.vendor == "postgresql":
        with connection.wrap_database_errors:
            connection.connection.execute("SET jit = off")


class AccountsConfig(AppConfig):
    name = "accounts"

    def ready(self) -> None:
        connection_created.connect(_without_jit)
