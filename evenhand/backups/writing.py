"""Writing a backup while people work."""

import base64
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone
from django.utils.duration import duration_iso_string

from engine.errors import BadInput
from evenhand import schema
from evenhand.backups.contents import FORMAT, MANIFEST, MAX_ROW_BYTES, columns, stored_files, tables
from recordings.files import KEPT


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees the database at one moment, and holds up no writer."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # Django's transactions are set to take SQLite's one write lock.
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
        else:
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield


def _as_text(value: object) -> str:
    """As each field's `to_python` reads it. Django's own encoder drops microseconds, which hashes cover."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return duration_iso_string(value) if isinstance(value, timedelta) else str(value)


def _write_table(archive: ZipFile, label: str, model: type[Model]) -> dict[str, Any]:
    names, count = [field.attname for field in columns(model)], 0
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    with archive.open(f"tables/{label}.jsonl", "w", force_zip64=True) as member:
        for row in model._base_manager.order_by("pk").values_list(*names).iterator(200):
            if len(line := f"{encode(row)}\n".encode()) > MAX_ROW_BYTES:
                raise BadInput(f"A row of {label} is over {MAX_ROW_BYTES >> 20} MB, which no restore reads.")
            member.write(line)
            count += 1
    return {"columns": names, "rows": count}


def _write_files(archive: ZipFile) -> Iterator[str]:
    for name in stored_files():
        try:
            source = default_storage.open(name)
        except FileNotFoundError:
            # It was erased after it was listed.
            continue
        # Recordings are compressed already, and are most of a backup that has them.
        entry = ZipInfo(f"files/{name}") if name.startswith(f"{KEPT}/") else f"files/{name}"
        with source, archive.open(entry, "w", force_zip64=True) as member:
            shutil.copyfileobj(source, member, 1 << 20)
        yield name


def write(stream: IO[bytes]) -> dict[str, int]:
    """Write a backup, and count its rows and files."""
    with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with snapshot():
            migrations, made_at = schema.applied(), timezone.now()
            written = {name: _write_table(archive, name, model) for name, model in tables(migrations).items()}
        # A file is stored before the row that names it, so a later listing has every one that is needed.
        files = list(_write_files(archive))
        manifest = {
            "format": FORMAT,
            "release": version("evenhand"),
            "made_at": made_at.isoformat(),
            "migrations": sorted(migrations),
            "tables": written,
            "files": files,
            "secret_key": "" if settings.SECRET_KEY_IS_GIVEN else settings.SECRET_KEY,
        }
        archive.writestr(MANIFEST, json.dumps(manifest), ZIP_DEFLATED)
    return {"rows": sum(table["rows"] for table in written.values()), "files": len(files)}


def save(path: Path) -> dict[str, int]:
    """Write a backup that only this account can read. `path` changes only once the backup is whole."""
    handle, partial = tempfile.mkstemp(prefix=".evenhand-", suffix=".partial", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as stream:
            counts = write(stream)
            stream.flush()
            os.fsync(handle)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
    return counts
