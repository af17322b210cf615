"""Timing every page and endpoint over HTTP."""

import statistics
import time
from dataclasses import dataclass
from typing import Any

import httpx

from benchmarks.harness import tell
from benchmarks.labelling import common

RUNS = 3
# They make a file or read a whole log, so the limit for a page is not theirs. They are timed all the same.
DOWNLOADS = ("report-pdf", "export-events", "check-events", "api-schema", "model-variants", "table-scores")
# They load a language model, so they come after the web process has been weighed.
PREDICTING = ("try", "masking-preview", "api-highlight")
TIMED_APART = {"export", "train", "cancel-job"}


@dataclass(frozen=True)
class Timed:
    route: str
    request: str
    first: float
    milliseconds: float

    @property
    def is_page(self) -> bool:
        return not self.route.endswith(DOWNLOADS)


def signed_in(url: str, cookies: dict[str, str]) -> httpx.Client:
    person = common.client(url)
    person.cookies.update(cookies)
    person.get("/account/")
    return person


def predicts(visit: dict[str, Any]) -> bool:
    return visit["route"] in PREDICTING and visit.get("method") == "post"


def time_all(url: str, plan: dict[str, Any], visits: list[dict[str, Any]]) -> tuple[list[Timed], int]:
    """Each first request and the median of the next few; and how many failed. A refusal is not a time."""
    people = {role: signed_in(url, cookies) for role, cookies in plan["cookies"].items()}
    found, failed = [], 0
    for visit in (visit for visit in visits if "url" in visit):
        secret = plan["serve"] if visit["route"] == "api-highlight" else plan["tokens"][visit["role"]]
        headers = {"Authorization": f"Bearer {secret}"} if visit["token"] else {}
        person, times = people[visit["role"]], list[float]()
        person.event_hooks["response"] = []
        while len(times) <= RUNS and sum(times[1:]) < 1000:
            start = time.perf_counter()
            response = person.request(visit["method"], visit["url"], headers=headers, **visit["body"])
            times.append(1000 * (time.perf_counter() - start))
            if response.is_server_error:
                tell(f"{visit['url']} answered {response.status_code}")
                failed += 1
            if response.is_error:
                break
        else:
            request = f"{visit['method'].upper()} {visit['url']} as {visit['role']}"
            found.append(Timed(visit["route"], request, times[0], statistics.median(times[1:])))
    return found, failed
