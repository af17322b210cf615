"""The folder that holds a site's secret key, embedded database and trained models."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError, call_command
from django.core.management.utils import get_random_secret_key
from django.db import OperationalError, connection
from django.utils import timezone
from filelock import FileLock, Timeout

from evenhand import schema
from evenhand.backups import contents, writing


def _refusal(message: str) -> CommandError:
    return CommandError(message, returncode=2)


def create() -> None:
    # People's reviews: what this process and its children write is for this account alone.
    os.umask(0o077)
    try:
        settings.DATA_DIR.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _refusal(f"Cannot use the workspace: {error}") from None


@contextmanager
def held() -> Iterator[None]:
    """Create the workspace if need be, and keep other servers out of it meanwhile."""
    create()
    try:
        lock = FileLock(settings.DATA_DIR / "lock").acquire(blocking=False)
    except Timeout:
        raise _refusal(
            f"Evenhand is already running on {settings.DATA_DIR}. "
            "Stop it, or set EVENHAND_DATA_DIR to another folder."
        ) from None
    except OSError as error:
        raise _refusal(f"Cannot use the workspace: {error}") from None
    with lock:
        _ensure_secret_key()
        yield


@contextmanager
def opened() -> Iterator[None]:
    """Hold the workspace, migrated."""
    with held():
        if (applied := migrations()) != schema.known():
            if applied and connection.vendor == "sqlite":
                _back_up()
            # Migrating builds thousands of classes, and collecting among them would slow a first start.
            gc.disable()
            try:
                call_command("migrate", verbosity=0, skip_checks=True)
            finally:
                gc.enable()
        yield


def migrations() -> set[schema.Migration]:
    """Those that the database has had: none if there is no workspace. One from a newer release is refused."""
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists():
        return set()
    try:
        applied = schema.applied()
    except OperationalError as error:
        raise _refusal(f"Cannot open the database: {error}") from None
    if unknown := applied - schema.known():
        raise _refusal(
            f"This workspace comes from a newer release (it has {'.'.join(min(unknown))}), and was "
            "left as it is. Upgrade Evenhand, or restore an earlier backup into a new workspace."
        )
    return applied


def required(advice: str = "Set EVENHAND_DATA_DIR to its folder.") -> set[schema.Migration]:
    """The same, for a command that has nothing to do without a workspace."""
    if applied := migrations():
        return applied
    raise _refusal(f"There is no workspace in {settings.DATA_DIR}. {advice}")


def _back_up() -> None:
    path = settings.DATA_DIR / "backups" / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.zip"
    print(f"Backing up to {path} before upgrading the workspace.", file=sys.stderr)
    try:
        path.parent.mkdir(exist_ok=True)
        writing.save(path)
    except contents.outside_errors() as error:
        raise _refusal(f"The backup failed, so the workspace was not upgraded: {error}") from None


def _ensure_secret_key() -> None:
    if not settings.SECRET_KEY_IS_GIVEN:
        file = settings.SECRET_KEY_FILE
        file.touch()
        if not file.read_text():
            file.write_text(get_random_secret_key())
        settings.SECRET_KEY = file.read_text()
