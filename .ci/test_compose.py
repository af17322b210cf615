"""docker-compose.yml's own commands and health checks, run on this machine without containers.

Only the addresses of PostgreSQL and Redis, and the workspace's folder, differ from the file's.
"""

import json
import os
import re
import secrets
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests

from tests.cast import PASSWORD
from tests.server import Site, services, submit, wait_for

FILE = Path(__file__).parents[1] / "docker-compose.yml"
SECRETS = {
    name: secrets.token_hex(32) for name in ("EVENHAND_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD")
}
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


def config(folder, **variables):
    """The file as Compose reads it, in a folder that has no one's .env."""
    shutil.copy(FILE, folder)
    command = [*shlex.split(os.environ.get("COMPOSE", "docker compose")), "config", "--format", "json"]
    environment = {"PATH": PATH, "HOME": str(Path.home()), **variables}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(tmp_path, missing):
    result = config(tmp_path, **{name: value for name, value in SECRETS.items() if name != missing})
    assert result.returncode and missing in result.stderr


def test_a_backup_from_sqlite_is_served_by_the_files_commands_and_a_dead_part_is_noticed(tmp_path):
    port, redis_port = free_port(), free_port()
    parts = json.loads(config(tmp_path, **SECRETS, EVENHAND_PORT=port).stdout)["services"]
    given = parts["web"]["environment"]
    with services() as servers, ExitStack() as stack:
        broker = given["CELERY_BROKER_URL"].replace("@redis/", f"@127.0.0.1:{redis_port}/")
        moved = {"DATABASE_URL": servers["DATABASE_URL"], "CELERY_BROKER_URL": broker, "PATH": PATH}
        site = Site(tmp_path, **given | moved, EVENHAND_JOB_LOST_AFTER="6")
        options = {"env": site.environment | parts["redis"]["environment"], "cwd": tmp_path}

        def start(name, *more):
            process = stack.enter_context(subprocess.Popen([*parts[name]["command"], *more], **options))
            stack.callback(process.terminate)
            return process

        def healthy(name):
            _, program, *arguments = parts[name]["healthcheck"]["test"]
            where = ["-p", redis_port] if name == "redis" else []
            return (
                subprocess.run([program, *where, *arguments], capture_output=True, **options).returncode == 0
            )

        def silent():
            answer = requests.get(f"{given['EVENHAND_URL']}/readyz")
            assert answer.ok == all(answer.json()["parts"].values())
            return {part for part, alive in answer.json()["parts"].items() if not alive}

        start("redis", "--bind", "127.0.0.1", "--port", redis_port)
        wait_for(lambda: healthy("redis"))
        assert "evenhand prepare" in site.run(*parts["web"]["command"][1:]).stderr
        link = re.search(r"http://\S+", site.run(*parts["migrate"]["command"][1:]).stdout).group()

        laptop = Site(tmp_path, EVENHAND_DATA_DIR=str(tmp_path / "laptop"), DATABASE_URL="")
        laptop.fill()
        assert laptop.run("backup", "moved.zip").returncode == 0
        restored = site.run("restore", "moved.zip")
        assert restored.returncode == 0, restored.stderr

        running = {name: start(name) for name in ("web", "worker", "short-worker", "scheduler")}
        assert set(parts) == {*running, "migrate", "postgres", "redis"}
        wait_for(lambda: healthy("web"))
        wait_for(lambda: not silent())
        assert all(map(healthy, running))
        assert requests.get(link).status_code == 410
        page = submit(f"{given['EVENHAND_URL']}/login/", username="admin@example.test", password=PASSWORD)
        assert "Personality" in page.text
        # A new row's id follows the restored ones, and a worker runs the job that the backup left waiting.
        assert site.shell("print(Project.objects.create(name='Next').pk)") == "2"
        wait_for(lambda: site.shell("print(Job.objects.get(key='test').state)") == "done")
        assert site.shell("from accounts.chain import check_chains; print(check_chains().ok)") == "True"

        running["worker"].kill()
        running["scheduler"].kill()
        wait_for(lambda: silent() == {"heavy", "scheduler", "sweeps"})
        assert not healthy("worker")
        for name in ("web", "short-worker"):
            running[name].terminate()
            assert running[name].wait(20) == 0
