"""A table of simulated ratings, from its file to a live model and back."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from engine.mitigation.simulation import ORDER
from tests.browser.test_desk import cast, sign_in  # noqa: F401
from tests.browser.test_loop import from_home, heading, press, upload
from tests.cast import csv_file, finish_jobs
from tests.planted import FEATURES, table

pytestmark = pytest.mark.faults


def wait(page, then):
    """The page follows a job by itself, and this thread stands in for the worker."""
    page.wait_for_url("**/jobs/**")
    finish_jobs()
    heading(page, then)


def test_a_table_goes_round_the_loop(cast, live_server, new_page):  # noqa: F811
    question = cast.ask("Confidence", "ordered", list(ORDER), flagged=[2])
    admin, manager = new_page(), new_page()
    for page, user in (admin, cast.admin), (manager, cast.manager):
        page.goto(f"{live_server.url}/questions/{question.pk}/")
        sign_in(page, user)
        heading(page, "Confidence")
    rows = [
        [*row.values(), group, int(group == "minority"), label, label]
        for row, label, group in zip(*table(300, biased=False), strict=True)
    ]
    press(admin, "Upload texts or a table")
    upload(admin, "rows.csv", csv_file(rows, [*FEATURES, "accent", "code", "rater_a", "rater_b"]))
    admin.get_by_label("Column accent").select_option("group")
    expect(admin.locator("#reading")).to_contain_text('"code" is left out: it only repeats "accent"')
    admin.get_by_role("button", name="Upload", exact=True).click()
    heading(admin, "The raters agree")
    press(admin, "Freeze a dataset")
    wait(admin, "210 rows, ready to train on")
    press(admin, "Compare methods")
    wait(admin, "recommended")
    expect(admin.get_by_role("row", name="minority F1")).to_be_visible()
    admin.get_by_role("row", name="Ordinal logit").first.get_by_role("button").click()
    wait(admin, "can go live only by exception")
    expect(admin.get_by_role("button", name="Promote")).to_have_count(0)
    press(admin, "See the audit")
    heading(admin, "too few rows to tell whether the model is even-handed by accent")

    from_home(manager, "Review for sign-off")
    manager.get_by_label("Reason").fill("A pilot.")
    manager.get_by_label("Review it again on").fill(str(timezone.localdate() + timedelta(days=30)))
    press(manager, "Approve by exception")
    heading(manager, "is approved")
    from_home(admin, "Review and promote")
    admin.get_by_role("button", name="Promote").click()
    heading(admin, "is live by exception")
    admin.get_by_label("x1").fill("3")
    press(admin, "Ask the model")
    expect(admin.get_by_text('"x1" being 3 pushed the rating strongly towards "high"')).to_be_visible()
    press(admin, "Roll back to no live model")
    expect(admin.get_by_text("No live model", exact=True).first).to_be_visible()
