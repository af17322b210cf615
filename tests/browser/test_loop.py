"""The whole loop through the pages, on a real `serve`, by four people whose answers are simulated."""

import re

from playwright.sync_api import expect

from tests.cast import PASSWORD, agreed, csv_file, feedback, with_a_careless_rater

# A masked model has no disparity to find, so the loop needs one that was trained without masking.
REGISTER_A_LEGACY_MODEL = """
from evenhand.demo import legacy, texts
from retraining.actions.releases import register_baseline
model = legacy.train(texts.sentences("training")[750:])
register_baseline(Question.objects.get(), model, "", actor=User.objects.first())
"""
# What identifies the text on the desk or the page for rulings, once it differs from the last; or "none".
NEXT_TEXT = """last => {
    const find = (selector) => document.querySelector(selector);
    if (find("#desk .button.primary")?.checkVisibility()) return "none";
    const shown = find("[data-turn]")?.dataset.turn ?? find("[name=item]")?.value;
    return shown !== last && shown;
}"""
SENTENCES = feedback("training", 0, 700) + feedback("gold") + feedback("suite")
UNLABELLED = feedback("training", 700, 750)


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def heading(page, text):
    expect(page.locator("h1")).to_contain_text(text)


def sign_up(page, link, name):
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Email").fill(f"{name}@example.test")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Create account")
    return page


def invite(admin, page, name, role):
    admin.get_by_role("form", name="Invite someone").get_by_label(re.compile(f"^\\s*{role}:")).check()
    press(admin, "Make a link")
    return sign_up(page, admin.get_by_label("Invitation link").input_value(), name)


def upload(page, name, content):
    page.get_by_label("File", exact=True).set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content}
    )
    page.get_by_role("button", name="Upload", exact=True).click()


def from_home(page, action):
    page.get_by_role("link", name="Evenhand").click()
    press(page, action)


def answer(text):
    """The answer of the known sentence with the most words in common, since mismatches have other names."""
    words = set(text.split())
    return max(
        SENTENCES + UNLABELLED, key=lambda s: len(words & set(s[0].split())) / len(words | set(s[0].split()))
    )[1]


def work_through(page, slips=0):
    """Answer every text with one key each, getting the first `slips` wrong."""
    count, shown = 0, None
    while (shown := page.wait_for_function(NEXT_TEXT, arg=shown).json_value()) != "none":
        yes = (answer(page.locator(".sentence").inner_text()) == "Yes") != (count < slips)
        page.keyboard.press("1" if yes else "2")
        count += 1
    return count


def retrain(admin):
    from_home(admin, "Freeze a dataset")
    heading(admin, "ready to train on")
    press(admin, "Train a model")
    # Training, scoring and the audit run one after another, each in a fresh process.
    expect(admin.locator("h1")).to_contain_text(
        "meets every standard, and waits for sign-off", timeout=240_000
    )


def test_the_whole_loop(site, new_page):
    admin = sign_up(new_page(), site.start(), "admin")
    press(admin, "Start a project")
    admin.get_by_label("Project name").fill("Reviews")
    press(admin, "Create project")
    admin.get_by_label("Short name").fill("Personality")
    admin.get_by_label("Question for linguists").fill("Does this comment on personality?")
    press(admin, "Create question")
    press(admin, "People")
    manager = invite(admin, new_page(), "manager", "Manager")
    lead = invite(admin, new_page(), "lead", "Lead linguist")
    linguist = invite(admin, new_page(), "linguist", "Linguist")

    # Imported labels: a bad file, a shut gate, and a rater set aside.
    from_home(admin, "Upload texts")
    upload(admin, "bad.csv", csv_file([(1, "Shy", "a", "Perhaps")]))
    expect(admin.get_by_role("alert")).to_contain_text("Row 2: “Perhaps” is not an answer")
    upload(admin, "agency.csv", csv_file(with_a_careless_rater(agreed(SENTENCES))))
    heading(admin, "do not agree enough")
    from_home(manager, "See the ways on")
    manager.get_by_label("Reason").fill("Rater c had the wrong guideline.")
    press(manager, "Set aside")
    heading(manager, "The raters agree")

    # Blind labels, and a ruling.
    from_home(admin, "Personality")
    press(admin, "Upload more texts")
    upload(admin, "new.csv", csv_file([[text] for text, _ in UNLABELLED], ["text"]))
    heading(admin, "0 of 100 labels")
    from_home(linguist, "Start labelling")
    assert work_through(linguist, slips=2) == 50
    from_home(lead, "Start labelling")
    assert work_through(lead) == 50
    heading(admin, "The raters agree")
    from_home(lead, "Start ruling")
    assert work_through(lead) == 2

    # A first model, and a finding on the legacy one.
    assert site.run("shell", "-c", REGISTER_A_LEGACY_MODEL).returncode == 0
    retrain(admin)
    expect(admin.get_by_role("link", name="Disparity")).to_be_visible()
    from_home(manager, "Review the finding")
    expect(manager.locator(".variants").first).to_contain_text("Model says Yes")
    expect(manager.locator(".variants").first).to_contain_text("Model says No")
    press(manager, "Send mismatches to labelling")
    for rater in (linguist, lead):
        from_home(rater, "Start labelling")
        assert work_through(rater) >= 60

    # The retrain consumes them, is signed off, goes live and is rolled back.
    retrain(admin)
    for trace in (
        "of them mismatches from audits",
        "manager set c aside",
        "lead, linguist",
        "Model 1 (live)",
    ):
        expect(admin.locator("main")).to_contain_text(trace)
    expect(admin.get_by_role("button", name="Promote")).to_have_count(0)
    from_home(manager, "Review for sign-off")
    heading(manager, "Recommendation: approve it")
    press(manager, "Approve")
    heading(manager, "is approved")
    from_home(admin, "Review and promote")
    press(admin, "Promote")
    heading(admin, "Model 3 is live")
    admin.get_by_label("A sentence").fill("Lakisha is a shy and timid person.")
    press(admin, "Ask the model")
    expect(admin.locator("#tried")).to_contain_text("It answers Yes")
    admin.set_viewport_size({"width": 390, "height": 800})
    assert admin.evaluate("document.documentElement.scrollWidth") == 390
    press(admin, "Roll back to model 1")
    expect(admin.get_by_role("status")).to_contain_text("Model 1 is live")
    assert "Traceback" not in site.log.read_text()
