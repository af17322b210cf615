from typing import Any

from django.core.management.commands import check


class Command(check.Command):
    """Django would open the database, which a workspace does not have before its first start."""

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options | {"databases": options["databases"] or []})
