"""The folder that holds a site's secret key, embedded database and trained models."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError, call_command
from django.core.management.utils import get_random_secret_key
from django.db import OperationalError
from filelock import FileLock, Timeout


@contextmanager
def opened() -> Iterator[None]:
    """Create the workspace if need be, migrate it, and keep other servers out of it meanwhile."""
    # People's reviews: what this process and its children write is for this account alone.
    os.umask(0o077)
    try:
        settings.DATA_DIR.mkdir(parents=True, exist_ok=True)
        lock = FileLock(settings.DATA_DIR / "lock").acquire(blocking=False)
    except Timeout:
        raise CommandError(
            f"Evenhand is already running on {settings.DATA_DIR}. "
            "Stop it, or set EVENHAND_DATA_DIR to another folder.",
            returncode=2,
        ) from None
    except OSError as error:
        raise CommandError(f"Cannot use the workspace: {error}", returncode=2) from None
    with lock:
        _ensure_secret_key()
        try:
            call_command("migrate", verbosity=0, skip_checks=True)
        except OperationalError as error:
            raise CommandError(f"Cannot open the database: {error}", returncode=2) from None
        yield


def _ensure_secret_key() -> None:
    file = settings.SECRET_KEY_FILE
    file.touch()
    if not file.read_text():
        file.write_text(get_random_secret_key())
    settings.SECRET_KEY = file.read_text()
