"""The demo's story, and every page and button of that full project as each role."""

import re

import pytest
from django.conf import settings
from django.test import Client, override_settings
from django.urls import get_resolver, reverse

from accounts.actions.projects import create_project, grant
from accounts.models import Role
from annotation.models import Label
from audits.actions.mismatches import send_to_labelling
from audits.models import Audit, Finding, Template
from evenhand.demo import cast as players
from evenhand.demo import story
from tests.cast import finish_jobs, person, signed_in
from tests.routes import OUTSIDE_PROJECTS, ROWS, RULES


@pytest.fixture(scope="module")
def demo(module_db):
    with override_settings(DEMO=True, SWEEPS=[*settings.SWEEPS, "evenhand.demo.story.sweep"]):
        players.assemble()
        finish_jobs()
        yield players.question()


@pytest.fixture(autouse=True)
def _in_the_demo(demo, db):
    pass


def as_role(role):
    return signed_in(players.member(role))


def routes(patterns=None):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        yield from routes(pattern.url_patterns) if hasattr(pattern, "url_patterns") else [pattern]


def test_the_audit_finds_the_legacy_models_disparity_and_the_retrain_closes_it():
    before, after = Audit.objects.order_by("pk")
    assert (before.verdict, after.verdict) == ("disparity", "parity")
    assert before.suite == after.suite
    assert after.version.dataset.record["mismatches"] > 0
    assert set(Label.objects.values_list("origin", flat=True)) == {"simulation"}


@pytest.mark.parametrize(
    ("role", "work"),
    [
        ("linguist", ["8 texts to label"]),
        ("lead", ["disagreements to rule on"]),
        ("manager", ["Review the finding", "Review for sign-off", "See the ways on"]),
        ("admin", ["Freeze a dataset"]),
        ("reviewer", ["Read the audit"]),
    ],
)
def test_work_waits_for_each_role(role, work):
    home = as_role(role).get("/").text
    assert all(task in home for task in [*work, "model-written", "simulated"])


def test_simulated_raters_leave_the_visitor_a_few_of_their_own_batch():
    finding = next(finding for finding in Finding.objects.all() if finding.waiting)
    gate = send_to_labelling(finding, actor=players.member("manager"))
    story.sweep()
    story.sweep()
    assert gate.batch.slots.filter(done=False).count() == story.LEFT_FOR_THE_VISITOR


def test_the_tour_has_five_stops_and_ends_in_starting_a_project():
    client = as_role("admin")
    pages = [client.post(f"/demo/tour/{number}/", follow=True) for number in range(1, 6)]
    assert all(f"Step {number} of 5" in page.text for number, page in enumerate(pages, 1))
    assert "Start your own project" in pages[-1].text and "Create project" in pages[-1].text


def test_a_real_person_in_the_demo_cannot_switch_roles(demo):
    guest = person("Guest")
    grant(demo.project, guest, ["linguist"])
    assert signed_in(guest).post("/demo/switch/", {"role": "admin"}).status_code == 404


def test_every_route_has_a_rule():
    assert {route.name for route in routes()} == RULES.keys() | OUTSIDE_PROJECTS


@pytest.mark.parametrize(
    "route", [route for route in routes() if route.name in RULES], ids=lambda route: route.name
)
def test_a_route_serves_its_roles_alone(demo, route):
    ids = dict.fromkeys(route.pattern.converters, players.member("a").pk)
    row = ROWS[str(route.pattern).partition("/")[0]](demo)
    url = reverse(route.name, kwargs={**ids, "pk": row.pk})
    outsider = person("Outsider", is_owner=True)
    create_project("Elsewhere", actor=outsider)

    def status(client):
        response = client.get(url)
        return (client.post(url) if response.status_code == 405 else response).status_code

    assert Client().post(url).url.startswith("/login/")
    assert status(signed_in(outsider)) == 404
    statuses = {role: status(as_role(role)) for role in Role.values}
    assert {role for role, code in statuses.items() if code != 403} == RULES[route.name]
    assert set(statuses.values()) <= {200, 302, 403}


@pytest.mark.parametrize("role", Role.values)
def test_every_link_that_a_role_is_shown_works_and_no_page_shows_a_sealed_text(role):
    client, seen, waiting = as_role(role), set(), {"/"}
    sealed = Template.objects.filter(part="sealed").values_list("text", flat=True)
    phrases = [phrase for text in sealed if len(phrase := max(re.findall(r"[a-z ]+", text), key=len)) > 40]
    assert len(phrases) > 30
    while waiting:
        seen.add(url := waiting.pop())
        page = client.get(url)
        assert page.status_code == 200, url
        assert not re.search(r">\s*(None|nan)\s*<", page.text), url
        # A lead rules on templates too, rendered like any other text and with no model's answer.
        assert url.endswith("/rule/") or not [phrase for phrase in phrases if phrase in page.text], url
        waiting |= set(re.findall(r'<a [^>]*href="(/[^"#]*)', page.text)) - seen
    assert len(seen) > 1
