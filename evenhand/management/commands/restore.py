import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import IO, Any

from django.conf import settings

from engine.errors import BadInput
from evenhand import workspace
from evenhand.backups import contents, reading, restoring
from evenhand.management.files import FileCommand


class Command(FileCommand):
    help = "Fill an empty workspace from a backup. This also moves one from SQLite to PostgreSQL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="the backup; - is standard input")
        parser.add_argument("--max-gb", type=float, default=100, help="refuse one that unpacks to more (100)")

    def handle(self, *args: Any, file: str, max_gb: float, json: bool, **options: Any) -> None:
        try:
            with _spooled(max_gb) if file == "-" else Path(file).open("rb") as stream:
                backup = reading.describe(stream)
                with workspace.held():
                    workspace.migrations()
                    counts = restoring.restore(backup, max_gb=max_gb)
        except contents.outside_errors() as error:
            raise BadInput(f"Cannot restore {file}: {error}") from None
        if (
            bool(backup.secret_key) == settings.SECRET_KEY_IS_GIVEN
            and backup.secret_key != settings.SECRET_KEY
        ):
            self.tell("The secret key is not this workspace's own, so what that signed must be reissued.")
        if json:
            self.show_json(counts)
        else:
            self.show([f"Restored {counts['rows']:,} rows and {counts['files']:,} stored files."])


def _spooled(max_gb: float) -> IO[bytes]:
    """A ZIP file is read from its end, which a pipe does not allow."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    while piece := sys.stdin.buffer.read(1 << 20):
        if copy.tell() + len(piece) > max_gb * 1e9:
            raise BadInput(f"The backup is over {max_gb:g} GB. If that is its true size, raise --max-gb.")
        copy.write(piece)
    return copy
