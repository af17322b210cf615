"""What the commands on files share. They need no workspace."""

import csv
import json
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from engine.errors import BadInput, ModelUnavailable
from engine.formats import MAX_BYTES, archives, fold
from engine.formats.decoding import decode

NOT_PASSED = 1
BAD_INPUT = 2


class FileCommand(BaseCommand):
    """Exits 0 when it passes, 1 when it ran and did not pass, and 2 on bad input or a missing model."""

    requires_system_checks = []
    # Django's own options still work, and would bury the command's in its help.
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def create_parser(self, *args: Any, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(*args, **kwargs)
        parser.add_argument("--json", action="store_true", help="print JSON alone")
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except (BadInput, ModelUnavailable) as error:
            raise CommandError(str(error), returncode=BAD_INPUT) from None

    def show(self, lines: Iterable[str]) -> None:
        # A terminal that cannot show someone's name should still get the report.
        encoding = getattr(self.stdout, "encoding", None) or "utf-8"
        self.stdout.write("\n".join(lines).encode(encoding, "replace").decode(encoding))

    def show_json(self, result: object) -> None:
        self.stdout.write(json.dumps(result, indent=2, allow_nan=False))

    def tell(self, message: str) -> None:
        """Progress and warnings, which stay out of the result."""
        self.stderr.write(message, self.style.WARNING)


def read(file: str) -> bytes:
    """A file's bytes, or standard input's for `-`. One byte over the limit lets a reader refuse it."""
    try:
        if file == "-":
            return sys.stdin.buffer.read(MAX_BYTES + 1)
        with Path(file).open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(f"Cannot read {file}: {error.strerror}.") from None


def read_lines(file: str) -> list[str]:
    """A text file's lines, blank ones included."""
    data, name = read(file), "Standard input" if file == "-" else file
    if len(data) > MAX_BYTES:
        raise BadInput(f"{name} is larger than the limit of {MAX_BYTES >> 20} MB. Split it.")
    if data.startswith(archives.SIGNATURES):
        raise BadInput(f"{name} is a workbook, a document or an archive. Save it as plain text, in UTF-8.")
    try:
        text = decode(data, "Line")
    except BadInput as error:
        raise BadInput(f"{name}: {error}") from None
    return text.removesuffix("\n").split("\n") if text else []


def listed(value: str | None, option: str, *, fewest: int = 2) -> list[str]:
    """The names in an option such as `--order low,high`, read as a CSV row so that one can hold a comma."""
    if value is None:
        return []
    try:
        names = [name.strip() for name in next(csv.reader([value], skipinitialspace=True))]
    except csv.Error:
        names = []
    if len(names) < fewest or not all(names) or len(set(map(fold, names))) < len(names):
        wanted = "two or more different names" if fewest > 1 else "different names"
        raise BadInput(f"{option} needs {wanted}, with commas between them.")
    return names


def aligned(*rows: Sequence[str], texts: Collection[int] = (0,)) -> Iterator[str]:
    """A blank line, then `rows` in columns. Those in `texts` are set left, and the figures right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield ""
    for row in rows:
        cells = (
            cell.ljust(widths[at]) if at in texts else cell.rjust(widths[at]) for at, cell in enumerate(row)
        )
        yield printable("  ".join(cells).rstrip())


def printable(line: str) -> str:
    """Names come from a file, and must not be able to send codes to the terminal."""
    return "".join(character if character.isprintable() else "?" for character in line)
