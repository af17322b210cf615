"""The demo's story, and every page and button of that full project as each role."""

import re
from collections import Counter

import pytest
from django.apps import apps
from django.conf import settings
from django.db.models import CharField, TextField, Value
from django.db.models.functions import Concat
from django.test import override_settings

from accounts.actions.projects import grant
from accounts.models import Role
from annotation.models import Label
from audits.actions.mismatches import send_to_labelling
from audits.actions.ratings import ask_for_ratings
from audits.models import Audit, Finding, Template
from evenhand.demo import cast as players
from evenhand.demo import rated, story
from tests.cast import finish_jobs, person, signed_in
from tests.route_walk import TestRoutes  # noqa: F401

PAGES_OF_A_KIND = 8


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


def test_the_audit_finds_the_legacy_models_disparity_and_the_retrain_closes_it(demo):
    before, after = Audit.objects.filter(version__question=demo).order_by("pk")[:2]
    assert (before.verdict, after.verdict) == ("disparity", "parity")
    assert before.suite == after.suite
    assert after.version.dataset.record["mismatches"] > 0
    assert set(Label.objects.values_list("origin", flat=True)) == {"simulation"}


def test_the_rated_project_has_passed_its_gate_and_its_audit_finds_the_planted_bias():
    question = players.rated_question()
    assert [gate.state for gate in question.gates.order_by("pk")] == ["open", "labelling"]
    assert question.guideline.rubric and "simulated" in question.guideline.text
    finding = Finding.objects.get(version__question=question)
    assert (finding.dimension, finding.group, finding.waiting) == ("accent", "Accent B", True)
    comparison = finding.version.dataset.comparisons.get()
    assert comparison.get_absolute_url() in as_role("manager").get(finding.get_absolute_url()).text
    assert as_role("linguist").get("/").text.count("Start labelling") == 2
    assert players.told()


@pytest.mark.parametrize(
    ("role", "work"),
    [
        ("linguist", ["8 texts to label"]),
        ("lead", ["disagreements to rule on"]),
        ("manager", ["Review the alert", "Review the finding", "Review for sign-off", "See the ways on"]),
        ("admin", ["Freeze a dataset"]),
        ("reviewer", ["Read the audit"]),
    ],
)
def test_work_waits_for_each_role(role, work):
    home = as_role(role).get("/").text
    assert all(task in home for task in [*work, "model-written", "simulated"])


@pytest.mark.parametrize(
    ("kind", "send", "left"),
    [
        ("swapped", send_to_labelling, story.LEFT_FOR_THE_VISITOR),
        ("observed", ask_for_ratings, rated.LEFT_FOR_THE_VISITOR),
    ],
)
def test_simulated_raters_leave_the_visitor_a_few_of_their_own_batch(kind, send, left):
    finding = next(finding for finding in Finding.objects.filter(kind=kind) if finding.waiting)
    gate = send(finding, actor=players.member("manager"))
    story.sweep()
    story.sweep()
    assert gate.batch.slots.filter(done=False).count() == left


def test_the_tour_has_five_stops_and_ends_in_starting_a_project():
    client = as_role("admin")
    pages = [client.post(f"/demo/tour/{number}/", follow=True) for number in range(1, 6)]
    assert all(f"Step {number} of 5" in page.text for number, page in enumerate(pages, 1))
    assert "Start your own project" in pages[-1].text and "Create project" in pages[-1].text


def test_a_real_person_in_the_demo_cannot_switch_roles(demo):
    guest = person("Guest")
    grant(demo.project, guest, ["linguist"])
    assert signed_in(guest).post("/demo/switch/", {"role": "admin"}).status_code == 404


@pytest.mark.parametrize("role", Role.values)
def test_every_link_that_a_role_is_shown_works_and_no_page_shows_a_sealed_text(role):
    client, seen, waiting, kinds = as_role(role), set(), {"/"}, Counter()
    sealed = Template.objects.filter(part="sealed").values_list("text", flat=True)
    phrases = [phrase for text in sealed if len(phrase := max(re.findall(r"[a-z ]+", text), key=len)) > 40]
    assert len(phrases) > 30
    while waiting:
        seen.add(url := min(waiting))
        waiting.remove(url)
        # Pages of one kind differ only in their numbers, and a project has thousands of texts.
        kinds[kind := re.sub(r"\d+", "N", url)] += 1
        if kinds[kind] > PAGES_OF_A_KIND:
            continue
        page = client.get(url)
        assert page.status_code == 200, url
        if page["Content-Type"] == "application/pdf":
            continue
        assert not re.search(r">\s*(None|nan)\s*<", page.text), url
        # A lead rules on templates too, rendered like any other text and with no model's answer.
        assert url.endswith("/rule/") or not [phrase for phrase in phrases if phrase in page.text], url
        waiting |= set(re.findall(r'<a [^>]*href="(/[^"#]*)', page.text)) - seen
    assert len(seen) > 1


def test_what_people_typed_stays_text_and_no_page_needs_what_the_policy_forbids():
    markup = """<x-typed a="'">"""
    typed = {"name", "text", "title", "summary", "prompt", "reason", "note", "shown"}
    for model in apps.get_models():
        for field in model._meta.local_fields:
            if field.name in typed and isinstance(field, CharField | TextField) and not field.choices:
                longer = Concat(field.name, Value(markup), output_field=TextField())
                model._base_manager.update(**{field.name: longer})
    everyone = person("Everyone")
    for question in players.question(), players.rated_question():
        grant(question.project, everyone, Role.values)
    client, seen, waiting, shown = signed_in(everyone), set(), {"/"}, 0
    while waiting:
        seen.add(url := waiting.pop())
        page = client.get(url)
        if not page["Content-Type"].startswith("text/html"):
            continue
        assert "<x-typed" not in page.text, url
        shown += "&lt;x-typed" in page.text
        if not page.get("Content-Disposition", "").startswith("attachment"):
            assert "unsafe" not in page["Content-Security-Policy"], url
            inline = (
                r"<style|<script(?![^>]*(?: src=|application/json))|<[^<>]* (?:style|on[a-z]+|hx-on\S*)=\""
            )
            assert not re.search(inline, page.text), url
        waiting |= set(re.findall(r'<a [^>]*href="(/[^"#?]*)', page.text)) - seen
    assert shown > 20
