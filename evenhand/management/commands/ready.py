import socket
from argparse import ArgumentParser
from typing import Any

from evenhand.management.files import NOT_PASSED, FileCommand
from jobs import health


class Command(FileCommand):
    help = "Say whether the database, both queues' workers, the scheduler and the sweeps are alive."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--here", choices=health.PARTS, help="check one part, on this machine alone")

    def handle(self, *args: Any, here: str | None, json: bool, **options: Any) -> None:
        parts = {here: health.alive(socket.gethostname())[here]} if here else health.alive()
        if json:
            self.show_json({"ok": all(parts.values()), "parts": parts})
        else:
            self.show(f"{part:<10} {'alive' if alive else 'silent'}" for part, alive in parts.items())
        if not all(parts.values()):
            raise SystemExit(NOT_PASSED)
