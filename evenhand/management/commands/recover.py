from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from accounts.actions import links
from accounts.mail import site_address
from accounts.models import User
from evenhand import workspace


class Command(BaseCommand):
    help = "Print a one-time link that sets a new password for someone who is locked out."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", nargs="?", help="their address; the first admin if left out")

    def handle(self, *args: Any, email: str | None, **options: Any) -> None:
        workspace.required()
        people = User.objects.filter(simulated=False).order_by("pk")
        user = (people.filter(email=email.strip().lower()) if email else people).first()
        if user is None:
            known = ", ".join(people.values_list("email", flat=True))
            advice = (
                f"The accounts are: {known}" if known else "`evenhand serve` prints a link for the first."
            )
            raise CommandError(f"There is no such account. {advice}", returncode=2)
        url = site_address() + links.recover(user)
        self.stdout.write(
            f"This link sets a new password for {user.email}. It works once, for a day:\n\n    {url}"
        )
