"""Putting a recording in Django's storage, a block at a time."""

import hashlib
import secrets
from collections.abc import Iterable
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction

from engine.recordings.container import identify
from recordings.models import Doomed

KEPT = "recordings"
# For files that are deleted as soon as they are measured. Backups leave this folder out.
PASSING = "passing"
FACTS = ("sha256", "size", "media_type", "has_picture")


def examine(file: Any, name: str) -> dict[str, Any]:
    """The FACTS of a file. One that could not be played raises BadInput."""
    found, digest = identify(file, name), hashlib.sha256()
    for block in file.chunks():
        digest.update(block)
    facts = digest.hexdigest(), found.size, found.media_type, found.has_picture
    return dict(zip(FACTS, facts, strict=True))


def store(file: Any, folder: str) -> str:
    return default_storage.save(f"{folder}/{secrets.token_hex(16)}", file)


def delete_on_commit(names: Iterable[str]) -> None:
    """A rollback must find the files that its rows still name. After a crash, the sweep deletes them."""
    if Doomed.objects.bulk_create(Doomed(file=name) for name in names if name):
        transaction.on_commit(delete_doomed, robust=True)


def delete_doomed() -> None:
    for doomed in Doomed.objects.all():
        default_storage.delete(doomed.file)
        doomed.delete()
