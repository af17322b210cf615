"""The web server, workers and scheduler. `serve` runs each in a process group of its own."""

import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path

GRACE_SECONDS = 3
CELERY = ["celery.__main__:main", "--quiet", "--app", "evenhand.celery"]
BEAT = [*CELERY, "beat"]
AT_ONCE = {"heavy": 2, "short": 3}


class Process:
    def __init__(self, name: str, command: list[str]) -> None:
        self.name = name
        self.command = command
        self.start()

    def start(self) -> None:
        # -P keeps the current folder, which may hold a `jobs` or `engine` of its own, off the import path.
        self.popen = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *self.command],
            stdin=subprocess.PIPE,
            # Not a new session: Linux shares the cores evenly among sessions, whatever a job's niceness.
            process_group=0,
        )

    def send(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.popen.pid, number)

    def revive(self) -> bool:
        """Start again if dead, first ending whatever it left running. Says whether it had died."""
        if self.popen.poll() is None:
            return False
        self.send(signal.SIGKILL)
        self.start()
        return True


def look_here_last() -> None:
    """Granian and Celery put the current folder first on the import path, in spite of `-P`."""
    here = ("", str(Path.cwd()))
    sys.path.sort(key=here.__contains__)


def prepare_broker() -> None:
    """Send the first sweep, so that three processes do not race to create the broker's tables."""
    from django.core.management import CommandError
    from kombu.exceptions import OperationalError

    from evenhand.celery import send

    try:
        send("jobs.sweep")
    except OperationalError as error:
        raise CommandError(f"Cannot reach the broker in CELERY_BROKER_URL: {error}", returncode=2) from None


def web(host: str, port: int, processes: int = 1) -> list[str]:
    address = ["--interface", "wsgi", "--host", host, "--port", str(port), "--workers", str(processes)]
    options = ["--blocking-threads", "32", "--no-ws", "--log-level", "error"]
    return ["granian.cli:entrypoint", *address, *options, "evenhand.wsgi:application"]


def worker(queue: str, jobs: int | None = None) -> list[str]:
    alone = ["--without-mingle", "--without-gossip", "--without-heartbeat"]
    return [*CELERY, "worker", "--queues", queue, "--concurrency", str(jobs or AT_ONCE[queue]), *alone]


def start_jobs() -> list[Process]:
    return [*(Process(f"{queue} worker", worker(queue)) for queue in AT_ONCE), Process("scheduler", BEAT)]


def stop_all(processes: list[Process]) -> None:
    for process in processes:
        process.send(signal.SIGTERM)
    deadline = time.monotonic() + GRACE_SECONDS
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.popen.wait(max(0, deadline - time.monotonic()))
        process.send(signal.SIGKILL)
        process.popen.wait()


def _die_with_parent() -> None:
    """Standard input is a pipe from `serve`, so it closes however `serve` ends, kill -9 included."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_die_with_parent, daemon=True).start()
    # `serve` says this once, before its link. Each worker would say it again, after.
    warnings.filterwarnings("ignore", "\\s*You're running the worker with superuser privileges")
    sys.argv = sys.argv[1:]
    module, function = sys.argv[0].split(":")
    getattr(import_module(module), function)()
