"""A PostgreSQL, a Redis and a model hub of a test's own, which it may stop or break."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import redis

from engine.learning import encoder_files
from tests.server import wait_for

# PostgreSQL refuses to run as root.
AS_POSTGRES = {"user": "postgres", "cwd": "/"} if os.geteuid() == 0 else {}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def family_of(pid):
    """A process and its descendants, parents first."""
    listing = subprocess.run(["ps", "-A", "-o", "ppid=,pid="], capture_output=True, text=True, check=True)
    pairs, found = [tuple(map(int, line.split())) for line in listing.stdout.splitlines()], [pid]
    for parent in found:
        found += [child for of, child in pairs if of == parent]
    return found


def limit_files(pid, size, **how):
    """To a process and its descendants, a limit of 0 on files' size is a full disk."""
    for each in family_of(pid):
        subprocess.run(["prlimit", f"--pid={each}", f"--fsize={size}:"], capture_output=True, **how)


class Postgres:
    def __init__(self):
        self.bin = Path(
            shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        ).parent
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="evenhand-postgres-")), free_port()
        self.url = f"postgres://evenhand@127.0.0.1:{self.port}/postgres"
        if AS_POSTGRES:
            shutil.chown(self.folder, "postgres")
        assert self._run("initdb", "-U", "evenhand", "-A", "trust", "-E", "UTF8", "--no-sync") == 0
        self.start()

    def _run(self, program, *arguments):
        command = [self.bin / program, "-D", self.folder / "data", *arguments]
        return subprocess.run(command, stdout=subprocess.DEVNULL, **AS_POSTGRES).returncode

    def start(self):
        options = f"-p {self.port} -k {self.folder} -c listen_addresses=127.0.0.1"
        assert self._run("pg_ctl", "-l", self.folder / "log", "-o", options, "-w", "start") == 0

    def crash(self):
        """No checkpoint is written, so it starts again by recovery."""
        self._run("pg_ctl", "-m", "immediate", "stop")

    def fill_disk(self):
        limit_files(int((self.folder / "data/postmaster.pid").read_text().split()[0]), 0, **AS_POSTGRES)

    def close(self):
        self.crash()
        shutil.rmtree(self.folder)


class Redis:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--dir", self.folder]
        self.process = subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL)
        wait_for(self._answers)

    def _answers(self):
        try:
            return redis.Redis.from_url(self.url).ping()
        except redis.ConnectionError:
            return False

    def crash(self):
        """It saves nothing, so every waiting message is lost."""
        self.process.kill()
        self.process.wait()

    close = crash


class Hub(ThreadingHTTPServer):
    """Serves the encoder's files. While `cutting`, it hangs up halfway through each."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Download)
        self.files, self.cutting, self.cuts = encoder_files.fetch(), False, 0
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Download(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.partition(f"{encoder_files.REVISION}/")[2]
        if name not in encoder_files.SHA256:
            self.send_error(404)
            return b""
        content = (self.server.files / name).read_bytes()
        self.send_response(200)
        self.send_header("X-Repo-Commit", encoder_files.REVISION)
        self.send_header("ETag", f'"{encoder_files.SHA256[name]}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        content = self.do_HEAD()
        self.server.cuts += self.server.cutting
        self.wfile.write(content[: len(content) // 2] if self.server.cutting else content)

    def log_message(self, *arguments):
        pass
