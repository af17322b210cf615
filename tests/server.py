"""A real `evenhand serve`, on a workspace of its own."""

import os
import re
import signal
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
import requests

EVENHAND = str(Path(sys.executable).with_name("evenhand"))


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s in vain"
        time.sleep(0.05)
    return result


def submit(url, **fields):
    browser = requests.Session()
    browser.get(url)
    return browser.post(url, {**fields, "csrfmiddlewaretoken": browser.cookies["csrftoken"]})


def database_url(name):
    return f"{os.environ['TEST_DATABASE_URL'].rpartition('/')[0]}/{name}"


def children(process):
    """The id of each process that it started, by its command line."""
    listing = subprocess.run(["ps", "-A", "-ww", "-o", "ppid=,pid=,args="], capture_output=True, text=True)
    rows = (line.split(maxsplit=2) for line in listing.stdout.splitlines())
    return {command: int(pid) for parent, pid, command in rows if int(parent) == process}


def alive(group):
    listing = subprocess.run(
        ["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True, check=True
    ).stdout
    return any(
        int(pgid) == group and not state.startswith("Z")
        for pgid, state in map(str.split, listing.splitlines())
    )


class Site:
    def __init__(self, folder, **environment):
        self.folder = folder
        self.environment = {**os.environ, "EVENHAND_DATA_DIR": str(folder / "workspace"), **environment}
        del self.environment["DJANGO_SETTINGS_MODULE"]
        self.environment["PYTHONPATH"] = str(Path(__file__).parents[1])
        self.process = None

    def run(self, *arguments):
        return subprocess.run(
            [EVENHAND, *arguments],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def shell(self, code):
        result = self.run("shell", "--verbosity", "0", "--command", code)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def fill(self):
        """Make the workspace, with the standing cast, some labels, a stored file and a waiting job."""
        self.shell("from tests.filling import fill; fill()")

    def start(self, *options):
        """Start serving, and return the link that it prints."""
        self.log = self.folder / f"{uuid.uuid4()}.log"
        with self.log.open("w") as log:
            command = [EVENHAND, "serve", "--port", "0", *options]
            # A session of its own, as under a supervisor, spares its jobs from giving way to other tests.
            self.process = subprocess.Popen(
                command,
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        wait_for(lambda: "Ctrl-C" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        link, self.url = re.search(r"((http://[^/\s]+)/\S*)", self.log.read_text()).groups()
        return link

    def children(self):
        return children(self.process.pid)

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            assert self.process.wait(20) == 0


@contextmanager
def services():
    """Settings for an empty database and queue, when the tests run on PostgreSQL and Redis."""
    if not os.environ.get("TEST_DATABASE_URL"):
        yield {}
        return
    name = f"site_{uuid.uuid4().hex}"
    queue = 1 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
    with psycopg.connect(os.environ["TEST_DATABASE_URL"], autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        yield {
            "DATABASE_URL": database_url(name),
            "CELERY_BROKER_URL": f"{os.environ['TEST_BROKER_URL']}/{queue}",
        }
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def site(tmp_path):
    with services() as environment:
        site = Site(tmp_path, **environment)
        yield site
        site.stop()
