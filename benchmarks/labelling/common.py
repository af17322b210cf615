"""What both servers get: the same texts, the same client and the same browser."""

import csv
import io
import os
import random
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import httpx

from benchmarks.harness import seconds

ANSWERS = ("No", "Yes")
COMMON_WORD = "timid"
PAGE = 50
SUBMISSIONS = 100

NAMES = ("Amara", "Bao", "Carmen", "Dmitri", "Esther", "Farid", "Greta", "Hiro")
DEEDS = (
    "comes across as timid",
    "closed the audit ahead of plan",
    "can be rather blunt",
    "rewrote the onboarding guide",
    "let one handover slip",
    "has a cheerful manner",
    "coached two analysts",
    "kept the budget on track",
)
SETTINGS = ("in the spring", "with suppliers", "on the night shift", "as colleagues tell it")


@dataclass(frozen=True)
class Workload:
    size: int

    @cached_property
    def texts(self) -> list[str]:
        draw = random.Random(0).choice
        return [f"{draw(NAMES)} {draw(DEEDS)} {draw(SETTINGS)}, entry {n:07}." for n in range(self.size)]

    @property
    def rare_word(self) -> str:
        """Only the last text has it, so every text has to be read."""
        return f"{self.size - 1:07}"

    @cached_property
    def labelled(self) -> list[tuple[str, str, str]]:
        """A tenth as many texts, each with two simulated answers."""
        draw = random.Random(1).choice
        return [(text, draw(ANSWERS), draw(ANSWERS)) for text in self.texts[: self.size // 10]]

    @cached_property
    def file(self) -> bytes:
        return table(["text"], zip(self.texts))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue().encode()


def expect(holds: object, what: str) -> None:
    """A quick wrong answer is no result."""
    if not holds:
        raise RuntimeError(f"The benchmark expected {what}.")


def milliseconds(work: Callable[[], object], runs: int) -> float:
    """The median, after one run to warm up."""
    work()
    return 1000 * seconds(work, runs)


def client(url: str) -> httpx.Client:
    """One person's browser: a fresh connection for each request, no compression, and errors raised."""

    def sign(request: httpx.Request) -> None:
        request.headers["X-CSRFToken"] = made.cookies.get("csrftoken") or ""

    def verify(response: httpx.Response) -> None:
        if response.is_error:
            raise RuntimeError(f"{response.url} answered {response.status_code}: {response.read()[:500]!r}")

    made = httpx.Client(
        base_url=url,
        headers={"Connection": "close", "Accept-Encoding": "identity"},
        timeout=1800,
        trust_env=False,
        event_hooks={"request": [sign], "response": [verify]},
    )
    return made


@contextmanager
def serving(
    command: Sequence[str | Path], environment: dict[str, str], folder: Path, page: str
) -> Iterator[tuple[str, float]]:
    """Run a server on a free port. Gives its address, and the seconds until `page` first answered."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", folder / "server.log"
    with log.open("w") as output, client(url) as visitor:
        start = time.perf_counter()
        server = subprocess.Popen(
            [*command, "--port", str(port)],
            env=environment,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        try:
            while True:
                expect(server.poll() is None, f"a server, but got: {log.read_text()[-2000:]}")
                with suppress(httpx.TransportError):
                    visitor.get(page)
                    break
                time.sleep(0.05)
            yield url, time.perf_counter() - start
        finally:
            server.send_signal(signal.SIGTERM)
            server.wait()


def javascript(person: httpx.Client, page: str, shows: str) -> float:
    """The kilobytes of script, uncompressed and inline ones included, that Chromium loads to show a text."""
    from playwright.sync_api import Response, sync_playwright

    url = str(person.base_url).rstrip("/")
    loaded: list[Response] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium")
        )
        context = browser.new_context(service_workers="block")
        context.add_cookies(
            [{"name": name, "value": value, "url": url} for name, value in person.cookies.items()]
        )
        context.route(lambda address: not address.startswith(f"{url}/"), lambda route: route.abort())
        tab = context.new_page()
        tab.on("response", lambda response: loaded.append(response))
        tab.goto(url + page, timeout=120_000)
        tab.get_by_text(shows).filter(visible=True).first.wait_for(timeout=120_000)
        files = sum(len(each.body()) for each in loaded if each.request.resource_type == "script" and each.ok)
        inline = sum(len(text.encode()) for text in tab.locator("script:not([src])").all_text_contents())
        browser.close()
    return (files + inline) / 1000
