from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from accounts.actions import links
from evenhand import workspace


class Command(BaseCommand):
    help = "Migrate the workspace and exit: the one step before `evenhand start`."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.PUBLIC_URL:
            raise CommandError(
                "Set EVENHAND_URL to the address at which people reach the site.", returncode=2
            )
        with workspace.opened():
            settings.ADDRESS_FILE.write_text(settings.PUBLIC_URL)
            self.stdout.write("The workspace is up to date.")
            if path := links.for_first_admin():
                link = settings.PUBLIC_URL + path
                self.stdout.write(f"Create the first admin with this link, which works once:\n\n    {link}")
