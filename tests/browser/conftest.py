import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture
def new_page():
    """Opens a page for another person, with cookies of their own."""
    found = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not found:
        pytest.skip(
            "Chromium is missing, so the browser test did not run. Install it, or set CHROMIUM to its path."
        )
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found)

        def new_page():
            page = browser.new_context().new_page()
            page.set_default_timeout(60_000)
            page.on("pageerror", errors.append)
            return page

        yield new_page
        browser.close()
    assert not errors
