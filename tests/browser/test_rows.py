"""A table with no text, from its file to its labels by group."""

from playwright.sync_api import expect

from tests.browser.test_desk import cast, sign_in  # noqa: F401
from tests.cast import csv_file
from tests.tables import ask_level


def test_the_preview_follows_each_choice_and_the_groups_page_shows_the_result(cast, live_server, new_page):  # noqa: F811
    page, question = new_page(), f"{live_server.url}/questions/{ask_level(cast).pk}"
    rows = [(n % 3, ["town", "farm"][n % 20 // 10], n % 20 + n % 2, n % 20) for n in range(40)]
    file = csv_file(rows, ("hours", "home", "mock", "mark"))
    page.goto(f"{question}/upload/")
    sign_in(page, cast.admin)
    page.get_by_label("File", exact=True).set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": file}
    )
    page.get_by_role("button", name="Upload", exact=True).click()
    page.get_by_label("Column home").select_option("group")
    page.get_by_label("Column mark").select_option("label")
    page.get_by_label("Medium starts at").fill("10")
    page.get_by_label("High starts at").fill("15")
    expect(page.locator("#banded")).to_have_text("Low 20 · Medium 10 · High 10")
    page.get_by_label("Source of home").select_option("self_reported")
    page.get_by_role("button", name="Leave out mock").click()
    expect(page.locator("#summary")).to_contain_text("40 rows of 1 feature,")
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.get_by_text("Added 40 rows and 40 labels.")).to_be_visible()
    page.goto(f"{question}/groups/")
    expect(page.locator("h1")).to_have_text("Labels differ by home.")
    expect(page.locator("section h2")).to_have_text("Home Self-reported")
