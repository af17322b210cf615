"""A workspace on either database, with its commands, its server and the benchmark's own steps."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.harness import tell
from benchmarks.labelling import common
from benchmarks.labelling.common import expect
from benchmarks.labelling.ours import ROOT, environment_for
from tests.faults.services import Postgres, family_of
from tests.server import children

EVENHAND = [sys.executable, str(ROOT / "manage.py")]


@dataclass(frozen=True)
class Cost:
    """`megabytes` is an upper bound: Linux starts a child's peak at its parent's size."""

    seconds: float
    megabytes: float
    output: str


@dataclass(frozen=True)
class Site:
    folder: Path
    database_url: str = ""
    address: str = ""

    @property
    def environment(self) -> dict[str, str]:
        return environment_for(self.folder) | {
            "DATABASE_URL": self.database_url,
            "EVENHAND_URL": self.address,
        }

    def _run(self, command: list[str]) -> Cost:
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            child = subprocess.Popen(
                command, env=self.environment, cwd=self.folder, stdout=output, stderr=errors
            )
            _, status, usage = os.wait4(child.pid, 0)
            took, child.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            said = errors.read()
            # 1 is a verdict, such as a shut gate.
            ran = child.returncode in (0, 1) and "Error" not in said
            expect(ran, f"{command[2:]} to run, but got: {said[-3000:]}")
            return Cost(took, usage.ru_maxrss / 1024, output.read())

    def command(self, *arguments: object) -> Cost:
        return self._run([*EVENHAND, *map(str, arguments)])

    def step(self, name: str, *arguments: object) -> Any:
        """Call a function of `benchmarks.load.steps` in a process on this workspace."""
        cost = self._run([sys.executable, "-m", "benchmarks.load.steps", name, json.dumps(arguments)])
        return json.loads(cost.output)

    def start_web(self) -> float:
        """The seconds until `start web` answers."""
        start = time.perf_counter()
        with common.serving([*EVENHAND, "start", "web"], self.environment, self.folder, "/login/"):
            return time.perf_counter() - start

    @contextmanager
    def serving(self) -> Iterator[str]:
        with common.serving([*EVENHAND, "serve"], self.environment, self.folder, "/login/") as (url, _):
            with common.client(url) as visitor:
                deadline = time.monotonic() + 120
                visitor.event_hooks = {}
                while visitor.get("/readyz").is_error:
                    expect(time.monotonic() < deadline, "the workers to start")
                    time.sleep(0.5)
            yield url
        log = (self.folder / "server.log").read_text()
        if "Traceback" in log:
            tell(f"The server logged an error: {log[-3000:]}")


def megabytes(pid: int) -> dict[str, float]:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return {name: int(status[key].split()[0]) / 1024 for name, key in (("now", "VmRSS"), ("peak", "VmHWM"))}


def web_megabytes(url: str) -> dict[str, float]:
    """The resident memory of the process that answers requests, now and at its peak. It needs Linux."""
    port = f"--port\0{url.rpartition(':')[2]}\0".encode()
    for pid in family_of(os.getpid()):
        with suppress(FileNotFoundError, ProcessLookupError):
            if b"granian" in (line := Path(f"/proc/{pid}/cmdline").read_bytes()) and port in line:
                # This one only watches over the one that runs Evenhand, whose helper is left out.
                return max(map(megabytes, children(pid).values()), key=lambda found: found["now"])
    raise RuntimeError("The benchmark could not find the web process.")


@contextmanager
def postgresql() -> Iterator[str | None]:
    """The address of a throwaway server with PostgreSQL's default settings, if its programs are installed."""
    try:
        server = Postgres()
    except ValueError:
        tell("PostgreSQL was not measured: there is no initdb.")
        yield None
        return
    try:
        yield server.url
    finally:
        server.close()


def new_database(server: str, name: str) -> str:
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server.rpartition('/')[0]}/{name}"
