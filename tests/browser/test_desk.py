"""The desk in a browser, by keyboard."""

import re

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.actions.calibration import set_reference
from annotation.models import Gate, Label, Note, Ruling
from catalog.actions import revise_guideline
from tests.cast import PASSWORD, Cast, two_raters
from tests.desk import batch_of, nameless
from tests.server import wait_for


@pytest.fixture
def cast(live_server, monkeypatch):
    # Playwright keeps an event loop running in this thread, which Django takes for asynchronous code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
    return Cast()


@pytest.fixture
def visit(cast, live_server, new_page):
    def visit(user, path):
        page = new_page()
        page.goto(f"{live_server.url}/projects/{cast.project.pk}/{path}/")
        sign_in(page, user)
        expect(page.locator(".sentence")).to_be_visible()
        return page

    return visit


def sign_in(page, user):
    page.get_by_label("Email").fill(user.email)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")


def keys(page, *pressed):
    for key in pressed:
        page.keyboard.press(key)


def status(page, text):
    expect(page.locator("#status")).to_contain_text(text)


def labels(*fields):
    return list(Label.objects.order_by("pk").values_list(*fields))


def test_a_rater_is_told_once_that_the_guideline_has_changed(cast, visit):
    batch_of(cast, 5)
    page = visit(cast.ann, "label")
    expect(page.locator("#revised")).to_be_hidden()
    revise_guideline(cast.question, "Praise counts too.", actor=cast.lead)
    page.reload()
    expect(page.locator("#revised")).to_contain_text("version 2")
    keys(page, "1")
    expect(page.locator("#revised")).to_be_hidden()
    status(page, "Saved")


def test_a_sitting_loses_no_answer_offline_or_signed_out(cast, visit):
    cast.upload_texts([f"🙂 too shy {n}" for n in range(30)])
    nameless()
    page = visit(cast.ann, "label")
    scripts = "performance.getEntriesByType('resource').filter(r => r.name.endsWith('.js'))"
    assert 50_000 < page.evaluate(f"{scripts}.reduce((sum, r) => sum + r.decodedBodySize, 0)") < 100_000

    keys(page, "?")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
    keys(page, "1", "Escape", "m", "ArrowRight", "ArrowRight", " ", "1")
    status(page, "Saved: Yes. 1 done, 29 left")
    assert labels("answer", "spans") == [(1, [[6, 9]])]

    page.reload()
    status(page, "29 left")
    keys(page, "ArrowLeft")
    expect(page.locator(".marked")).to_have_text("shy")
    keys(page, "2")
    status(page, "Saved: No")
    keys(page, "f")
    page.keyboard.type("1 is sarcasm?\n")
    keys(page, "s")
    status(page, "Saved: skipped. 1 done, 28 left")
    assert (labels("answer"), Note.objects.get().comment) == ([(1,), (0,)], "1 is sarcasm?")

    page.context.set_offline(True)
    keys(page, "1", "1")
    expect(page.get_by_role("alert")).to_contain_text("2 answers not saved yet")
    Session.objects.all().delete()
    page.context.set_offline(False)
    page.get_by_role("link", name="Sign in again").click()
    assert Label.objects.count() == 2
    sign_in(page, cast.ann)
    status(page, "26 left")
    (kept,) = page.evaluate("Object.keys(localStorage)")
    assert Label.objects.count() == 4 and "guideline" in kept

    other = page.context.new_page()
    other.goto(page.url)
    status(other, "26 left")
    page.context.set_offline(True)
    keys(other, "2")
    status(other, "1 answer to save")
    other.close()
    page.context.set_offline(False)
    wait_for(lambda: Label.objects.count() == 5)

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_calibration_then_two_questions_in_one_reading_and_a_ruling(cast, visit):
    pilot, gate = cast.upload(two_raters([[30, 1], [0, 30]])), batch_of(cast, 3)
    Gate.objects.create(batch=gate.batch, question=cast.ask("Tone", "ordered", ["low", "mid", "high"], [2]))
    set_reference(gate.batch, pilot.batch, round_size=1, actor=cast.lead)
    page = visit(cast.lead, "label")
    agreed_on_no = int(re.search(r"\d+", page.locator(".sentence").inner_text())[0]) < 30
    keys(page, "2" if agreed_on_no else "1", "1")
    expect(page.locator("#feedback")).to_contain_text("You have passed")
    keys(page, "Enter")
    expect(page.locator(".sentence")).to_contain_text("Text")
    keys(page, "1", "3")
    status(page, "2 done, 2 left")
    keys(page, "ArrowLeft", "ArrowDown", "2")
    wait_for(lambda: gate.batch.gates.last().labels.count() == 2)
    assert labels("gate__question__name", "answer")[-2:] == [("Personality", 1), ("Tone", 1)]

    page.goto(page.url.replace("label", "rule"))
    keys(page, "e")
    page.keyboard.type("2 words decide it\n")
    keys(page, "1")
    expect(page.locator("h1")).to_have_text("No disagreements left")
    assert Ruling.objects.get().answer == 1
    assert cast.question.guideline.text.endswith("→ Yes. 2 words decide it")
