"""Opening a backup, and refusing a bad one before anything is written."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from engine.errors import BadInput
from evenhand import schema
from evenhand.backups.contents import FORMAT, MANIFEST, MAX_ROW_BYTES, is_stored

MAX_MANIFEST_BYTES = 32 << 20
UNREADABLE = (BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError)


def damaged(why: str = "") -> BadInput:
    return BadInput(f"This is not an Evenhand backup, or it is damaged{why and ': '}{why}. Use another copy.")


@dataclass(frozen=True)
class Backup:
    archive: ZipFile
    migrations: set[schema.Migration]
    tables: dict[str, tuple[list[str], int]]
    files: list[str]
    secret_key: str

    def size(self, folder: str = "") -> int:
        return sum(info.file_size for info in self.archive.infolist() if info.filename.startswith(folder))

    def rows(self, label: str) -> Iterator[tuple[list[Any], int]]:
        """Each row of a table, with its size."""
        with self.archive.open(f"tables/{label}.jsonl") as member:
            while line := member.readline(MAX_ROW_BYTES):
                if not line.endswith(b"\n"):
                    raise damaged(f"a row of {label} is over {MAX_ROW_BYTES >> 20} MB, or cut short")
                yield json.loads(line), len(line)


def _described(archive: ZipFile) -> Backup:
    # Only these two methods unpack no further than the size that is asked for.
    if any(info.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for info in archive.infolist()):
        raise damaged()
    with archive.open(MANIFEST) as member:
        manifest = json.loads(member.read(MAX_MANIFEST_BYTES))
    migrations = {(app, name) for app, name in manifest["migrations"]}
    if manifest["format"] != FORMAT or migrations - schema.known():
        raise BadInput(f"A newer Evenhand ({manifest['release']!a:.20}) made this backup. Upgrade first.")
    tables = {name: (table["columns"], int(table["rows"])) for name, table in manifest["tables"].items()}
    files = manifest["files"]
    members = [MANIFEST, *(f"tables/{name}.jsonl" for name in tables), *(f"files/{name}" for name in files)]
    if sorted(members) != sorted(set(archive.namelist())) or not all(map(is_stored, files)):
        raise damaged("its contents are not those that it lists")
    return Backup(archive, migrations, tables, files, str(manifest["secret_key"]))


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except BadInput:
        raise
    except (*UNREADABLE, AttributeError, KeyError, TypeError, ValueError):
        raise damaged() from None


def describe(stream: IO[bytes]) -> Backup:
    with _refusing():
        return _described(ZipFile(stream))


def check_sums(backup: Backup) -> None:
    with _refusing():
        if backup.archive.testzip():
            raise damaged("a checksum does not match")
