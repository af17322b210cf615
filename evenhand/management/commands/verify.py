from dataclasses import asdict
from typing import Any

from engine.errors import BadInput
from evenhand import schema, workspace
from evenhand.backups.contents import outside_errors
from evenhand.backups.writing import snapshot
from evenhand.management.files import NOT_PASSED, FileCommand
from evenhand.verifying import Verified, verify

MOST_SHOWN = 50


class Command(FileCommand):
    help = "Check labels, datasets, model files and the event chain against their hashes. It only reads."

    def handle(self, *args: Any, json: bool, **options: Any) -> None:
        if workspace.required() != schema.known():
            raise BadInput("This workspace has yet to be upgraded. Run `evenhand prepare` first.")
        try:
            with snapshot():
                result = verify()
        except outside_errors() as error:
            raise BadInput(f"Cannot check the evidence: {error}") from None
        if json:
            self.show_json(asdict(result))
        else:
            self.show(_lines(result))
        if not result.ok:
            raise SystemExit(NOT_PASSED)


def _lines(result: Verified) -> list[str]:
    lines = ["The evidence is intact." if result.ok else "The evidence has been altered."]
    lines += [f"  {problem}" for problem in result.problems[:MOST_SHOWN]]
    if (more := len(result.problems) - MOST_SHOWN) > 0:
        lines.append(f"  And {more:,} more, which --json lists.")
    lines += ["", *(f"{n:>11,}  {name.replace('_', ' ')}" for name, n in result.counts.items() if n), ""]
    if result.unsealed:
        lines.append(f"Rows that a running worker has yet to seal: {result.unsealed:,}.")
    lines.append("The end of each log. Keep a copy elsewhere, to show later that it was not rewritten:")
    return lines + [f"{log:>11}  {head}" for log, head in result.heads.items()]
