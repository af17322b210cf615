"""Uploading what Chromium itself recorded, and moving about in it by the timeline."""

import base64

from playwright.sync_api import expect

from catalog.models import Recording
from recordings.actions import adding, measuring
from tests.browser.test_desk import cast, keys, sign_in  # noqa: F401
from tests.recorded import spoken

# Such a file states no length, and has no index to seek by.
RECORD = """async () => {
    const canvas = document.createElement("canvas"), pen = canvas.getContext("2d"), parts = [];
    const recorder = new MediaRecorder(canvas.captureStream());
    let frames = 0;
    const drawing = setInterval(() => pen.fillRect(frames++, 0, 5, 5), 50);
    recorder.start(100);
    await new Promise((done) => {
        recorder.ondataavailable = ({ data }) => parts.push(data) > 12 && done();
    });
    recorder.stop();
    clearInterval(drawing);
    await new Promise((done) => (recorder.onstop = done));
    return btoa(String.fromCharCode(...new Uint8Array(await new Blob(parts).arrayBuffer())));
}"""


def test_from_an_upload_to_a_corrected_transcript(cast, live_server, new_page, monkeypatch):  # noqa: F811
    monkeypatch.setattr(adding, "installed", lambda: False)
    page = new_page()
    page.goto(f"{live_server.url}/questions/{cast.question.pk}/recordings/")
    sign_in(page, cast.admin)
    expect(page.locator("h1")).to_have_text("Upload recordings")
    files = {"answer.webm": base64.b64decode(page.evaluate(RECORD)), "<b>notes.mp3": b"Notes"}
    page.get_by_label("Recordings", exact=True).set_input_files(
        [{"name": name, "mimeType": "video/webm", "buffer": content} for name, content in files.items()]
    )
    page.get_by_label("Consent basis").fill("A drawing, and no person")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("alert")).to_contain_text("<b>notes.mp3 was not added. The content is not WebM")

    recording = Recording.objects.get(has_picture=True)
    measuring.store(recording, spoken("so um yes"))
    page.goto(live_server.url + recording.get_absolute_url())
    player = page.locator("video")
    page.locator("#transcript").get_by_text("um").click()
    expect(player).to_have_js_property("seeking", False)
    expect(player).to_have_js_property("currentTime", 0.5)
    page.get_by_role("slider").focus()
    keys(page, "Home", "n")
    expect(player).to_have_js_property("currentTime", 0.25)
    expect(page.locator(".now")).to_have_text("0.2 s")

    page.get_by_text("Check or correct the transcript").click()
    page.get_by_role("textbox", name="Transcript").fill("so um uh yes")
    page.get_by_role("button", name="Save and count again").click()
    expect(page.get_by_role("row", name="Filler ratio")).to_contain_text("50.0%")
    expect(page.get_by_role("row", name="Gaze up or down")).to_contain_text("not measurable")
