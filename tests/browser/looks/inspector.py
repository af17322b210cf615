"""Shows a page to axe in light and dark, and measures it at a phone's width.

With SCREENSHOTS set to a folder, it also saves a picture of each state, at both widths and in both schemes.
"""

import os
import re
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlsplit

from axe_playwright_python.base import AXE_SCRIPT
from django.conf import settings
from django.db import transaction
from django.test import Client
from playwright.sync_api import expect

from tests.cast import signed_in

DESKTOP, PHONE = 1200, 390
# Every rule runs once. The other views repeat those whose answer depends on colour or on layout.
COLOUR = ["color-contrast", "link-in-text-block"]
LAYOUT = ["scrollable-region-focusable", "target-size", "empty-table-header", "link-name", "button-name"]
VIEWS = [(DESKTOP, "light", None), (DESKTOP, "dark", COLOUR), (PHONE, "dark", []), (PHONE, "light", LAYOUT)]
# target-size is WCAG 2.2's rule, and is off unless it is asked for.
VIOLATIONS = """async ([only, scheme]) => {
    const frame = () => new Promise(requestAnimationFrame);
    // A script that follows the scheme hears of it a frame after it changes.
    do await frame(); while (!matchMedia(`(prefers-color-scheme: ${scheme})`).matches);
    await frame();
    const rules = only ? {runOnly: only} : {rules: {"target-size": {enabled: true}}};
    const {violations} = await axe.run({...rules, resultTypes: ["violations"], preload: false});
    return violations.map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 160)} (${nodes.length} in all)`);
}"""
BUSY = ".htmx-request, .htmx-settling, #waiting:not([hidden]), #docs:not(:has(.opblock))"


def is_page(response):
    html = response.get("Content-Type", "").startswith("text/html")
    return html and not response.streaming and b"<title>" in response.content


class Inspector:
    def __init__(self, page, site, name):
        self.page, self.site, self.name = page, site, name
        page.add_init_script(AXE_SCRIPT)
        self.faults, self.states, self.routes, self.markup = [], 0, set(), defaultdict(set)

    def become(self, user):
        self.client = signed_in(user) if user else Client()
        self.page.context.clear_cookies()
        if cookie := self.client.cookies.get(settings.SESSION_COOKIE_NAME):
            self.page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": self.site}])

    def open(self, url):
        self.page.goto(self.site + url)

    def visit(self, url, errors=True):
        """Check the page at `url`, if there is one, and the same page with its form sent empty."""
        response = self.client.get(url)
        if response.status_code == 302:
            return
        if response.status_code == 200 and is_page(response):
            self.routes.add(response.resolver_match.url_name)
        self.show(response)
        if errors and is_page(response):
            self.send(url, state="errors")

    def send(self, url, state, **fields):
        """Check the answer to a form. What it wrote is undone."""
        with transaction.atomic():
            response = self.client.post(url, fields)
            transaction.set_rollback(True)
        self.client.cookies.pop("messages", None)
        self.show(response, state)
        return response

    def show(self, response, state=""):
        """Check a response, unless its route has already shown every element and class that it has."""
        if not is_page(response):
            return
        route = response.resolver_match.url_name if response.status_code == 200 else str(response.status_code)
        markup = set(re.findall(r'<\w+(?: class="[^"]*")?', response.text))
        if markup <= self.markup[route]:
            return
        self.markup[route] |= markup
        path = response.request["PATH_INFO"]
        # The browser is given this very response, be it a download or the answer to a form.
        headers = {"Content-Type": response["Content-Type"]}
        if "Content-Disposition" not in response:
            headers["Content-Security-Policy"] = response["Content-Security-Policy"]
        self.page.route(
            lambda url: urlsplit(url).path == path,
            lambda request: request.fulfill(headers=headers, body=response.content),
            times=1,
        )
        self.open(path)
        self.check(f"{route} {state}".strip())

    def check(self, state):
        """Check what the browser now shows."""
        page, self.states = self.page, self.states + 1
        expect(page.locator(BUSY)).to_have_count(0, timeout=60_000)
        for width, scheme, rules in VIEWS:
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            found = [] if rules == [] else page.evaluate(VIOLATIONS, [rules, scheme])
            if (needed := page.evaluate("document.documentElement.scrollWidth")) > width:
                found.append(f"scrolls sideways, to {needed} px")
            where = f"{state} at {urlsplit(page.url).path}, {width} px, {scheme}"
            self.faults += [f"{where}: {fault}" for fault in found]
            if folder := os.environ.get("SCREENSHOTS"):
                name = f"{self.name}-{self.states:03}-{state}-{width}-{scheme}.png".replace(" ", "-")
                page.screenshot(path=Path(folder, name), full_page=True)
        page.set_viewport_size({"width": DESKTOP, "height": 800})
