import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from engine.errors import BadInput
from evenhand import workspace
from evenhand.backups import contents, reading, writing
from evenhand.management.files import FileCommand


class Command(FileCommand):
    help = "Write the whole workspace to one file. People can go on working meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="the backup, a ZIP file; - is standard output")

    def handle(self, *args: Any, file: str, json: bool, **options: Any) -> None:
        workspace.required()
        if file == "-" and (json or sys.stdout.isatty()):
            raise BadInput("With - the backup itself is the output. Redirect it, and leave out --json.")
        try:
            counts = writing.write(sys.stdout.buffer) if file == "-" else writing.save(_target(Path(file)))
        except contents.outside_errors() as error:
            raise BadInput(f"Cannot back up to {file}: {error}") from None
        summary = f"Backed up {counts['rows']:,} rows and {counts['files']:,} stored files"
        if file == "-":
            self.tell(f"{summary}.")
        elif json:
            self.show_json(counts)
        else:
            self.show(
                [f"{summary} to {file}.", "It holds people's texts and is not encrypted: keep it safe."]
            )


def _target(path: Path) -> Path:
    """A backup replaces an earlier backup or an empty file, and nothing else."""
    if path.exists() and not path.is_file():
        raise BadInput(f"{path} is not a file. Give the backup's own name.")
    if path.exists() and path.stat().st_size:
        with path.open("rb") as stream:
            try:
                reading.describe(stream)
            except BadInput:
                raise BadInput(f"{path} exists, and is not an earlier backup. Choose another name.") from None
    return path.resolve()
