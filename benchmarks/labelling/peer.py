"""Label Studio Community, from its own environment, through the requests that its own pages make."""

import json
import os
import secrets
import time
from itertools import cycle
from pathlib import Path
from typing import Any

import httpx

from benchmarks.harness import peer_environment, seconds, tell
from benchmarks.labelling import common
from benchmarks.labelling.common import ANSWERS, Workload, expect, milliseconds

VERSION = "1.23.2"
# Its numpy has no build for a later one.
PYTHON = "python3.13"
OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
CHOICES = "".join(f'<Choice value="{answer}"/>' for answer in ANSWERS)
INTERFACE = (
    f'<View><Text name="text" value="$text"/><Choices name="label" toName="text">{CHOICES}</Choices></View>'
)


def measure(workload: Workload, folder: Path) -> dict[str, float]:
    program = peer_environment("label-studio", f"label-studio=={VERSION}", python=PYTHON) / "label-studio"
    environment = OFFLINE | {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "LABEL_STUDIO_BASE_DATA_DIR": str(folder),
        "DEBUG": "false",
        "LOG_LEVEL": "WARNING",
    }
    tell(f"Timing Label Studio {VERSION} on {workload.size:,} texts")
    command = [str(program), "start", "--no-browser", "--internal-host", "127.0.0.1"]
    with common.serving(command, environment, folder, "/user/login/") as (url, started):
        people = [_sign_up(url, name) for name in ("one", "two")]
        return {"first_start": started, **_queue(people, workload), "export": _export(people, workload)}


def _sign_up(url: str, name: str) -> httpx.Client:
    person = common.client(url)
    person.get("/user/signup/")
    person.post("/user/signup/", data={"email": f"{name}@example.test", "password": secrets.token_hex(12)})
    return person


def _project(owner: httpx.Client, title: str) -> int:
    settings = {"title": title, "label_config": INTERFACE, "maximum_annotations": 2}
    return owner.post("/api/projects/", json=settings).json()["id"]


def _annotation(answer: str) -> dict[str, Any]:
    return {
        "result": [
            {"from_name": "label", "to_name": "text", "type": "choices", "value": {"choices": [answer]}}
        ]
    }


def _queue(people: list[httpx.Client], workload: Workload) -> dict[str, float]:
    owner, project, file = people[0], _project(people[0], "Queue"), workload.file

    def take(person: httpx.Client) -> int:
        return person.post("/api/dm/actions", params={"id": "next_task", "project": project}, json={}).json()[
            "id"
        ]

    start = time.perf_counter()
    imported = owner.post(f"/api/projects/{project}/import", files={"file": ("texts.csv", file)}).json()
    stored = time.perf_counter() - start
    held = {owner: take(owner)}
    ready = time.perf_counter() - start
    expect(imported["task_count"] == workload.size, "every row to be imported")
    held[people[1]] = take(people[1])
    turns, answers = cycle(people), cycle([ANSWERS[0], ANSWERS[1], ANSWERS[1]])

    def label() -> None:
        person = next(turns)
        person.post(
            f"/api/tasks/{held[person]}/annotations",
            params={"project": project},
            json=_annotation(next(answers)),
        )
        held[person] = take(person)

    def search(column: str, value: str) -> float:
        wanted = {
            "filter": f"filter:tasks:{column}",
            "operator": "contains",
            "type": "String",
            "value": value,
        }
        query = json.dumps({"filters": {"conjunction": "and", "items": [wanted]}})
        # Its own page size, which is smaller than ours.
        params = {"project": str(project), "page": "1", "page_size": "30", "query": query}
        return milliseconds(
            lambda: expect(owner.get("/api/tasks", params=params).json()["tasks"], "matches"), 5
        )

    return {
        "import": ready,
        "import_stored": stored,
        "label": milliseconds(label, common.SUBMISSIONS),
        "filter_text": search("data.text", common.COMMON_WORD),
        "filter_text_rare": search("data.text", workload.rare_word),
        "filter_label": search("annotations_results", ANSWERS[1]),
        "javascript": common.javascript(owner, f"/projects/{project}/data?labeling=1", ", entry "),
    }


def _export(people: list[httpx.Client], workload: Workload) -> float:
    owner, project = people[0], _project(people[0], "Labelled")
    ids = [person.get("/api/current-user/whoami").json()["id"] for person in people]
    tasks = [
        {
            "data": {"text": text},
            "annotations": [
                {"completed_by": by, **_annotation(answer)} for by, answer in zip(ids, answers, strict=True)
            ],
        }
        for text, *answers in workload.labelled
    ]
    owner.post(
        f"/api/projects/{project}/import", files={"file": ("labelled.json", json.dumps(tasks).encode())}
    )
    got: list[httpx.Response] = []
    took = seconds(
        lambda: got.append(owner.get(f"/api/projects/{project}/export", params={"exportType": "JSON"}))
    )
    expect(len(got[0].json()) == len(tasks), "every labelled task in the export")
    return took
