"""`evenhand serve` with its default settings, through the requests that its own pages make."""

import json
import os
import re
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from typing import Any

import httpx

from benchmarks.harness import seconds, tell
from benchmarks.labelling import common
from benchmarks.labelling.common import Workload, expect, milliseconds

ROOT = Path(__file__).resolve().parents[2]
OPTIONS = {"purpose": "training", "raters": "2", "origin": "import"}


class Desk:
    """One rater's open turns, kept as the page keeps them."""

    def __init__(self, person: httpx.Client, project: int, question: int) -> None:
        self.person, self.question, self.page = person, question, f"/projects/{project}/label/"
        self.have: list[int] = []
        self.forms: list[str] = []
        person.get(self.page)

    def exchange(self, *replies: dict[str, Any]) -> None:
        sent = {"replies": replies, "have": self.have, "forms": self.forms}
        got = self.person.post(self.page, json=sent).json()
        expect(not any("refused" in result for result in got["results"]), f"a saved label, not {got}")
        expect(got["open"], "a text to label")
        shown = {*self.have, *(card["turn"] for card in got["cards"])}
        self.have = [turn for turn in got["open"] if turn in shown]
        self.forms += got["forms"]

    def wait(self) -> None:
        """Until a text is on show, with its names hidden."""
        deadline = time.monotonic() + 300
        while not self.have:
            expect(time.monotonic() < deadline, "the names to be hidden")
            self.exchange()
            time.sleep(0 if self.have else 0.1)

    def answer(self, answer: int) -> None:
        self.exchange({"turn": self.have[0], "given": [{"question": self.question, "answer": answer}]})
        self.wait()


def environment_for(folder: Path) -> dict[str, str]:
    return {
        name: value for name, value in os.environ.items() if not name.startswith(("DATABASE_", "CELERY_"))
    } | {
        "EVENHAND_DATA_DIR": str(folder / "workspace"),
        "DJANGO_SETTINGS_MODULE": "evenhand.settings",
        "PYTHONPATH": str(ROOT),
    }


def measure(workload: Workload, folder: Path) -> dict[str, float]:
    environment = environment_for(folder)

    def prepare(*arguments: object) -> Any:
        command = [sys.executable, "-m", "benchmarks.labelling.workspace", *map(str, arguments)]
        return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)

    tell(f"Timing Evenhand on {workload.size:,} texts")
    serve = [sys.executable, str(ROOT / "manage.py"), "serve"]
    with common.serving(serve, environment, folder, "/login/") as (url, started):
        made = prepare("people")
        admin, *linguists = people = [common.client(url) for _ in made["cookies"]]
        for person, cookies in zip(people, made["cookies"], strict=True):
            person.cookies.update(cookies)
        (project, question), (_, labelled) = made["questions"]
        desks = [Desk(person, project, question) for person in linguists]
        turns, answers = cycle(desks), cycle([0, 1, 1])

        def label() -> float:
            for desk in desks:
                desk.wait()
            return milliseconds(lambda: next(turns).answer(next(answers)), common.SUBMISSIONS)

        def search(**params: str) -> float:
            page = f"/questions/{question}/texts/"
            return milliseconds(
                lambda: expect('name="items"' in admin.get(page, params=params).text, "matches"), 20
            )

        admin.get(f"/questions/{question}/upload/")
        file, start = workload.file, time.perf_counter()
        batch = upload(admin, question, file)
        found = {"first_start": started, "import_stored": time.perf_counter() - start}
        desks[0].wait()
        found["import"] = time.perf_counter() - start
        expect(f"Added {workload.size:,} texts" in admin.get(batch).text, "every row to be imported")
        found |= {
            "label": label(),
            "filter_text": search(text=common.COMMON_WORD),
            "filter_text_rare": search(text=workload.rare_word),
            "filter_label": search(answer="1"),
            "javascript": common.javascript(linguists[0], desks[0].page, ", entry "),
        }
        prepare("fill", question, 0.9)
        found |= {"label_90_percent": label(), "filter_label_90_percent": search(answer="1")}
        return found | {"export": _export(admin, labelled, workload)}


def upload(admin: httpx.Client, question: int, file: bytes) -> str:
    response = admin.post(f"/questions/{question}/upload/", data=OPTIONS, files={"file": ("texts.csv", file)})
    expect(response.is_redirect, f"an import, not {re.findall('alert.*', response.text)}")
    return response.headers["Location"]


def _export(admin: httpx.Client, question: int, workload: Workload) -> float:
    upload(
        admin, question, common.table(["text", "rater:simulated 1", "rater:simulated 2"], workload.labelled)
    )
    got: list[bytes] = []
    page = f"/questions/{question}/export/"
    took = seconds(lambda: got.append(admin.post(page, data={"format": "jsonl"}).content))
    expect(got[0].count(b"\n") == 2 * len(workload.labelled), "every label in the export")
    return took
