"""Invitations and reset links by email. Everything works without it."""

import logging
import threading
from contextlib import suppress

from django.conf import settings
from django.core.mail import send_mail

from accounts.errors import Refused
from accounts.models import Project, User

logger = logging.getLogger(__name__)


def site_address() -> str:
    """Never a request's Host header, by which a stranger could send someone's link to a site of their own."""
    return settings.PUBLIC_URL or (
        settings.ADDRESS_FILE.read_text() if settings.ADDRESS_FILE.exists() else ""
    )


def is_set_up() -> bool:
    return bool(settings.SMTP_HOST and site_address())


def _send(to: str, subject: str, body: str) -> None:
    try:
        # A project's name may hold a line break, which would start another header.
        send_mail(" ".join(subject.split()), body, None, [to])
    except (OSError, ValueError) as error:
        logger.warning("An email was not sent: %s", type(error).__name__)
        raise Refused(
            f"The email was not sent ({type(error).__name__}). Have the site's mail settings checked."
        ) from None


def invitation(to: str, path: str, project: Project, roles: str, sender: User) -> None:
    _send(
        to,
        f"Join {project} on Evenhand",
        f"{sender} invites you to {project}, as {roles}.\n\n{site_address()}{path}\n\n"
        "The link works once, for seven days.\n",
    )


def reset(user: User, path: str) -> None:
    _send(
        user.email,
        "Set a new password for Evenhand",
        f"This link sets a new password for {user.email}. It works once, for a day.\n\n"
        f"{site_address()}{path}\n\nIf you did not expect it, ignore it: your password stays as it is.\n",
    )


def reset_unobserved(user: User, path: str) -> None:
    """Send in the background, as the wait for the mail server would show that the account exists."""

    def send() -> None:
        with suppress(Refused):
            reset(user, path)

    threading.Thread(target=send).start()
