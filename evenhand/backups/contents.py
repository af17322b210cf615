"""What a backup holds. It names no table and no kind of file, so a new one needs no change here."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import Field, Model

from accounts.errors import service_errors
from engine.cache import cache_dir
from evenhand import schema
from recordings.files import PASSING

MANIFEST = "manifest.json"
FORMAT = "evenhand-backup-1"
MAX_ROW_BYTES = 256 << 20
# Django makes these again, or they mean nothing after a restore.
PASSING_APPS = {"auth", "contenttypes", "sessions"}
PASSING_MODELS = {"accounts.attempt", "jobs.pulse", "recordings.assessment"}
# Folders of the workspace that belong to this machine.
LOCAL_FOLDERS = {"backups", "staged", "unfinished", PASSING}


def outside_errors() -> tuple[type[Exception], ...]:
    return OSError, *service_errors()


def tables(migrations: Collection[schema.Migration]) -> dict[str, type[Model]]:
    return {
        model._meta.label_lower: model
        for model in schema.models_after(migrations)
        if model._meta.app_label not in PASSING_APPS and model._meta.label_lower not in PASSING_MODELS
    }


def columns(model: type[Model]) -> list[Field]:
    return [field for field in model._meta.local_fields if field.concrete and not field.generated]


def is_stored(name: str) -> bool:
    """Stored files are in folders. Beside those lie the embedded database, the key and caches."""
    folder, *rest = parts = name.split("/")
    plain = all(part not in ("", ".", "..") and "\\" not in part for part in parts)
    return plain and bool(rest) and folder not in LOCAL_FOLDERS


def stored_files(folder: str = "") -> Iterator[str]:
    # A folder may go while it is being listed.
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (folder + name for name in sorted(files) if is_stored(folder + name))
        for name in sorted(folders):
            if (
                folder + name not in LOCAL_FOLDERS
                and settings.DATA_DIR / folder / name != cache_dir().resolve()
            ):
                yield from stored_files(f"{folder}{name}/")
