import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
import requests
from hatchling.builders.wheel import WheelBuilder

from tests.cast import PASSWORD
from tests.server import alive, submit, wait_for

CHECKOUT = Path(__file__).parents[2]


def test_an_empty_workspace_from_first_link_to_lock_out_and_ctrl_c(site):
    for own in "api", "jobs", "engine", "monitoring":
        (site.folder / f"{own}.py").write_text("raise SystemExit('A file of the user was run.')")
    link = site.start()
    assert requests.get(f"{site.url}/healthz").json() == {"ok": True}
    wait_for(lambda: requests.get(f"{site.url}/readyz").ok)
    assert "superuser" not in site.log.read_text()
    assert "/login/" in requests.get(site.url).url
    assert requests.get(site.url, headers={"Host": "elsewhere.test"}).status_code == 400
    assert "Welcome" in submit(link, name="Dee", email="dee@example.test", password=PASSWORD).text
    assert "already running" in site.run("serve", "--port", "0").stderr
    key = site.folder / "workspace" / "secret_key"
    assert len(key.read_text()) >= 50 and key.stat().st_mode & 0o077 == 0

    reset = re.search(r"http://\S+", site.run("recover").stdout).group()
    assert "Welcome" in submit(reset, password="another long password").text
    assert site.run("recover", "nobody@example.test").returncode == 2

    worker = next(pid for command, pid in site.children().items() if " worker " in command)
    os.kill(worker, signal.SIGKILL)
    wait_for(lambda: "started again" in site.log.read_text())
    groups = site.children().values()
    assert len(groups) == 4
    site.stop()
    wait_for(lambda: not any(map(alive, groups)), 5)

    refusal = site.run("serve", "--demo", "--port", "0")
    assert refusal.returncode == 2 and "real accounts" in refusal.stderr
    assert "/link/" not in site.start("--host", "127.0.0.1")


def test_a_thread_that_ends_closes_its_connection(site):
    site.environment["EVENHAND_SECRET_KEY"] = secrets.token_hex(32)
    site.fill()
    code = """
import gc, threading
from wsgiref.util import setup_testing_defaults
from django.db import connection
from evenhand.wsgi import application

def ask():
    setup_testing_defaults(environ := {"PATH_INFO": "/healthz", "SCRIPT_NAME": "", "QUERY_STRING": ""})
    application(environ, print).close()
    opened.append(connection.connection)
    opened[0].execute("SELECT 1")

gc.disable()
opened = []
(thread := threading.Thread(target=ask)).start()
thread.join()
try:
    opened[0].execute("SELECT 1")
except Exception as error:
    print(error)
"""
    said = site.shell(f"exec({code!r}, {{}})")
    assert said.startswith("200") and "closed" in said.splitlines()[-1]


@pytest.mark.faults
def test_nothing_outlives_a_killed_serve_and_another_host_answers_to_any_name(site):
    site.start("--host", "127.0.0.2" if sys.platform == "linux" else "0.0.0.0")
    assert requests.get(f"{site.url}/login/", headers={"Host": "team-box.test"}).status_code == 200
    groups = site.children().values()
    site.process.kill()
    wait_for(lambda: not any(map(alive, groups)), 20)


@pytest.mark.faults
def test_behind_tls_pages_redirect_cookies_are_secure_and_health_checks_still_answer(site):
    site.environment["EVENHAND_URL"] = "https://evenhand.test"
    code = """
from django.test import Client
plain = Client(headers={"Host": "evenhand.test"})
page = plain.get("/login/", headers={"X-Forwarded-Proto": "https"})
print(plain.get("/").url, plain.get("/healthz").status_code, page.cookies["csrftoken"]["secure"])
"""
    assert "https://evenhand.test/link/" in site.run("prepare").stdout
    assert site.shell(code) == "https://evenhand.test/ 200 True"


def test_a_port_in_use_is_named(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = site.run("serve", "--port", str(taken.getsockname()[1]))
    assert result.returncode == 2 and "--port" in result.stderr


def test_a_command_on_files_needs_no_workspace(site):
    (site.folder / "labels.csv").write_text("item,rater,label\n1,a,x\n1,b,x\n")
    assert site.run("agreement", "labels.csv").returncode == 1
    assert not (site.folder / "workspace").exists()


def test_the_web_process_imports_no_ml_or_unused_library(site):
    code = "import sys, evenhand.wsgi, evenhand.urls, evenhand.celery, retraining.sweep; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], env=site.environment, capture_output=True, text=True
    )
    assert "evenhand.urls" in loaded.stdout.split()
    assert not {"sklearn", "spacy", "scipy", "statsmodels", "pandas", "authlib", "boto3"} & set(
        loaded.stdout.split()
    )


def test_pages_can_read_audits_and_groups_without_loading_scipys_functions():
    code = "import sys, engine.groups, engine.parity.audit; sys.exit('scipy.special' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=CHECKOUT).returncode == 0


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_demo_serves_from_a_built_wheel(site):
    wheel = next(WheelBuilder(str(CHECKOUT)).build(directory=str(site.folder), versions=["standard"]))
    installed = site.folder / "installed"
    zipfile.ZipFile(wheel).extractall(installed)
    site.environment["PYTHONPATH"] = str(installed)
    assert str(installed) in site.run("findstatic", "--skip-checks", "evenhand.css").stdout
    assert "Building the demo" in requests.get(site.start("--demo")).text
    assert requests.get(f"{site.url}/static/evenhand.css").status_code == 200
    assert (installed / "engine/starter/personality/suite.tsv").exists()
    assert (installed / "engine/language/data/bank.csv").exists()


def test_the_image_is_built_from_every_package_on_the_projects_python():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    kept = re.findall("(?m)^!(.+)", (CHECKOUT / ".dockerignore").read_text())
    assert set(kept) >= {*wheel["packages"], *wheel["force-include"]}
    images = re.findall(r"FROM python:([\d.]+)", (CHECKOUT / "Dockerfile").read_text())
    assert set(images) == {(CHECKOUT / ".python-version").read_text().strip()}


def test_behind_tls_the_deployment_check_is_clean(site):
    site.environment |= {
        "EVENHAND_URL": "https://evenhand.test",
        "EVENHAND_SECRET_KEY": secrets.token_hex(32),
    }
    result = site.run("check", "--deploy", "--fail-level", "WARNING")
    assert (result.returncode, "(0 silenced)" in result.stdout) == (0, True), result.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [("SECRET_KEY", "secret"), ("URL", "evenhand.test"), ("OIDC_ISSUER", "http://provider.test")],
)
def test_an_unsafe_setting_is_refused_by_name(site, name, value):
    site.environment |= {"EVENHAND_OIDC_CLIENT_ID": "evenhand", f"EVENHAND_{name}": value}
    result = site.run("check")
    assert result.returncode and result.stderr.startswith(f"EVENHAND_{name} ")
