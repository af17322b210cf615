"""Rating recordings beside a rubric, by keyboard."""

from playwright.sync_api import expect

from annotation.models import Label, Ruling
from catalog.models import Question
from tests import rated
from tests.browser.test_desk import cast, keys, sign_in, status  # noqa: F401
from tests.desk import small_gate

PLAYER = "document.querySelector('#item audio')"


def until(page, test):
    expect(page.locator("#item audio")).to_have_js_property(*test)


def test_from_the_starter_rubric_to_a_ruling_on_a_recording(cast, live_server, new_page):  # noqa: F811
    small_gate(cast, 10)
    page, project = new_page(), f"{live_server.url}/projects/{cast.project.pk}"
    page.goto(f"{project}/questions/new/")
    sign_in(page, cast.member("Rae", "admin", "lead"))
    page.get_by_role("link", name="Start from speaker confidence").click()
    page.get_by_role("button", name="Create question").click()
    expect(page.locator("h1")).to_have_text("Speaker confidence")
    items = [rated.recording(cast, number) for number in range(12)]
    gate = rated.queued(cast, Question.objects.get(consensus="median"), items, raters=2)

    with page.expect_response(lambda _: len(asked) == 2, timeout=20_000):
        asked = set()
        page.on("request", lambda request: "/media/" in request.url and asked.add(request.url))
        page.goto(f"{project}/label/")
    until(page, ("duration", 30))
    player, rubric = (page.locator(each).bounding_box() for each in ("#item audio", ".rubric"))
    assert rubric["x"] > player["x"] + player["width"]
    keys(page, "l", "l", "j", ".", ".", ",")
    assert page.evaluate(f"[{PLAYER}.currentTime, {PLAYER}.playbackRate, {PLAYER}.paused]") == [5, 1.25, True]
    # The browser's own play button.
    page.mouse.click(player["x"] + 25, player["y"] + player["height"] / 2)
    until(page, ("paused", False))
    expect(page.locator("#item audio")).not_to_be_focused()
    assert not Label.objects.exists()
    keys(page, "2")
    status(page, "Saved: Medium")
    until(page, ("paused", False))
    until(page, ("playbackRate", 1.25))
    keys(page, " ", "?")
    until(page, ("paused", True))
    expect(page.get_by_text("Play or pause")).to_be_visible()
    expect(page.get_by_text("Mark the words")).to_be_hidden()
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    page.goto("about:blank")
    gate.batch.slots.filter(done=False).update(rater=None, held_until=None)
    cast.label_all(cast.ann, lambda item: item.pk % 2 * 2)
    odd = gate.batch.slots.filter(done=False)[0].item_id
    cast.label_all(cast.ben, lambda item: 1 if item.pk == odd else item.pk % 2 * 2)
    page.goto(f"{project}/rule/")
    expect(page.locator("#desk")).to_contain_text("this recording is left out until you rule")
    page.evaluate("document.querySelector('[hidden] audio').dataset.early = 'yes'")
    keys(page, "k")
    until(page, ("paused", False))
    keys(page, "3")
    expect(page.locator("#item audio")).to_have_attribute("data-early", "yes")
    until(page, ("paused", False))
    assert Ruling.objects.get().answer == 2
