"""Heavy requests on a real `serve`, which answers each in a process of its own."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import redis
import requests
from django.urls import ResolverMatch

from accounts.actions.projects import create_project
from evenhand import apart
from tests.cast import csv_file
from tests.faults.services import Redis, family_of
from tests.faults.team import Browser
from tests.route_walk import methods, routes
from tests.server import children, wait_for

SET_UP = """
from api.actions import create_token
from evenhand import workspace
from tests.cast import Cast
with workspace.opened():
    cast = Cast()
    token, secret = create_token(cast.project, name="Imports", purpose="work", actor=cast.admin)
    type(token).objects.update(per_minute=1000)
    print(cast.admin.email, cast.question.pk, secret)
"""
SEND = """
import multiprocessing
from evenhand import apart
apart._start_helper()
for job in range({count}):
    apart.send("jobs.run", job, queue="short")
print(len(copies := multiprocessing.active_children()))
for copy in copies:
    copy.join()
"""
FORM = {"purpose": "training", "raters": 2, "origin": "import"}


def texts(count):
    return {"file": ("texts.csv", csv_file([[f"Text {n} of {count}"] for n in range(count)], ["text"]))}


def helpers(site):
    """The copies that are answering a request."""
    lines = {pid: found for pid in family_of(site.process.pid) for found in [children(pid)]}
    servers = [pid for found in lines.values() for command, pid in found.items() if "forkserver" in command]
    return [pid for server in servers for pid in lines.get(server, {}).values()]


def test_each_heavy_route_is_told_from_the_rest(cast, rf, monkeypatch):
    def heavy(question=cast.question):
        found = set()
        for route in routes():
            for method in methods(route) or ("get", "post"):
                request = getattr(rf, method)("/?format=pdf")
                request.resolver_match = ResolverMatch(route.callback, (), {"pk": question.pk}, route.name)
                found |= {route.name} if apart._is_heavy(request) else set()
        return found

    cast.upload_texts(["One", "Two"])
    assert heavy() == apart.HEAVY | apart.REPORTS
    monkeypatch.setattr(apart, "MANY_ITEMS", 1)
    assert heavy() == apart.HEAVY | apart.REPORTS | apart.GROWING
    cast.project = create_project("Small", actor=cast.admin)
    assert heavy() - heavy(cast.ask("Other")) == apart.EXPORTS


@pytest.mark.faults
def test_copies_tell_the_broker_of_jobs_and_a_silent_one_holds_up_only_a_few(site, tmp_path):
    with closing(Redis(tmp_path)) as broker:
        site.environment["CELERY_BROKER_URL"] = broker.url
        site.shell(SEND.format(count=3))
        assert redis.Redis.from_url(broker.url).llen("short") == 3
        broker.process.send_signal(signal.SIGSTOP)
        assert int(site.shell(SEND.format(count=60))) <= apart.MOST_COPIES
        refused = site.run("serve", "--port", "0")
        assert refused.returncode == 2 and "Cannot reach the broker" in refused.stderr


@pytest.mark.faults
def test_a_helper_answers_as_the_site_would_and_its_death_costs_only_its_own_request(site):
    email, question, secret = site.shell(SET_UP).split()
    site.start()
    admin, upload = Browser(site, email), f"/questions/{question}/upload/"

    assert admin.post(site.url + upload, data=FORM, files=texts(3)).status_code == 403
    done = admin.send_to(upload, data=FORM, files=texts(60_000))
    assert "Added 60,000 texts" in admin.get(site.url + done.headers["Location"]).text

    # More than its places, so each must have been given back.
    api, token = f"{site.url}/api/v1/questions/{question}", {"Authorization": f"Bearer {secret}"}
    for _ in range(apart.AT_ONCE + 1):
        assert requests.post(f"{api}/imports/preview/", files=texts(3), headers=token).json()["items"] == 3
    assert int(site.shell("print(Token.objects.get().spent)")) <= apart.AT_ONCE + 1
    exported = requests.post(f"{api}/export/", json={"format": "jsonl"}, headers=token)
    assert exported.text.count("\n") == 60_000 and "attachment" in exported.headers["Content-Disposition"]
    erase = admin.send_to("/projects/1/erase/", data={"words": "Text 59999"})
    assert "Text 59999 of 60000" in erase.text
    report = requests.get(f"{site.url}/api/v1/project/report/?format=pdf", headers=token)
    assert report.content.startswith(b"%PDF")
    wait_for(lambda: not helpers(site))

    with ThreadPoolExecutor() as pool:
        sent = pool.submit(admin.send_to, upload, data=FORM, files=texts(200_000))
        [helper] = wait_for(lambda: helpers(site))
        os.kill(helper, signal.SIGKILL)
        assert sent.result().status_code == 500
    assert admin.send_to(upload, data=FORM, files=texts(5)).status_code == 302
    assert site.shell("print(Item.objects.count())") == "60005"


@pytest.mark.faults
def test_the_web_process_answers_if_the_helper_cannot_start(site):
    email, question, _ = site.shell(SET_UP).split()
    # Too long a path for the helper's socket.
    (deep := site.folder / ("folder" * 20)).mkdir()
    site.environment["TMPDIR"] = str(deep)
    site.start()
    done = Browser(site, email).send_to(f"/questions/{question}/upload/", data=FORM, files=texts(3))
    assert done.status_code == 302 and site.shell("print(Item.objects.count())") == "3"
