import os
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from evenhand import processes, schema, workspace
from jobs.models import Queue


class Command(BaseCommand):
    help = "Run one part of the site, under a supervisor of your own. `evenhand prepare` comes first."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parts = parser.add_subparsers(dest="part", required=True)
        web = parts.add_parser("web", help="the web server")
        web.add_argument("--host", default="127.0.0.1", help="an IP address to listen on")
        web.add_argument("--port", type=int, default=8000)
        web.add_argument("--processes", type=int, default=1)
        worker = parts.add_parser("worker", help="a worker; run at least one for each queue")
        worker.add_argument("--queue", choices=Queue.values, required=True)
        worker.add_argument("--jobs", type=int, help="how many at once")
        parts.add_parser("scheduler", help="the scheduler; run one")

    def handle(self, *args: Any, part: str, **options: Any) -> None:
        if not (settings.SECRET_KEY_IS_GIVEN or settings.SECRET_KEY_FILE.exists()):
            raise CommandError("Set EVENHAND_SECRET_KEY, to the same value on every machine.", returncode=2)
        if workspace.migrations() != schema.known():
            raise CommandError("The database is not migrated. Run `evenhand prepare` first.", returncode=2)
        workspace.create()
        if part == "web":
            command = processes.web(options["host"], options["port"], options["processes"])
        else:
            command = (
                processes.worker(options["queue"], options["jobs"]) if part == "worker" else processes.BEAT
            )
        # The part replaces this process, so that the supervisor's signals reach it.
        module = command[0].partition(".")[0]
        os.execv(sys.executable, [sys.executable, "-P", "-m", module, *command[1:]])
