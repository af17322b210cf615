"""The `--report` option of the commands that audit."""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from engine.errors import BadInput
from engine.reports import output


def add_report_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--report", action="append", default=[], metavar="OUT", help="write a .html, .pdf or .json report"
    )


def check_reports(names: Sequence[str], source: str, noun: str) -> None:
    """Refuse at once whatever would otherwise fail after the audit. `source` is the file that it reads."""
    for name in names:
        if _extension(name) not in output.FORMATS:
            raise BadInput(f"The report's name, {name}, must end in .html, .pdf or .json.")
        if not Path(name).parent.is_dir():
            raise BadInput(f"Cannot write {name}: there is no such folder.")
        if Path(name).resolve() == Path(source).resolve():
            raise BadInput(f"The report would overwrite the {noun}. Give it another name.")


def write_reports(names: Sequence[str], audit: dict[str, Any]) -> None:
    audit = audit | {"facts": [*audit["facts"], ["Sign-off", "None. It was run from the command line."]]}
    # A JSON report opens with the same keys as --json.
    evidence = {**audit["report"], **output.evidence("Bias audit", [audit], [])}
    for name in names:
        try:
            Path(name).write_bytes(output.write_report(evidence, _extension(name)))
        except OSError as error:
            raise BadInput(f"Cannot write {name}: {error.strerror}.") from None


def _extension(name: str) -> str:
    return Path(name).suffix.lower().removeprefix(".")
