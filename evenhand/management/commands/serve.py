import os
import signal
import socket
import threading
from argparse import ArgumentParser
from http.client import HTTPConnection
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from accounts.actions import links
from accounts.models import Link
from evenhand import processes, workspace
from evenhand.demo import cast

EVERY_INTERFACE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Command(BaseCommand):
    help = "Migrate the workspace, then run the web server, two workers and the scheduler until Ctrl-C."
    requires_system_checks = []

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> Any:
        # The entry point looks for `--demo` as spelled.
        return super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--demo", action="store_true", help="open the guided example, apart from your work"
        )
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets colleagues reach it")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, demo: bool, host: str, port: int, **options: Any) -> None:
        bound, port = _free_address(host, port)
        stopping = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: stopping.set())

        if os.geteuid() == 0:
            self.stderr.write(
                "Evenhand is running as root. An ordinary account is safer.", self.style.WARNING
            )
        with workspace.opened():
            way_in = self.way_in(demo)
            here = EVERY_INTERFACE.get(host, host)
            address = _url(socket.gethostname() if host in EVERY_INTERFACE else host, port)
            settings.ADDRESS_FILE.write_text(settings.PUBLIC_URL or address)
            if host not in ("127.0.0.1", "localhost", "::1") and not settings.PUBLIC_URL:
                # Colleagues may know this machine by any name.
                os.environ.setdefault("EVENHAND_ALLOWED_HOSTS", "*")
            connection.close()

            running = [processes.Process("web server", processes.web(bound, port))]
            try:
                processes.prepare_broker()
                while not _answers(EVERY_INTERFACE.get(bound, bound), port):
                    if running[0].popen.poll() is not None:
                        raise CommandError("The web server did not start; its error is above.")
                    if stopping.wait(0.05):
                        return
                # Only now, so that they do not slow the web server's start on a small machine.
                running += processes.start_jobs()
                self.stdout.write(f"\n{way_in.format(url=settings.PUBLIC_URL or _url(here, port))}\n\n")
                if host in EVERY_INTERFACE and not settings.PUBLIC_URL:
                    self.stdout.write(f"Colleagues reach it at {address}, over plain HTTP.")
                self.stdout.write(f"The workspace is {settings.DATA_DIR}. Ctrl-C stops Evenhand.")
                self.stdout.flush()
                while not stopping.wait(1):
                    for process in running:
                        if process.revive():
                            self.stderr.write(f"The {process.name} stopped, and was started again.")
            finally:
                processes.stop_all(running)

    def way_in(self, demo: bool) -> str:
        if demo:
            path = links.replace(Link.Purpose.DEMO, user=cast.assemble())
            return "Open the demo with this link, which signs you in:\n\n    {url}" + path
        if path := links.for_first_admin():
            return "Create the first admin with this link, which works once:\n\n    {url}" + path
        return "Evenhand is running at\n\n    {url}/"


def _free_address(host: str, port: int) -> tuple[str, int]:
    """The IP address and port to listen on. The web server would share a port that is in use in silence."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return probe.getsockname()[:2]
    except (OSError, OverflowError) as error:
        raise CommandError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another with --host or --port.",
            returncode=2,
        ) from None


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _answers(host: str, port: int) -> bool:
    probe = HTTPConnection(host, port, timeout=10)
    try:
        probe.request("GET", "/healthz")
        probe.getresponse()
    except OSError:
        return False
    finally:
        probe.close()
    return True
